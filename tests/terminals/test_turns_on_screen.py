"""Approvals, running commands and streaming replies on the screen; and lending it to other programs."""

import pytest

from tests.long_session import long_session
from tests.mock import Reply
from tests.sessions import Builder

SMALL = (80, 24)


def test_a_tall_approval_begins_at_its_top_and_counts_the_rest(tmux, mock, project):
    command = "\n".join(["touch X", *(f"echo {number}" for number in range(60)), "git status"])
    mock.script.append(Reply(calls=[("bash", {"command": command})]))
    pane = tmux.pane("xcsh", size=SMALL).shows("new session").send("go")
    pane.shows("bash (62 lines)", "touch X", "43 more lines below", "Allow this?", without=["git status"])
    pane.resize(80, 34).shows("touch X", "33 more lines below")
    pane.press("NPage").shows("more lines below", without=["touch X"])
    pane.press("NPage").shows("git status", "33 lines above", "PgUp")
    pane.resize(60, 12).shows("touch X", "55 more lines below")
    pane.resize(60, 4).shows("lines", without=["ack"])
    pane.resize(100, 80).shows("touch X", "git status", without=["below", "above"]).send("n")
    pane.shows("ack 2")
    assert not (project / "X").exists()


def test_a_rule_parts_an_approval_from_the_transcript(tmux, mock):
    mock.script.append(Reply(calls=[("bash", {"command": "touch X"})]))
    pane = tmux.pane("xcsh", size=SMALL).shows("new session").send("go").shows("Allow this?")
    pane.matches(r"─{70}\nbash \(1 line\)")


def test_numbers_are_offered_only_until_the_first_prompt(tmux, mock):
    Builder(title="Earlier work").chat("question", "answer").save()
    pane = tmux.pane("xcsh", size=SMALL).shows("A number opens").send("go")
    pane.shows("Earlier work", "ack 1", without=["A number opens"])


def test_the_current_model_stays_marked_when_the_selection_moves(tmux, mock):
    pane = tmux.pane("xcsh", size=SMALL).shows("new session").send("/model").matches(r"▸ \S+  \(current\)")
    pane.press("Down").matches(r"^  \S+  \(current\)")


def test_the_cost_of_a_long_session_follows_its_first_frame(tmux):
    builder = Builder(title="Long")
    for _ in range(2500):
        builder.user("go").message("assistant", content=[], usage={"cost": {"total": 0.01}})
    builder.save()
    tmux.pane("xcsh -c").shows("$25.00")


def test_a_running_command_shows_its_time_and_last_lines(tmux, mock):
    pane = tmux.pane("xcsh", size=SMALL).shows("new session").send("!seq 100 130; sleep 60")
    pane.matches(r"running [1-9]\d*s").matches("; sleep 60\n  126\n(.*\n){3}  130$")
    pane.press("Escape").shows("Stopped", "25 earlier lines")


def test_keys_and_scrolling_work_while_a_long_reply_streams(tmux, mock):
    mock.script.append(Reply("".join(f"Line {n} of **many** words.\n\n" for n in range(7000)), hold=True))
    pane = tmux.pane("xcsh", size=SMALL).shows("new session").send("go").shows("of many words")
    pane.type("typed meanwhile").shows("> typed meanwhile").press("M-<").shows("you    go", "Line 0 of")
    pane.press("NPage").shows("Line 9 of", without=["Line 0 of"])
    pane.press("M->").shows("Line 6999 of", "working").press("PPage").shows(without=["Line 6999 of"])
    before = pane.lines()[:15]
    pane.press("Escape").shows(without=["working"])
    assert pane.lines()[:15] == before


@pytest.fixture
def payments():
    long_session().save()


def test_the_pager_gets_the_whole_branch(tmux, payments, home):
    pane = tmux.pane(f"PAGER='cat >{home}/paged' xcsh -c").shows("Resumed")
    pane.press("M-m").type("x").shows("> x")
    paged = (home / "paged").read_text()
    assert all(text in paged for text in ("Check module 1.", "edit worker.py", "Compacted", "Resumed"))
    assert not list((home / "tmp").iterdir())


def test_a_failing_editor_leaves_the_draft(tmux):
    pane = tmux.pane("EDITOR=no-such-editor xcsh").shows("new session").type("draft").press("C-x", "C-e")
    pane.shows("no-such-editor ended with status 127", "> draft")


def test_ctrl_c_and_ctrl_z_in_the_editor_go_to_it(tmux, home):
    (home / "editor").write_text('echo editing; read line; echo "$line" >> "$1"')
    pane = tmux.pane(f"EDITOR='sh {home}/editor' xcsh").shows("new session").type("draft ")
    pane.press("M-e").shows("editing").press("C-c").shows("> draft", "new session")
    pane.press("M-e").shows("editing", without=["new session"]).press("C-z").shows("Stopped").at_prompt()
    pane.send("fg").matches("fg\nEDITOR").send("more").shows("> draft more", "new session")
    pane.press("C-c").send("/quit").ends_with(0)


def test_ctrl_c_that_the_pager_takes_does_not_end_it(tmux, payments, home):
    (home / "pager").write_text("trap 'echo caught' INT; echo paging; until read line; do :; done")
    pane = tmux.pane(f"PAGER='sh {home}/pager' xcsh -c").shows("Resumed").press("M-m").shows("paging")
    pane.press("C-c").shows("caught").send("q").shows("Resumed").type("x").shows("> x", without=["status"])


def test_keys_are_drawn_while_a_view_always_has_more_to_do(tmux, home):
    (home / "busy.py").write_text(
        "from xcsh.keys import Keymap\n"
        "from xcsh.ui.host import ScreenHost\n"
        "from xcsh.ui.pages import Chooser\n"
        "Chooser.work = lambda self: 0\n"
        "host = ScreenHost(Keymap({}))\n"
        "host.choose('Busy', ['one'])\n"
    )
    pane = tmux.pane(f"python {home}/busy.py").shows("type to filter").type("on").shows("> on")
    pane.press("Escape").close()
