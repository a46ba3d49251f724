import pytest

from tests.conftest import xcsh_json
from tests.sources.logs import calls, entries, everything_said, history, listed, messages, summary
from tests.sources.parts_store import ACCEPTED, answers, asks
from tests.sources.qwen_store import ID, Chat
from xcsh.sources.qwen import QwenSource
from xcsh.sources.source import WHOLE_FILE


def two_turns():
    return Chat().user("one").reply("1").user("two").reply("2")


def test_a_rewind_starts_a_branch_and_the_undone_turn_stays():
    chat = two_turns().system("rewind", parentUuid="r1")
    assert history(chat.save()) == ["one", "1"]
    path = chat.system("ui_telemetry").user("three").save()
    assert history(path) == ["one", "1", "three"] and "two" in everything_said(path)


def test_a_record_outside_the_chain_is_not_the_leaf():
    assert len(history(two_turns().system("session_artifact_event", parentUuid=None).save())) == 4


@pytest.mark.parametrize(
    ("turns", "active"),
    [
        (["so far", ACCEPTED, "Recently read: a.py"], ["so far"]),
        (["so far", ACCEPTED, "two", "2"], ["so far", "two", "2"]),
        (["one", "1", "two", "2"], ["one", "1", "two", "2"]),
    ],
)
def test_a_compression_leaves_its_summary_and_the_turns_that_it_repeats(turns, active):
    path = two_turns().compress(*turns).user("three").save()
    assert history(path) == [*active, "three"]
    assert everything_said(path) == ["one", "1", "two", "2", "three"]


def test_a_compression_between_a_call_and_its_result_keeps_the_call():
    chat = Chat().user("go").reply("On it.", asks("c")).compress("so far", ACCEPTED, "files", asks("c"))
    assert history(chat.result(answers("c", "done")).save()) == ["so far", "On it.", "done"]


def test_only_what_the_user_typed_is_a_prompt():
    chat = Chat().user("job done", subtype="notification").user("tick", subtype="cron")
    chat.user("go on", provenance="goal_runtime").user("<system-reminder>plan</system-reminder>", "one")
    chat.user("[while you worked] two", subtype="mid_turn_user_message", systemPayload={"displayText": "two"})
    assert everything_said(chat.user("sub-task", isSidechain=True).save()) == ["one", "two"]


def test_a_reply_has_its_thoughts_calls_model_and_usage():
    counts = {"promptTokenCount": 100, "cachedContentTokenCount": 30, "totalTokenCount": 108}
    edit = asks("c", "edit", file_path="a", old_string="x", new_string="y")
    chat = Chat().user("go").reply({"text": "hm", "thought": True}, "Ed", "iting", edit, usageMetadata=counts)
    path = chat.result(answers("c", "denied", "edit", "error"), "cancelled").save()
    _, reply, result = messages(path)
    assert calls(path) == [("edit", {"path": "a", "edits": [{"oldText": "x", "newText": "y"}]})]
    assert history(path) == ["go", "Editing", "denied"] and result["isError"]
    assert (reply["model"], reply["content"][0]["thinking"]) == ("qwen-coder", "hm")
    assert [reply["usage"][key] for key in ("input", "cacheRead", "output")] == [70, 30, 8]


def test_the_last_title_and_branch_count_and_a_fork_is_marked():
    chat = Chat().user("one", forkedFrom={"sessionId": "base"}).reply("1")
    chat.system("custom_title", {"customTitle": "Old"})
    path = chat.system("custom_title", {"customTitle": "New"}, gitBranch="fix").save()
    assert summary(path).row.title == QwenSource().head(str(path), WHOLE_FILE).title == "New"
    assert summary(path).row.forked and entries(path)[0]["gitBranch"] == "fix"


def test_an_archived_session_opens_by_id_but_is_not_listed():
    chat = two_turns()
    chat.save(chat.path().parent / "archive" / f"{ID}.jsonl")
    assert xcsh_json("list") == [] and len(xcsh_json("show", ID)["messages"]) == 4


def test_a_file_that_starts_with_a_large_picture_is_recognised():
    picture = {"inlineData": {"mimeType": "image/png", "data": "A" * (2 << 20)}}
    (prompt,) = messages(Chat().user("see", picture).save())
    assert [block["type"] for block in prompt["content"]] == ["text", "image"]


def test_a_glance_rules_out_another_project():
    assert QwenSource().lies_outside(str(Chat("/elsewhere").user("one").save()), {"/here"})


@pytest.mark.parametrize("variable", ["QWEN_RUNTIME_DIR", "QWEN_HOME"])
def test_a_variable_moves_the_store_where_side_files_are_no_sessions(variable, home, monkeypatch):
    monkeypatch.setenv(variable, str(home / "other"))
    chat, project = two_turns(), home / "other/projects/-shop"
    for other in (chat.path(), project / f"chats/{ID}.ledger.jsonl", project / "subagents/a.jsonl"):
        chat.save(other)
    path = chat.save(project / f"chats/{ID}.jsonl")
    assert listed() == [str(path)]
