"""Marking several rows of the picker, to delete or pin them."""

import gzip

import pytest

from tests.conftest import xcsh_json
from tests.session.live import writer_of
from tests.sessions import Builder
from tests.terminals.test_everywhere import emacs, gnu_screen  # noqa: F401


@pytest.fixture
def fruit():
    """Their paths, in the picker's order."""
    titles = ("damson", "cherry", "banana", "apple")
    return [Builder(title=title).chat("one", "two").save() for title in titles][::-1]


def left(paths):
    return [path.exists() for path in paths]


def delete_two_and_undo(pane, fruit):
    pane.shows("4 of 4").press("M-m", "Down", "BTab").shows("2 marked", " *apple", " *cherry", "  banana")
    pane.press("DC").shows("Trash 2 marked? [y/N]").type("y").shows("2 of 2", "Moved 2", without=["2 marked"])
    assert left(fruit) == [False, True, False, True]
    pane.press("M-z").shows("4 of 4", "Restored 2 sessions.")
    assert all(left(fruit))


def test_one_question_deletes_the_marked_and_one_undo_brings_them_back(tmux, fruit):
    delete_two_and_undo(tmux.pane("xcsh -r"), fruit)


def test_marks_work_in_gnu_screen(gnu_screen, fruit):  # noqa: F811
    delete_two_and_undo(gnu_screen.send("xcsh -r"), fruit)


def test_marks_work_in_emacs_term(fruit):
    emacs(
        r'(in-term "xcsh -r") (await "4 of 4")',
        r'(dotimes (_ 2) (execute-kbd-macro (kbd "M-m"))) (await "2 marked")',
        r'(execute-kbd-macro (kbd "M-k")) (await "[y/N]") (keys "y") (await "Moved 2")',
    )
    assert left(fruit) == [False, False, True, True]


def test_marks_outlast_a_search_and_the_question_counts_those_out_of_sight(tmux, fruit):
    pane = tmux.pane("xcsh -r").shows("4 of 4").press("M-m").type("cherry").shows("1 marked", "1 of 4")
    pane.press("M-a", "DC").shows("Trash 2 marked, 1 not listed here?")
    for columns, rows in ((30, 8), (30, 3), (100, 30)):
        pane.resize(columns, rows)
        pane.shows("Trash 2 marked", "[y/N]")
    pane.press("Enter").shows("Nothing was deleted.", "2 marked", "> cherry")
    assert all(left(fruit))
    pane.press("M-a").shows("1 of 4", without=["marked"])


def test_the_marked_are_pinned_and_unpinned_together(tmux, fruit):
    pane = tmux.pane("xcsh -r").shows("4 of 4").press("C-t").shows("Pinned.")
    pane.press("M-a", "C-t").shows("Pinned 4 sessions.")
    assert [row["pinned"] for row in xcsh_json("list")] == [True] * 4
    pane.press("M-a", "C-t").shows("Unpinned 4 sessions.")
    assert [row["pinned"] for row in xcsh_json("list")] == [False] * 4


def test_an_open_session_stops_the_batch_and_a_missing_one_does_not(tmux, fruit):
    pane = tmux.pane("xcsh -r").shows("4 of 4").press("M-a").shows("4 marked")
    with writer_of(fruit[1]):
        pane.press("DC").shows("[y/N]").type("y").shows('"banana" is open in another xcsh', "4 marked")
    assert all(left(fruit))
    fruit[1].unlink()
    pane.press("DC").shows("[y/N]").type("y").shows("Moved 3", "0 of 0")


def test_a_session_that_xcsh_only_reads_is_left_alone(tmux, fruit):
    packed = fruit[0].with_suffix(".jsonl.gz")
    packed.write_bytes(gzip.compress(fruit[0].read_bytes()))
    fruit[0].unlink()
    pane = tmux.pane("xcsh -r").shows("4 of 4").press("M-a", "DC").shows("[y/N]").type("y")
    pane.shows("Moved 3", "only reads them: 1 session of pi.", "1 of 1")
    assert packed.exists()


def test_the_live_session_stays(tmux, fruit):
    pane = tmux.pane(f"xcsh -r {fruit[0]}").shows("Resumed").press("C-r").shows("4 of 4")
    pane.press("M-a", "DC").shows("[y/N]").type("y").shows("Moved 3", "The live session stays.")
    assert left(fruit) == [True, False, False, False]


def test_line_mode_marks_pins_deletes_and_undoes(user, fruit):
    user.say("xcsh -r", "q: ").say(":mark 1 9", "There is no row 9", "q: ")
    user.say(":mark 1 3-4", "3 marked", "1 *apple", "2  banana", "4 *damson", "q: ")
    user.say("apple", "1 of 4", "q: ").say(":rm", "Trash 3 marked, 2 not listed here? [y/N] ")
    user.say("", "Nothing was deleted.", "q: ").say(":rm", "[y/N] ").say("y", "Moved 3", "q: ")
    assert left(fruit) == [False, True, False, False]
    user.say(":undo", "Restored 3 sessions.", "q: ").say("/", "4 of 4", "q: ")
    user.say(":mark all", "4 marked", "q: ").say(":pin", "Pinned 4 sessions.", "q: ")
