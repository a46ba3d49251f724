import time

import pytest

from tests.sources.copilot_store import ID, Chat, request
from tests.sources.logs import calls, entries, everything_said, history, listed, messages, summary
from xcsh.catalog.stores import Stores


def one_turn():
    return Chat().user("one").reply("1")


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("name: Count them", "Count them"),
        ("summary: Older", "Older"),
        ("name: 'it''s: here'", "it's: here"),
        ('name: "a \\"b\\""', 'a "b"'),
        ("name: |-\n  first: a\n\n  cwd: b", "first: a\n\ncwd: b"),
        ("name: >-\r\n  one\r\n  line", "one line"),
        ("name: null", ""),
    ],
)
def test_the_workspace_gives_title_folder_and_branch(line, title):
    path = one_turn().save()
    path.with_name("workspace.yaml").write_text(f"\ufeffcwd: /moved\n{line}\nbranch: fix\n")
    row = summary(path).row
    assert (row.title, row.cwd, entries(path)[0]["gitBranch"]) == (title, "/moved", "fix")


def test_a_new_name_changes_the_stamp():
    path = one_turn().save()
    time.sleep(0.03)  # a file this fresh has no steady stamp yet
    (before,) = Stores().find()
    path.with_name("workspace.yaml").write_text("name: New\n")
    assert next(Stores().find()).stamp != before.stamp


def test_an_old_flat_file_is_listed_until_it_has_a_folder(home, project, monkeypatch):
    monkeypatch.setenv("COPILOT_HOME", str(home / "other"))
    flat = one_turn().save(home / f"other/session-state/{ID}.jsonl")
    (flat.parent / "never-used").mkdir()
    assert listed() == [str(flat)] and summary(flat).row.cwd == str(project)
    moved = one_turn().save(flat.parent / ID / "events.jsonl")
    assert listed() == [str(moved)]


def test_sub_agents_and_injected_prompts_are_no_entries_but_their_tokens_count():
    counts = {"inputTokens": 100, "outputTokens": 5, "cacheReadTokens": 30}
    chat = Chat().user("one").user("rules", source="skill-pdf").user("go on", isAutopilotContinuation=True)
    chat.event("session.usage_record", usage=counts).event("session.usage_record", "sub", usage=counts)
    chat.user("job", agent="sub").reply("done", agent="sub").reply("older", parentToolCallId="c")
    path = chat.reply("1").save()
    assert everything_said(path) == ["one", "1"]
    assert (messages(path)[1]["usage"]["input"], entries(path)[0]["totalUsage"]["input"]) == (70, 140)


def test_without_usage_records_the_total_is_the_shutdowns():
    metrics = {model: {"usage": {"inputTokens": 10}} for model in "ab"}
    path = one_turn().event("session.shutdown", modelMetrics=metrics).save()
    assert entries(path)[0]["totalUsage"]["input"] == 20


def test_tools_become_ours_and_failures_show():
    patch = "*** Begin Patch\n*** Update File: d\n-x\n+y\n*** End Patch"
    chat = Chat().user("go")
    chat.reply(
        "",
        request("1", "edit", {"path": "a", "old_str": "x", "new_str": "y"}),
        request("2", "create", {"path": "b", "file_text": "z"}),
        request("3", "str_replace_editor", {"command": "view", "path": "c"}),
        request("4", "apply_patch", patch),
    )
    chat.result("1", "", success=False, error={"message": "no match"}).result("2", "ok")
    path = chat.result("3", "bad", shellExecution={"exitCode": 3}).save()
    assert calls(path) == [
        ("edit", {"path": "a", "edits": [{"oldText": "x", "newText": "y"}]}),
        ("write", {"path": "b", "content": "z"}),
        ("read", {"command": "view", "path": "c"}),
        ("edit", {"patch": patch, "path": "d"}),
    ]
    assert history(path)[2:] == ["no match", "ok", "bad"]
    assert [message["isError"] for message in messages(path)[2:]] == [True, False, True]


def test_a_compaction_covers_what_came_before_it_started():
    chat = one_turn().event("session.compaction_complete", success=False, summaryContent="failed")
    chat.reply("2", request("c", "bash", {})).event("session.compaction_start").result("c", "out")
    path = chat.event("session.compaction_complete", success=True, summaryContent="so far").save()
    assert history(path) == ["so far", "2", "out"]
    chat.event("session.compaction_start")
    path = chat.event("session.compaction_complete", success=True, summaryContent="all").user("two").save()
    assert history(path) == ["all", "two"]


def test_clearing_the_context_starts_the_history_again():
    assert history(one_turn().event("session.context_cleared").user("two").save()) == ["two"]


@pytest.mark.parametrize(("kind", "reason"), [("abort", "aborted"), ("session.error", "error")])
def test_a_turn_that_was_cut_says_so(kind, reason):
    path = Chat().user("one").event(kind).save()
    assert messages(path)[-1]["stopReason"] == reason and summary(path).row.unfinished


def test_a_users_command_and_picture_are_kept():
    chat = Chat().event("tool.user_requested", toolCallId="c", arguments={"command": "ls"}).result("c", "a")
    chat.event("session.binary_asset", assetId="p", mimeType="image/png", data="AA==")
    ran, prompt = messages(chat.user("see", attachments=[{"assetId": "p"}]).save())
    assert (ran["command"], ran["output"], prompt["content"][1]["data"]) == ("ls", "a", "AA==")
