import re
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.conftest import xcsh
from tests.sessions import Builder, call
from xcsh.agent.jobs import Jobs
from xcsh.agent.shell import Command, Workplace
from xcsh.agent.tools import ToolRun
from xcsh.catalog.hits import Hit
from xcsh.catalog.recent import welcome
from xcsh.catalog.scopes import EVERYWHERE
from xcsh.catalog.stores import Stores
from xcsh.runtime import status
from xcsh.session import comparing
from xcsh.session.context import Context
from xcsh.session.edited_files import paths_of
from xcsh.session.edits import edits_of
from xcsh.session.load import load
from xcsh.sources.pi import PiSource
from xcsh.sources.summary import Row, Said
from xcsh.view import cells, diffs, listing, markdown
from xcsh.view.approval import approval_lines
from xcsh.view.preview import preview_lines
from xcsh.view.progress import running


def plain(lines):
    return [cells.render(line, styled=False) for line in lines]


def place(folder):
    return Workplace(str(folder), str, Jobs.__new__(Jobs))


@pytest.mark.parametrize(
    "arguments",
    [
        {"path": "w.py", "oldText": "a", "newText": "b"},
        {"path": "w.py", "edits": [{"oldText": "a\n", "newText": "b\n"}]},
        {"path": "w.py", "old_string": "a", "new_string": "b"},
        {"edits": [{"path": "w.py", "old_text": "a", "new_text": "b"}]},
        {"path": "w.py", "edits": [{"op": "update", "diff": "@@\n-a\n+b"}]},
        {"input": "*** Begin Patch\n*** Update File: w.py\n@@ def f\n-a\n+b\n*** End Patch\n"},
        {"patch": "--- a/w.py\n+++ b/w.py\n@@ -4 +4 @@\n-a\n+b\n"},
    ],
)
def test_every_stored_form_gives_the_same_edit(arguments):
    [edit] = edits_of(call("c", "edit", **arguments))
    assert edit.diff[1:] == ["-a", "+b"]
    assert plain([diffs.label([edit])]) == ["edit w.py +1 −1"]


def test_a_patch_can_span_files_and_other_calls_edit_nothing():
    patch = call("c", "edit", patch="*** Add File: a\n+1\n+2\n*** Delete File: b\n*** End Patch")
    assert edits_of(patch) == [("a", ["@@ -0,0 +1,2 @@", "+1", "+2"], 2, 0), ("b", [], 0, 0)]
    assert paths_of(patch) == ["a", "b"]
    assert edits_of(call("c", "read", path="a")) == []


@pytest.mark.parametrize(
    "stored", ["   ...\n  1 x\n-32 a\n+32 b\n+33 c\n   ...\n+51 d", " 31|x\n-32|a\n+32|b\n+33|c\n\n+51|d"]
)
def test_the_results_line_numbers_are_used(stored):
    [edit] = edits_of(call("c", "edit", path="w"), {"details": {"diff": stored}})
    assert edit.diff == ["@@ -31,2 +31,3 @@", " x", "-a", "+b", "+c", "@@ -49,0 +51,1 @@", "+d"]


@given(st.lists(st.sampled_from("abcdefgh")), st.lists(st.sampled_from("abcdefgh")))
def test_a_diff_leads_from_the_old_text_to_the_new(old, new):
    made, at = [], 0
    for line in comparing.between("".join(f"{x}\n" for x in old), "".join(f"{x}\n" for x in new)):
        if header := re.match(r"@@ -(\d+),(\d+)", line):
            start = int(header[1]) - (header[2] != "0")
            made, at = made + old[at:start], start
            continue
        if line[0] != "+":
            assert old[at] == line[1:]
            at += 1
        if line[0] != "-":
            made.append(line[1:])
    assert made + old[at:] == new


def test_diff_prints_only_what_succeeded():
    session = Builder().user("go").reply(call("1", "write", path="a", content="\tx\x1b[2J \n"))
    session.result("1", "ok", "write").reply(call("2", "edit", path="b", oldText="p", newText="q"))
    path = str(session.result("2", "no", "edit", error=True).save())
    assert xcsh("diff", path).stdout == "--- a\n+++ a\n@@ -0,0 +1,1 @@\n+\tx \n"
    assert xcsh("diff", path, "--stat").stdout == "a  +1 −0\n1 file +1 −0\n"
    assert "+++ a" in xcsh("--plain", "-r", path, stdin="/diff\n").stdout


def test_tables_line_up_and_stack_when_too_wide():
    table = "| name | n |\n|---|--:|\n| 日本語 | 1 |\n| `a` | 22 |"
    assert plain(markdown.lines(table, 40)) == ["name   │  n", "───────┼───", "日本語 │  1", "a      │ 22"]
    assert plain(markdown.lines(table, 10))[-2:] == ["name: a", "n: 22"]


def test_items_keep_their_indent_and_links_their_address():
    assert plain(markdown.lines("10. one two three\n> - one two three", 14)) == [
        "10. one two",
        "    three",
        "│ • one two",
        "│   three",
    ]
    assert markdown.lines("[docs](http://a/b)", 80) == [[("link", "docs"), ("note", " (http://a/b)")]]


@given(
    st.lists(
        st.sampled_from(["|", "-", "\n", "> ", "日", "word ", "`", "*", "\x1b", "[a](b)", "a|b\n-|-\n"])
    ),
    st.integers(8, 40),
)
def test_markdown_is_clean_and_fits(pieces, columns):
    for line in plain(markdown.lines("".join(pieces), columns)):
        assert line.isprintable() and cells.width(line) <= columns


def test_an_approval_hides_nothing_of_a_command(project):
    run = ToolRun(call("c", command="touch X #\x1b\r" + "\n" * 60 + " " * 900 + "ls"), place(project))
    assert plain(approval_lines(run, 80)) == [
        "bash (61 lines)",
        r"│ touch X #\x1b\r",
        "[59 blank lines]",
        "│ [900 spaces]ls",
    ]


def test_an_approval_names_the_real_file_and_what_it_loses(project):
    (project / "real").write_text("old\n")
    (project / "link").symlink_to("real")
    run = ToolRun(call("c", "write", path="link", content="new\n"), place(project))
    assert plain(approval_lines(run, 300)) == [
        f"write {project}/real (replaces the file) +1 −1",
        "@@ -1,1 +1,1 @@",
        "-old",
        "+new",
    ]


def test_a_running_command_shows_its_last_lines(project):
    command = Command("make", place(project))
    command.output = "a\nb\n10%\r90%\n"
    assert plain(running(command, last=2)) == ["running 0s · make", "  b", "  90%"]


def test_the_status_has_tokens_and_a_cost_that_keeps_up():
    reply = {
        "content": [],
        "usage": {"input": 12000, "output": 300, "cost": {"total": 0.25}},
        "stopReason": "stop",
    }
    session = load(str(Builder().user("a").message("assistant", **reply).user("b").save()))
    live = SimpleNamespace(
        session=session, context=Context(session), model=None, thinking="off", read_only=True
    )
    assert status.settings(live).endswith("read only · 12k tokens · $0.25")
    session.append("message", message={"role": "assistant", **reply})
    assert status.settings(live).endswith("$0.50")


@pytest.mark.parametrize("with_folder", [False, True])
@pytest.mark.parametrize("columns", [78, 80, 100, 132])
def test_titles_get_the_room_first(columns, with_folder):
    row = Row("p", "id", "/a/" + "日" * 40, "pi", "t" * 99, forked=True, unfinished=True)
    [line] = plain([listing.row_line(row, "0123456789abc", ["pinned"], columns, with_folder=with_folder)])
    assert line.startswith("t" * 36) and line.endswith(" pi") and cells.width(line) <= columns


def test_the_welcome_list_marks_an_unfinished_session(project):
    Builder().user("done").reply("x" * 50_000).save()
    Builder().user("cut").reply(call("c")).result("c", "x" * 50_000).save()
    rows = welcome(Stores(), EVERYWHERE, 9)
    assert {row.name: row.unfinished for row in rows} == {"done": False, "cut": True}
    assert sum(line.endswith("pi  interrupted") for line in plain(listing.welcome_lines(rows, "", ""))) == 1


def test_a_row_has_the_last_model_used_or_chosen():
    session = Builder().user("a").reply(call("c"), model="p/used").result("c", "out")
    for model in ("used", "chosen"):
        path = str(session.save())
        assert PiSource().summary(path).row.model == model
        session.reply("b").add("model_change", provider="p", modelId="chosen")


def test_the_preview_lands_on_the_hit_under_a_line_of_facts():
    said = Said("e", "assistant", "```\n" + "code\n" * 500 + "a needle\n" + "more\n" * 500)
    row = Row("p", cwd="/src", branch="dev", model="m1", size=2_500_000)
    lines = preview_lines(Hit(row, ("needle",), (said,)), [said], 80, 10)
    assert len(lines) == 10 and plain(lines)[0].endswith(" · /src · dev · m1 · 2.5 MB")
    assert [("code", "a "), ("match", "needle")] in [line[-2:] for line in lines]


def test_a_word_is_marked_across_styles():
    assert listing.highlighted_line([("bold", "a Ne"), ("", "edle b")], ["needle"]) == [
        ("bold", "a "),
        ("match", "Ne"),
        ("match", "edle"),
        ("", " b"),
    ]
