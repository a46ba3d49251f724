import json

import pytest

from tests.conftest import xcsh, xcsh_json
from tests.sources.gemini_store import ID, Chat, hashed, tool
from tests.sources.logs import calls, everything_said, history, listed, messages, summary
from tests.sources.parts_store import ACCEPTED, answers, asks
from xcsh.catalog.stores import Stores
from xcsh.sources.gemini import GeminiSource
from xcsh.sources.source import WHOLE_FILE

SNAPSHOT = "<state_snapshot>so far</state_snapshot>"


def two_turns(**options):
    return Chat(**options).user("u1", "one").reply("a1", "1").user("u2", "two").reply("a2", "2")


def compacted(kept_prompt="two"):
    chat = two_turns().user("s", SNAPSHOT).message("gemini", "ok", [{"text": ACCEPTED}])
    chat.user("u2'", kept_prompt).message("gemini", "a2'", [{"text": "2"}])
    return chat.change("patch", {"removeIds": ["u1", "a1", "u2", "a2"]})


def test_a_repeated_id_replaces_its_message_in_place_and_counts_once():
    tokens = {"input": 100, "cached": 30, "output": 5, "thoughts": 2}
    path = two_turns().reply("a1", "first", tokens=tokens).save()
    usage = messages(path)[1]["usage"]
    assert history(path) == ["one", "first", "two", "2"]
    assert (usage["input"], usage["cacheRead"], usage["output"]) == (70, 30, 7)


@pytest.mark.parametrize(
    ("kind", "value", "active"),
    [
        ("rewindTo", "u2", ["one", "1"]),
        ("rewindTo", "unknown", []),
        ("patch", {"removeIds": ["u1", "a1"]}, ["two", "2"]),
        ("patch", {"orderIds": ["u1", "a1"]}, ["two", "2", "one", "1"]),
        ("set", {"messages": [{"id": "u2", "type": "user", "content": "two"}]}, ["two"]),
    ],
)
def test_a_change_shapes_the_active_history_and_loses_no_turn(kind, value, active):
    chat = two_turns().change(kind, value)
    assert history(chat.save()) == active
    path = chat.user("u3", "three").save()
    assert history(path) == [*active, "three"]
    assert sorted(everything_said(path)) == ["1", "2", "one", "three", "two"]


def test_a_patch_changes_content_and_results_in_a_list_or_directly():
    chat = Chat().user("u", "go").reply("a", "", toolCalls=[tool("c", output="old"), tool("d", output="old")])
    both = [answers("c", "new c"), answers("d", "new d")]
    results = [{"id": "c", "result": both}, {"id": "d", "result": both}]
    content = [{"text": "hm", "thought": True}, asks("c"), asks("d")]
    chat.change("patch", {"updates": [{"id": "a", "content": content, "toolCalls": results}]})
    path = chat.change("patch", {"id": "u", "content": "run"}).save()
    assert history(path) == ["run", "", "new c", "new d"] and len(calls(path)) == 2


def test_a_compaction_keeps_the_originals_of_the_turns_that_it_copies():
    path = compacted().user("u3", "three").save()
    assert history(path) == [SNAPSHOT, "two", "2", "three"]
    assert everything_said(path) == ["one", "1", "two", "2", "three"]


def test_copies_that_differ_from_the_originals_are_what_the_model_gets():
    assert history(compacted("two, reworded").save()) == [SNAPSHOT, "two, reworded", "2"]


def test_a_rewind_into_the_copies_undoes_them():
    assert history(compacted().change("rewindTo", "a2'").save()) == [SNAPSHOT, "two"]


def test_a_second_compaction_can_keep_turns_from_before_the_first():
    chat = compacted().user("u3", "three").user("s2", SNAPSHOT).user("u2''", "two")
    chat.message("gemini", "a2''", "2").user("u3'", "three")
    path = chat.change("patch", {"removeIds": ["s", "ok", "u2'", "a2'", "u3"]}).save()
    assert history(path) == [SNAPSHOT, "two", "2", "three"]
    assert everything_said(path) == ["one", "1", "two", "2", "three"]


def test_injected_text_commands_and_notices_are_no_entries():
    chat = Chat().user("c", "<session_context>linux").user("h", "/help").user("q", "?")
    chat.message("info", "i", "Update!").message("error", "e", "Oops").message("warning", "w", "Careful")
    assert chat.save() and xcsh_json("list") == []
    chat.user("u", "read @a", "\n--- Content from referenced files ---", "secret", "<hook_context>x")
    path = chat.user("v", "a long template", displayContent=[{"text": "/review it"}]).save()
    assert everything_said(path) == ["read @a", "/review it"]


def test_a_command_that_the_user_ran_is_no_prompt():
    text = "I ran the following shell command:\n```sh\nls\n```\n\n"
    text += "This produced the following result:\n```\na\n```"
    (ran,) = messages(Chat().user("u", text).save())
    assert (ran["role"], ran["command"], ran["output"]) == ("bashExecution", "ls", "a")


def test_tools_become_ours_and_failures_show():
    edit = tool("e", "replace", "no match", "error", file_path="a", old_string="x", new_string="y")
    write = tool(
        "w", "write_file", "<untrusted_context>\nok\n</untrusted_context>", file_path="b", content="z"
    )
    read = tool("r", "read_file", absolute_path="c") | {"result": "bare"}
    thoughts = [{"subject": "Plan", "description": "Edit."}]
    path = Chat().user("u", "go").reply("a", "", toolCalls=[edit, write, read], thoughts=thoughts).save()
    assert calls(path) == [
        ("edit", {"path": "a", "edits": [{"oldText": "x", "newText": "y"}]}),
        ("write", {"path": "b", "content": "z"}),
        ("read", {"path": "c"}),
    ]
    assert history(path)[2:] == ["no match", "ok", "bare"]
    assert [message["isError"] for message in messages(path)[2:]] == [True, False, False]
    assert messages(path)[1]["content"][0]["thinking"] == "**Plan** Edit."


def test_the_last_summary_is_the_title_of_the_head_too():
    path = two_turns().change("set", {"summary": "Old"}).change("set", {"summary": "Counting"}).save()
    assert summary(path).row.title == GeminiSource().head(str(path), WHOLE_FILE).title == "Counting"


def test_a_sub_agent_is_no_row_wherever_it_lies():
    chat = two_turns(kind="subagent")
    chat.save(chat.save().parent / "parent" / f"{ID}.jsonl")
    assert xcsh_json("list") == []


def test_a_project_is_found_by_its_name_or_by_trying_hashes_or_else_is_unknown(home):
    paths = [
        two_turns(cwd=cwd, folder=folder).save()
        for cwd, folder in [("/a", "a"), ("/a", hashed("/a")), ("/b", hashed("/b")), ("/c", hashed("/c"))]
    ]
    (home / ".gemini/projects.json").write_text(json.dumps({"projects": {"/a": "a"}}, indent=2))
    (home / ".gemini/trustedFolders.json").write_text('{"/b": "TRUST_FOLDER"}')
    assert [summary(path).row.cwd for path in paths] == ["/a", "/a", "/b", ""]


def test_a_session_of_an_unknown_project_is_listed_only_among_all():
    two_turns(cwd="/lost", folder=hashed("/lost")).save_as_object()
    assert xcsh_json("list") == [] and [row["cwd"] for row in xcsh_json("list", "--all")] == [None]


def test_of_a_sessions_files_the_last_updated_is_listed():
    old = two_turns().save_as_object()
    log = two_turns().change("set", {"lastUpdated": "2026-04-01T00:00:00.000Z"}).save()
    assert listed() == [str(log)]
    two_turns(lastUpdated="2026-05-01T00:00:00.000Z").save_as_object()
    Chat(lastUpdated="2026-06-01T00:00:00.000Z").save(log.with_name(f"session-later-{ID[:8]}.jsonl"))
    assert listed() == [str(old)]


def test_the_copy_that_an_upgrade_leaves_in_a_hashed_folder_is_not_listed(project):
    two_turns(folder=hashed(project)).save_as_object()
    moved = two_turns().save_as_object()
    assert listed() == [str(moved)]


def test_sessions_whose_ids_only_start_alike_are_both_listed():
    first = two_turns().save()
    two_turns(sessionId=ID[:-1] + "2").save(first.with_name(f"session-later-{ID[:8]}.jsonl"))
    assert len(listed()) == 2


def test_a_variable_or_the_sandbox_moves_the_store(home, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_HOME", str(home / "other"))
    chat, name = two_turns(), f"tmp/shop/chats/session-1-{ID[:8]}.jsonl"
    chat.save()
    assert listed() == []
    for root in ("other/.gemini", "other/.cache/.gemini"):
        path = chat.save(home / root / name)
        assert listed() == [str(path)]
        path.unlink()


def test_a_json_session_reads_with_a_bom_and_is_named_when_cut_short():
    path = two_turns().save_as_object()
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert history(path) == ["one", "1", "two", "2"]
    path.write_bytes(path.read_bytes()[:-20])
    assert "not one whole JSON object" in xcsh("show", str(path)).stderr


def test_a_file_outside_the_store_resumes_by_its_path(home, project):
    row = Stores().row_at(str(two_turns().save(home / "saved.jsonl")))
    (launch,) = GeminiSource().launches(row, {})
    assert (row.cwd, launch.arguments_for(row)) == (str(project), ["gemini", "--session-file", row.path])
