"""What one Codex file reads as."""

import json
import re

import pytest

from tests.conftest import xcsh, xcsh_json
from tests.sources.codex_store import MOMENT, Rollout, active, loaded, message, tokens, uuid, words
from xcsh.fields import text_of, tool_calls
from xcsh.session.context import Context
from xcsh.session.load import load

PATCH = "*** Begin Patch\n*** Update File: cart.py\n@@\n-a\n+b\n*** End Patch"
PREAMBLE = "Another language model started to solve this problem. Here is its summary:\n"


@pytest.mark.parametrize("legacy", [False, True])
def test_a_turn_is_read_once_though_events_repeat_it(legacy):
    path = Rollout(legacy=legacy).turn("one").add("world_state", {}).add("novelty", 3).turn("two").save()
    assert words(path) == ["one", "ONE", "two", "TWO"]
    assert (active(path)[1]["provider"], active(path)[1]["model"]) == ("mock", "small")
    assert loaded(path).header["gitBranch"] == "main"


def test_the_oldest_files_have_bare_items_and_name_their_folder_to_the_model(project):
    path = Rollout().save(".codex/sessions")
    context = f"<environment_context>\nCurrent working directory: {project}\n</environment_context>"
    lines = [{"id": uuid(1), "timestamp": MOMENT, "instructions": None}, {"record_type": "state"}]
    lines += [message("user", context), message("user", "one"), message("assistant", "ONE")]
    path.write_text("\n".join(map(json.dumps, lines)))
    assert [(row["id"], row["cwd"]) for row in xcsh_json("list")] == [(uuid(1), str(project))]
    assert words(path) == ["one", "ONE"]


@pytest.mark.parametrize(
    "injected",
    [
        *("# AGENTS.md instructions for /x", "<environment_context>", "<subagent_notification>", "<skill>"),
        *("<turn_aborted>", "<recommended_plugins>", "<codex_internal_context a>", "<user_instructions>"),
    ],
)
def test_injected_text_is_no_entry(injected):
    rollout = Rollout().add("response_item", message("developer", "rules")).user(injected)
    assert words(rollout.add("response_item", message("user", injected, "mine")).save()) == ["mine"]


def test_marks_on_the_blocks_settle_what_the_user_wrote():
    marked = message(
        "user", "A new kind of notice", "<skill> is a tag", kinds=["harness.notice", "user.text"]
    )
    assert words(Rollout().add("response_item", marked).save()) == ["<skill> is a tag"]


def test_an_editors_context_is_no_part_of_the_prompt():
    sent = "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nmend it\n"
    assert words(Rollout().user(sent).save()) == ["mend it"]


def test_a_picture_stays_without_its_wrapping():
    picture = {"type": "input_image", "image_url": "data:image/png;base64,AAAA"}
    sent = message("user", "<image name=[Image #1]>", picture, "</image>")
    (prompt,) = active(Rollout().add("response_item", sent).save())
    assert prompt["content"] == [{"type": "image", "mimeType": "image/png", "data": "AAAA"}]


def test_a_command_that_the_user_ran_is_a_shell_message():
    result = "<result>\nExit code: 2\nDuration: 0.1 seconds\nOutput:\nnone\n</result>"
    path = (
        Rollout()
        .user(f"<user_shell_command>\n<command>\nls x\n</command>\n{result}\n</user_shell_command>")
        .save()
    )
    (ran,) = active(path)
    assert (ran["role"], ran["command"], ran["output"], ran["exitCode"]) == (
        "bashExecution",
        "ls x",
        "none",
        2,
    )


def test_thinking_text_and_parallel_calls_are_one_reply():
    rollout = Rollout().user("go").item("reasoning", summary=[{"text": "hm"}], encrypted_content="sealed")
    rollout.reply("Both.").call("a", "exec_command", cmd="ls").call("b", "update_plan", plan=[])
    _, reply, *results = active(rollout.result("b", "ok").result("a", "ok").save())
    assert [block["type"] for block in reply["content"]] == ["thinking", "text", "toolCall", "toolCall"]
    assert [result["toolName"] for result in results] == ["update_plan", "bash"]
    assert reply["stopReason"] == "toolUse" and "sealed" not in str(reply)


def function(name, **arguments):
    return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}


EDIT = ("edit", {"patch": PATCH, "path": "cart.py"})
PATCH_AND_TEST = f"apply_patch <<'EOF'\n{PATCH}\nEOF\npytest"


@pytest.mark.parametrize(
    ("item", "ours"),
    [
        (function("shell", command=["bash", "-lc", "ls | wc"]), ("bash", {"command": "ls | wc"})),
        (function("shell", command=["cat", "a b"]), ("bash", {"command": "cat 'a b'"})),
        (function("shell_command", command="ls"), ("bash", {"command": "ls"})),
        ({"type": "local_shell_call", "action": {"command": ["ls"]}}, ("bash", {"command": "ls"})),
        ({"type": "custom_tool_call", "name": "apply_patch", "input": PATCH}, EDIT),
        (function("apply_patch", input=PATCH), EDIT),
        (function("shell", command=["apply_patch", PATCH]), EDIT),
        (function("exec_command", cmd=f"apply_patch <<'EOF'\n{PATCH}\nEOF\n"), EDIT),
        (function("exec_command", cmd=PATCH_AND_TEST), ("bash", {"command": PATCH_AND_TEST})),
        (function("view_image", path="a.png"), ("read", {"path": "a.png"})),
    ],
)
def test_each_form_of_a_tool_is_ours(item, ours):
    reply, result = active(Rollout().add("response_item", item | {"call_id": "c"}).result("c", "ok").save())
    assert [(call["name"], call["arguments"]) for call in tool_calls(reply)] == [ours]
    assert result["toolName"] == ours[0]


def test_a_web_search_is_a_call_that_is_answered():
    reply, result = active(Rollout().item("web_search_call", action={"query": "carts"}).save())
    assert tool_calls(reply)[0]["id"] == result["toolCallId"] and result["toolName"] == "web_search"


@pytest.mark.parametrize(
    ("output", "text", "failed"),
    [
        ("Chunk ID: 1\nProcess exited with code 3\nOutput:\nno\n", "no\n\nCommand exited with code 3", True),
        ("Exit code: 0\nWall time: 1 seconds\nOutput:\nExit code: 1", "Exit code: 1", False),
        ('{"output":"no","metadata":{"exit_code":1}}', "no\n\nCommand exited with code 1", True),
        ('{"exit_code":1}', '{"exit_code":1}', False),
        ("apply_patch verification failed: no file", "apply_patch verification failed: no file", True),
        ({"content": "no", "success": False}, "no", True),
        ([{"type": "input_text", "text": "yes"}], "yes", False),
    ],
)
def test_each_form_of_output_tells_whether_the_call_failed(output, text, failed):
    path = Rollout().call("c", "shell", command=["ls"]).result("c", output).save()
    assert (words(path)[-1], active(path)[-1]["isError"]) == (text, failed)


def test_usage_is_counted_once_whether_it_comes_before_or_after_its_reply():
    first = tokens(100, 30, 5)
    rollout = Rollout().turn("one").usage(first, first).user("two").usage(first, first)
    path = (
        rollout.event("token_count", info=None)
        .usage(tokens(300, 30, 12), tokens(200, 0, 7))
        .reply("TWO")
        .save()
    )
    used = [reply["usage"] for reply in active(path) if "usage" in reply]
    assert [(usage["input"], usage["cacheRead"], usage["output"]) for usage in used] == [
        (70, 30, 5),
        (200, 0, 7),
    ]
    assert loaded(path).header["totalUsage"]["totalTokens"] == 312


def test_an_interruption_or_a_failure_ends_the_turn_and_spoils_no_whole_reply():
    rollout = Rollout().turn("one").event("turn_aborted").user("two").event("error", message="quota")
    replies = [
        each for each in active(rollout.event("task_complete", error={}).save()) if "stopReason" in each
    ]
    assert [reply["stopReason"] for reply in replies] == ["stop", "aborted", "error"]
    assert replies[-1]["errorMessage"] == "quota"


@pytest.mark.parametrize(("turns", "left"), [(0, 6), (2, 2), (9, 0)])
def test_a_rollback_leaves_the_undone_turns_on_a_branch(turns, left):
    rollout = Rollout(legacy=True).turn("one").turn("two").user("<environment_context>").turn("three")
    path = rollout.event("thread_rolled_back", num_turns=turns).save()
    assert words(path) == ["one", "ONE", "two", "TWO", "three", "THREE"][:left]
    assert xcsh_json("search", "three")


def compacted(rollout, *kept, summary="so far"):
    history = [
        message("developer", "rules"),
        {"type": "ghost_snapshot"},
        *kept,
        message("user", PREAMBLE + summary),
    ]
    return rollout.add("compacted", {"message": PREAMBLE + summary, "replacement_history": history})


def test_a_compaction_keeps_the_prompts_that_it_names_and_no_reply():
    rollout = Rollout().turn("one").turn("two").turn("three")
    rollout.add("response_item", message("assistant", "so far"), metadata={"compaction_output": True})
    compacted(rollout, message("user", "two"), message("user", "three")).turn("four")
    assert words(rollout.save()) == ["two", "three", "so far", "four", "FOUR"]
    path = compacted(rollout, message("user", "three"), message("user", "four"), summary="later").save()
    assert words(path) == ["three", "four", "later"]
    assert len([each for each in Context(loaded(path), whole=True).messages() if "content" in each]) == 8


def test_a_copy_tells_any_pi_the_kept_prompts_before_the_summary_and_no_dropped_reply():
    rollout = compacted(Rollout().turn("one").turn("two"), message("user", "one"), message("user", "two"))
    copy = load(xcsh("import", rollout.turn("three").save()).stdout.strip())
    summary, *later = Context(copy).entries  # without the edits, as an older pi selects them
    assert re.findall("one|ONE|two|TWO|so far$", summary.record["summary"]) == ["one", "two", "so far"]
    assert [text_of(entry.message) for entry in later] == ["three", "THREE"]


def test_a_compaction_may_keep_what_was_never_said_so():
    path = compacted(Rollout().turn("a long one"), message("user", "a lo…"), message("assistant", "A")).save()
    assert words(path) == ["a lo…", "A", "so far"]


def test_a_compaction_without_a_history_keeps_every_prompt_and_can_be_undone():
    rollout = Rollout(legacy=True).turn("one").turn("two").add("compacted", {"message": "so far"})
    assert words(rollout.save()) == ["one", "two", "so far"]
    assert words(rollout.event("thread_rolled_back", num_turns=1).save()) == ["one", "ONE"]


def test_the_turns_stand_for_a_summary_that_only_the_provider_can_read():
    history = [message("user", "one"), {"type": "compaction", "encrypted_content": "sealed"}]
    path = Rollout().turn("one").add("compacted", {"message": "", "replacement_history": history}).save()
    assert words(path) == ["one", "ONE"]


def test_a_damaged_line_costs_only_itself_and_is_told_of():
    path = Rollout().save()
    path.write_bytes(b'{"timest' + b"\n" + Rollout().turn("one").bytes().partition(b"\n")[2])
    assert words(path) == ["one", "ONE"] and loaded(path).id == uuid(1)
    assert "1 unreadable line" in xcsh("show", str(path)).stderr
