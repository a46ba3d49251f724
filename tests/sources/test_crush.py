"""Crush's databases, one for each project."""

import pytest

from tests.catalog import finding
from tests.conftest import xcsh, xcsh_json
from tests.sessions import said
from tests.sources.crush_store import ID, Session, call, part, projects_file
from tests.sources.opencode_store import execute
from tests.sources.test_opencode import history, loaded, names
from xcsh.sources.crush import CrushSource


def test_sub_agents_are_no_rows_and_a_placeholder_is_no_title():
    Session("m1$$call_1", parent=ID).chat("errand", "done").save()
    Session("titled", title="Ledger").add("user", "a").save()
    assert names() == ["Ledger"]
    Session().chat("count", "done").save()
    assert "count" in names()


def test_messages_of_one_second_keep_their_order():
    assert said(history(Session().chat("a", "b").chat("c", "d").save())) == list("abcd")


def test_history_restarts_at_the_summary_that_the_session_names():
    session = Session(summary="m97").chat("early", "b").add("assistant", "gist", is_summary=True)
    path = session.chat("c", "d").add("assistant", "unfinished gi", is_summary=True).save()
    assert said(history(path)) == ["gist", "c", "d"] and finding.found("early") == ["early"]


def test_tools_become_ours_and_failures_are_marked():
    edits = [{"old_string": "x", "new_string": "y"}]
    calls = [call("multiedit", file_path="a.py", edits=edits), call("view", file_path="b.py")]
    session = Session().add("assistant", part("reasoning", thinking="hm"), *calls)
    reply, result = history(session.result("view", "missing", is_error=True).save())
    assert [block.get("arguments") for block in reply["content"]] == [
        None,
        {"path": "a.py", "edits": [{"oldText": "x", "newText": "y"}]},
        {"path": "b.py"},
    ]
    assert (result["toolName"], result["isError"], reply["model"]) == ("read", True, "one")


@pytest.mark.parametrize(
    ("reason", "ours"), [("canceled", "aborted"), ("max_tokens", "length"), ("error",) * 2]
)
def test_a_reply_says_how_it_ended(reason, ours):
    (reply,) = history(Session().add("assistant", "a", part("finish", reason=reason)).save())
    assert reply["stopReason"] == ours


def test_the_cost_is_the_sessions():
    assert loaded(Session(cost=1.5).chat("a", "b").save()).header["totalUsage"]["cost"]["total"] == 1.5


def test_the_project_list_gives_the_folder_and_a_moved_database(home, project, monkeypatch):
    Session().chat("a", "b").save(data_dir=home / "elsewhere")
    (home / "lists").mkdir()
    (home / "lists/projects.json").write_bytes(b"\xef\xbb\xbf" + projects_file().read_bytes())
    projects_file().unlink()
    monkeypatch.setenv("CRUSH_GLOBAL_DATA", str(home / "lists"))
    (row,) = finding.rows()
    assert row.cwd == str(project)
    assert CrushSource().launches(row, {})[0].command[-2:] == ["--data-dir", str(home / "elsewhere")]


def test_a_database_that_no_list_names_opens_by_path(project):
    path = Session().chat("a", "b").save()
    projects_file().unlink()
    assert said(xcsh_json("show", path)["messages"]) == ["a", "b"] and loaded(path).cwd == str(project)


def test_a_deleted_project_is_passed_over_and_a_new_schema_is_named(home):
    for name in ("gone", "newer", "fine"):
        Session(name).chat(name, "b").save(home / name)
    (home / "gone/.crush/crush.db").unlink()
    execute(home / "newer/.crush/crush.db", "ALTER TABLE messages RENAME parts TO body")
    (warning,) = xcsh("list", "--all").stderr.splitlines()
    assert "newer/.crush/crush.db has a layout" in warning and names() == ["fine"]


def test_a_damaged_project_list_is_named():
    Session().chat("a", "b").save()
    projects_file().write_text('{"projects": [')
    assert "projects.json holds no JSON object" in xcsh("list").stderr


def test_an_older_schema_and_a_damaged_row_are_read(project):
    path = Session().chat("a", "b").chat("c", "d").save()
    for change in ("ALTER TABLE messages DROP provider", "ALTER TABLE messages DROP is_summary_message"):
        execute(project / ".crush/crush.db", change)
    execute(project / ".crush/crush.db", "UPDATE messages SET parts = '[{' WHERE id = 'm98'")
    assert said(history(path)) == list("acd") and "1 unreadable record;" in loaded(path).damage
