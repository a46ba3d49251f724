"""opencode's three formats."""

import gc
import json
import os
import sqlite3
import time
from pathlib import Path

import pytest

from tests.catalog import finding
from tests.conftest import one_line_error, xcsh, xcsh_json
from tests.sessions import Builder, said
from tests.sources.opencode_store import ID, START, Session, execute, folder, text
from tests.sources.test_databases import live_writer
from xcsh.catalog.stores import Stores
from xcsh.session.context import Context
from xcsh.sources.opencode import OpencodeSource, tables

every_format = pytest.mark.parametrize("version", ["json", 1, 2])
formats_of_1 = pytest.mark.parametrize("version", ["json", 1])


def loaded(path):
    return Stores().load(Stores().row_at(path))


def history(path):
    return list(Context(loaded(path)).messages())


def names():
    return sorted(row.name for row in finding.rows())


def stamps():
    return [found.stamp for found in OpencodeSource().find()]


@every_format
def test_sub_agents_and_archived_sessions_are_no_rows_but_open(version):
    Session(version, title="Ledger").chat("count", "done").save()
    child = Session(version, "ses_child", "c", parent_id=ID).chat("errand", "done").save()
    Session(version, "ses_old", "o", time_archived=START).chat("shelved", "done").save()
    Session(version, "ses_empty").save()
    assert names() == ["Ledger"] and not finding.found("errand") and not finding.found("shelved")
    assert said(history(child)) == ["errand", "done"]
    assert "shelved" in xcsh("show", "ses_old").stdout


def test_the_newest_format_of_an_upgraded_store_wins():
    for version in ("json", 1, 2):
        Session(version, title=f"in {version}").chat("a", "b").save()
    for version in ("json", 1):
        Session(version, "ses_two", "t", title=f"then {version}").chat("a", "b").save()
    Session("json", "ses_three", "h", title="only json").chat("a", "b").save()
    assert names() == ["in 2", "only json", "then 1"]


def test_variables_move_the_store_and_each_channel_is_read(home, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    monkeypatch.setenv("OPENCODE_DB", "work/mine.sqlite")
    mine, beta = home / "data/opencode/work/mine.sqlite", home / "data/opencode/opencode-beta.db"
    Session(1, "ses_mine").chat("mine", "b").save(mine)
    Session(1, prefix="s").chat("stale", "b").save(mine)
    Session(2, time_updated=START + 9).chat("beta", "b").save(beta)
    launches = {row.name: OpencodeSource().launches(row, {})[0].environment for row in finding.rows()}
    assert launches == {"mine": (), "beta": (("OPENCODE_DB", str(beta)),)}


@every_format
def test_undone_turns_are_off_the_active_branch_but_still_found(version):
    path = Session(version, revert={"messageID": "msg_3"}).chat("one", "two", "regret", "four").save()
    assert said(history(path)) == ["one", "two"] and finding.found("regret") == ["one"]
    assert history(Session(version, revert={"messageID": "msg_1"}).chat("one", "two").save()) == []


@formats_of_1
def test_an_undo_can_begin_inside_a_reply(version):
    session = Session(version, revert={"messageID": "msg_2", "partID": "msg_2_01"})
    assert said(history(session.user("one").reply("kept", "undone").save())) == ["one", "kept"]


@formats_of_1
@pytest.mark.parametrize(
    ("request_", "ending", "expected"),
    [
        ({}, {"finish": "stop"}, ["gist", "next"]),
        ({"tail_start_id": "msg_3"}, {"finish": "stop"}, ["gist", "c", "d", "next"]),
        ({}, {"finish": "error", "error": {"name": "APIError"}}, ["a", "b", "c", "d", "next"]),
        ({}, {}, ["a", "b", "c", "d", "next"]),
    ],
)
def test_history_restarts_at_a_finished_summary(version, request_, ending, expected):
    session = Session(version).chat(*"abcd").add("user", {"type": "compaction", **request_})
    assert said(history(session.reply("gist", summary=True, **ending).user("next").save())) == expected


def test_only_a_completed_compaction_row_counts():
    session = Session(2).chat(*"abcd").add("idle").add("compaction", status="running", summary="gi")
    assert said(history(session.save())) == list("abcd")
    session.add("compaction", status="completed", summary="gist", metadata={"keepID": "msg_3"})
    assert said(history(session.add("compaction", status="failed").save())) == ["gist", "c", "d"]


@every_format
def test_injected_text_is_no_entry_and_the_placeholder_no_title(version):
    session = Session(version)
    if version == 2:
        session.add("system", text="injected").add("synthetic", text="injected").add("novel").user("mine")
    else:
        session.add("user", text("injected", synthetic=True))
        session.add("user", text("injected", ignored=True), text("mine"), {"type": "novel"})
    assert said(history(session.save())) == names() == ["mine"]


@every_format
def test_tools_become_ours_and_failures_are_marked(version):
    session = Session(version).user("go")
    session.reply(
        session.tool("edit", {"filePath": "a.py", "oldString": "x", "newString": "y"}),
        session.tool("write", {"filePath": "b.py", "content": "z"}, status="error", error="refused"),
        session.tool("apply_patch", {"patchText": "*** Begin Patch"}),
        session.tool("shell", {"command": "false"}, metadata={"exit": 1}),
        session.tool("read", {"filePath": "c.py"}, status="running"),
    )
    _, reply, *results = history(session.save())
    assert [(call["name"], call["arguments"]) for call in reply["content"]] == [
        ("edit", {"path": "a.py", "edits": [{"oldText": "x", "newText": "y"}]}),
        ("write", {"path": "b.py", "content": "z"}),
        ("edit", {"patch": "*** Begin Patch"}),
        ("bash", {"command": "false"}),
        ("read", {"path": "c.py"}),
    ]
    assert [result["isError"] for result in results] == [False, True, False, True]
    assert said(results)[1] == "refused"


@every_format
def test_a_command_that_the_user_ran_is_no_reply(version):
    session = Session(version)
    if version == 2:
        session.add("shell", command="ls", output={"output": "a.py"}, exit=0)
    else:
        session.add("user", text("The following tool was executed by the user", synthetic=True))
        session.reply(session.tool("bash", {"command": "ls"}, "a.py"))
    (ran,) = history(session.save())
    assert (ran["role"], ran["command"], ran["output"]) == ("bashExecution", "ls", "a.py")


def test_the_steps_of_one_old_message_come_in_order():
    session, step = Session("json").user("go"), {"type": "step-start"}
    session.reply(step, "first", session.tool("bash", {"command": "ls"}, "a.py"), step, "then")
    assert said(history(session.save())) == ["go", "first", "a.py", "then"]


@every_format
def test_a_reply_has_its_model_usage_and_ending(version):
    tokens = {"input": 7, "output": 2, "reasoning": 1, "cache": {"read": 5, "write": 4}}
    aborted = {"type": "aborted"} if version == 2 else {"name": "MessageAbortedError"}
    session = Session(version).reply("a", {"type": "step-finish", "tokens": tokens}, tokens=tokens, cost=0.5)
    session.reply("b", finish="length").reply("c", error=aborted).reply(error={"message": "overloaded"})
    first, *_, last = replies = history(session.save())
    assert (first["provider"], first["model"], first["usage"]["cost"]["total"]) == ("acme", "one", 0.5)
    assert (first["usage"]["totalTokens"], last["errorMessage"]) == (19, "overloaded")
    assert [reply["stopReason"] for reply in replies] == ["stop", "length", "aborted", "error"]


def test_a_fork_is_a_row_with_the_sessions_own_total():
    path = Session(2, fork_session_id="ses_first", tokens_input=9, cost=2.0).chat("a", "b").save()
    assert finding.rows()[0].forked and loaded(path).header["totalUsage"]["cost"]["total"] == 2.0


def test_a_reply_that_is_being_written_is_read_from_its_parts():
    path = Session(2).user("go").reply().save()
    sql = "INSERT INTO session_part VALUES ('msg_2', ?, 0, ?)"
    execute(folder() / "opencode.db", sql, ID, json.dumps(text("so far")))
    assert said(history(path)) == ["go", "so far"]


def test_a_pasted_picture_is_kept():
    picture = {"type": "file", "mime": "image/png", "url": "data:image/png;base64,AAAA"}
    (prompt,) = history(Session(1).add("user", text("see"), picture).save())
    assert prompt["content"][1] == {"type": "image", "mimeType": "image/png", "data": "AAAA"}


def test_a_damaged_row_costs_only_itself_and_is_told():
    path = Session(1).chat("one", "two", "three").save()
    execute(folder() / "opencode.db", "UPDATE part SET data = CAST(x'7bff' AS TEXT) WHERE id = 'msg_1_00'")
    assert said(history(path)) == ["two", "three"] and "1 unreadable record;" in loaded(path).damage


def test_files_with_a_bom_and_crlf_read_alike():
    path = Session("json").chat("one", "two").save()
    for file in folder().rglob("*.json"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert said(history(path)) == ["one", "two"]


def test_the_stamp_follows_one_part_and_leaves_other_sessions_alone():
    Session(1).chat(*"abcdef").save()
    Session(1, "ses_other", "o").chat("a", "b").save()
    before = stamps()
    execute(folder() / "opencode.db", "UPDATE part SET time_updated = time_updated + 1 WHERE id = 'msg_1_00'")
    assert len(set(stamps()) - set(before)) == 1


@pytest.mark.parametrize("many", [0, 500])
def test_the_counter_shows_any_change_in_a_store_of_any_size(monkeypatch, many):
    monkeypatch.setattr(tables, "_MANY_SESSIONS", many)
    Session(1).chat(*"abcdef").save()
    execute(folder() / "opencode.db", f"CREATE TABLE event_sequence AS SELECT '{ID}' aggregate_id, 1 seq")
    before = stamps()
    execute(folder() / "opencode.db", "UPDATE event_sequence SET seq = 2")
    assert stamps() != before


def test_the_stamp_follows_a_parts_file():
    Session("json").chat("one", "two").save()
    time.sleep(0.03)  # a file this fresh has no steady stamp yet
    assert finding.found("two") == ["one"]
    (folder() / "storage/part/msg_2/msg_2_00.json").write_text(json.dumps(text("six")))
    assert finding.found("six") == ["one"]


def test_a_running_opencodes_last_turn_is_listed():
    Session(1).chat("one", "two").save()
    assert names() == ["one"]
    with live_writer(
        folder() / "opencode.db", "PRAGMA journal_mode = WAL; UPDATE session SET title = 'Live';"
    ):
        assert names() == ["Live"]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("BEGIN EXCLUSIVE;", "database is locked"),
        ("ALTER TABLE part RENAME TO piece;", "does not know"),
        ("ALTER TABLE part RENAME data TO body;", "does not know"),
        ("CREATE TABLE session_v3 (id);", "does not know"),
    ],
)
def test_a_database_that_cannot_be_read_is_named_once_and_hides_nothing_else(home, script, cause):
    path = Session(1).chat("one", "two").save()
    Session(1, "ses_two", "t").chat("one", "two").save()
    Session(2, "ses_beta").chat("beta", "two").save(folder() / "opencode-beta.db")
    Builder("pi").chat("from pi", "b").save(home / ".pi/agent/sessions/shop/s.jsonl")
    with live_writer(folder() / "opencode.db", script):
        done = xcsh("list")
        assert cause in one_line_error(xcsh("show", path))
    (warning,) = done.stderr.splitlines()
    assert "opencode.db" in warning and cause in warning
    assert "beta" in done.stdout and "from pi" in done.stdout


def test_sessions_come_back_when_a_lock_ends():
    Session(1).chat("one", "two").save()
    with live_writer(folder() / "opencode.db", "BEGIN EXCLUSIVE;"):
        assert names() == []
    assert names() == ["one"] and not xcsh("list").stderr


@pytest.mark.parametrize("version", [1, 2])
def test_only_the_session_tables_are_ever_read(version, monkeypatch):
    path, touched = Session(version).chat("one", "two").save(), set()

    class Watched(sqlite3.Connection):
        def set_authorizer(self, authorise):
            def watch(action, table, *rest):
                if action == sqlite3.SQLITE_READ:
                    touched.add(table)
                    assert authorise(action, "credential", *rest) == sqlite3.SQLITE_DENY
                return authorise(action, table, *rest)

            super().set_authorizer(watch)

    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *given, **named: connect(*given, **named, factory=Watched))
    source = OpencodeSource()
    assert source.find() and history(path) and list(source.entries_holding(path, ["two"]))
    expected = (
        {"session", "message", "part"} if version == 1 else {"session_v2", "session_message", "session_part"}
    )
    assert touched == expected | {"sqlite_master"}


def test_no_connection_is_open_for_a_worker_to_inherit():
    path, source = Session(1).chat("one", "two", "three").save(), OpencodeSource()
    gc.collect()  # or what earlier tests left open could close meanwhile, and hide a leak
    before = os.listdir("/dev/fd")
    begun = [iter(source.find()), source.entries(path), source.entries_holding(path, ["two"])]
    assert all(map(next, begun)) and source.head(path)
    assert len(os.listdir("/dev/fd")) <= len(before)


def test_database_and_id_is_a_target_wherever_the_database_lies(home):
    path = Session(2).chat("one", "two").save(home / "c# notes/copy#1.db")
    for target in (path, f"../c# notes/copy#1.db#{ID}", f"~/c# notes/copy#1.db#{ID}"):
        assert said(xcsh_json("show", target)["messages"]) == ["one", "two"]
    assert "two" in xcsh("export", path).stdout
    assert "will not" in one_line_error(xcsh("rm", path))
    assert "no session" in one_line_error(xcsh("show", path + "x"))
    assert "DATABASE#ID" in one_line_error(xcsh("show", path.rpartition("#")[0]))
    assert xcsh("import", path).returncode == 0 and [row.agent for row in finding.rows()] == ["xcsh"]
    assert os.listdir(Path(path).parent) == ["copy#1.db"]


def test_an_id_that_would_be_an_option_is_no_row():
    Session(1, "--model=x").chat("one", "two").save()
    assert names() == []


@every_format
def test_a_skim_keeps_no_tool_output(version):
    session = Session(version).user("go")
    path = session.reply(session.tool("bash", {"command": "ls"}, "bulky")).reply("done").save()
    assert "bulky" in str(list(OpencodeSource().entries(path)))
    assert "bulky" not in str(list(OpencodeSource().skim(path)))
