"""The conversation in a Claude Code file, and the part of it that Claude Code would resume."""

import pytest

from tests.conftest import xcsh, xcsh_json
from tests.sources.claude_store import USAGE, Chat, text, use
from xcsh.fields import text_of
from xcsh.session.context import Context
from xcsh.sources.claude import ClaudeSource


def load(chat):
    return ClaudeSource().load(ClaudeSource().head(chat.save()))


def messages(chat, **options):
    return list(Context(load(chat), **options).messages())


def active(chat, **options):
    return [m.get("summary") or m.get("command") or text_of(m) for m in messages(chat, **options)]


def start():
    return Chat().user("a").reply("A")


def rewound():
    return start().user("b").reply("B").user("c", parentUuid="u1").reply("C")


def test_the_lines_of_a_reply_are_one_message_with_the_last_usage():
    thought = {"type": "thinking", "thinking": "hm", "signature": "sig"}
    chat = Chat().user("a").reply(thought, {"id": "m"})
    _, reply = messages(chat.reply("A", {"id": "m", "usage": USAGE | {"output_tokens": 30}}))
    assert reply["content"] == [{"type": "thinking", "thinking": "hm"}, text("A")]
    assert (reply["model"], reply["usage"]["output"], reply["usage"]["totalTokens"]) == ("opus", 30, 45)


def test_parallel_results_are_all_kept_though_each_hangs_off_its_own_call():
    chat = Chat().user("a").reply(use("c1"), {"id": "m"}).reply(use("c2"), {"id": "m"})
    chat.result("c2", "two", failed=True).result("c1", "one", parentUuid="u1").attachment().reply("A")
    assert active(chat) == ["a", "", "two", "one", "A"]
    assert [message.get("isError") for message in messages(chat)[2:4]] == [True, False]


def test_a_result_may_come_between_the_lines_of_its_reply():
    chat = Chat().user("a").reply(use("c1"), {"id": "m"}).result("c1", "one")
    assert active(chat.reply(use("c2"), {"id": "m"}).result("c2", "two")) == ["a", "", "one", "two"]


def test_the_leaf_written_last_wins_whatever_its_time_and_the_other_branch_stays():
    chat = rewound().line(type="progress", parentUuid="u3")
    chat.records[5]["timestamp"] = "2020-01-01T00:00:00Z"
    assert active(chat) == ["a", "A", "c", "C"]
    assert {"u2", "u3"} < set(load(chat).entries)


@pytest.mark.parametrize(
    ("named", "expected"),
    [
        ({"leafUuid": "u3"}, "aAbB"),
        ({"leafUuid": "u1"}, "aAcC"),
        ({"leafUuid": "u1", "explicit": True}, "aA"),
        ({"leafUuid": "unknown", "explicit": True}, "aAcC"),
    ],
)
def test_the_last_prompt_line_chooses_a_branch_and_cuts_only_if_explicit(named, expected):
    assert active(rewound().note("last-prompt", leafUuid="u3").note("last-prompt", **named)) == list(expected)


def test_a_turn_after_an_explicit_leaf_is_not_cut():
    assert active(start().note("last-prompt", leafUuid="u1", explicit=True).user("b")) == ["a", "A", "b"]


def test_lines_out_of_order_twice_or_in_a_circle_are_read_once():
    chat = start().user("b")
    first, second, third = chat.records
    chat.records = [second, first, third, second]
    assert active(chat) == ["a", "A", "b"]
    first["parentUuid"] = "u2"
    assert len(load(chat).entries) >= 3


def test_a_last_shell_line_with_a_stale_parent_does_not_hide_the_conversation():
    chat = Chat().user("Caveat", isMeta=True).user("a").reply("A")
    assert active(chat.user("<bash-input>ls</bash-input>", parentUuid="u0")) == ["a", "A"]


def test_a_shell_line_has_its_output():
    chat = start().user("<bash-input>ls</bash-input>")
    shell = messages(chat.user("<bash-stdout>f</bash-stdout><bash-stderr>oops</bash-stderr>"))[-1]
    assert (shell["role"], shell["command"], shell["output"]) == ("bashExecution", "ls", "f\noops")


def test_a_sub_agent_inside_its_parents_file_is_left_out():
    chat = start().user("job", isSidechain=True, parentUuid=None).reply("done", isSidechain=True)
    assert list(load(chat).entries) == ["u0", "u1"]


@pytest.mark.parametrize(
    ("metadata", "kept"),
    [
        ({}, []),
        ({"preservedMessages": {"uuids": ["u2", "u3"]}}, ["b", "B"]),
        ({"preservedSegment": {"headUuid": "u2", "tailUuid": "u3"}}, ["b", "B"]),
    ],
)
def test_a_compaction_leaves_its_summary_and_the_preserved_lines(metadata, kept):
    chat = start().user("b").reply("B").compact("sum", **metadata).user("c")
    assert active(chat) == ["sum", *kept, "c"]
    assert active(chat, whole=True) == ["a", "A", "b", "B", "sum", "c"]


def test_a_compaction_may_preserve_lines_that_are_not_the_last_ones():
    chat = start().user("b").reply("B").user("c").reply("C")
    assert active(chat.compact("sum", preservedMessages={"uuids": ["u1", "u4"]})) == ["sum", "A", "c"]


@pytest.mark.parametrize(
    ("anchor", "order"), [("u4", ["a", "A", "sum", "c"]), ("u5", ["sum", "a", "A", "c"])]
)
def test_the_preserved_lines_follow_their_anchor_be_it_the_boundary_or_the_summary(anchor, order):
    preserved = {"anchorUuid": anchor, "uuids": ["u0", "u1"]}
    assert active(start().user("b").reply("B").compact("sum", preservedMessages=preserved).user("c")) == order


@pytest.mark.parametrize(("model", "provider"), [("claude-opus-5", "anthropic"), ("converted", "claude")])
def test_a_copy_is_on_anthropics_model_only_if_one_of_those_replied(model, provider):
    copy = xcsh("import", Chat().user("a").reply("A", {"model": model}).save()).stdout.strip()
    assert xcsh_json("show", copy)["model"] == f"{provider}/{model}"


def test_a_change_to_a_notebook_is_an_edit():
    change = use("c", "NotebookEdit", notebook_path="a.ipynb", new_source="x = 1", cell_id="3")
    (call,) = messages(Chat().user("a").reply(change))[1]["content"]
    edits = [{"oldText": "", "newText": "x = 1"}]
    assert (call["name"], call["arguments"]) == ("edit", {"path": "a.ipynb", "cell_id": "3", "edits": edits})


def test_a_system_line_can_be_the_leaf():
    assert active(rewound().line(type="system", parentUuid="u3")) == ["a", "A", "b", "B"]


def test_a_turn_that_follows_the_preserved_lines_follows_the_summary():
    chat = start().compact("sum", preservedMessages={"uuids": ["u1"]}).user("b", parentUuid="u1")
    assert active(chat) == ["sum", "A", "b"]


@pytest.mark.parametrize(
    "tag",
    [
        *("local-command-stdout", "ide_opened_file", "ide_selection", "session-start-hook"),
        *("task-notification", "tick", "goal", "system-reminder", "command-message"),
    ],
)
def test_injected_text_is_dropped_block_by_block(tag):
    injected = f"<{tag}>noise</{tag}>"
    assert active(Chat().user(injected).user([text(injected), text("a")]).user("x", isMeta=True)) == ["a"]


def test_words_after_a_preamble_stay_and_reminders_after_an_output_go():
    reminder = "<system-reminder>noise</system-reminder>"
    chat = Chat().user(f"{reminder}\n<b>a</b>").reply(use("c")).result("c", f"out\n\n{reminder}\n")
    assert active(chat) == ["<b>a</b>", "", "out"]


def test_a_slash_command_is_a_prompt_only_if_the_model_answers_it():
    chat = Chat().command("/model", "opus").reply("No response requested.", {"model": "<synthetic>"})
    chat.command("/review", "the cart").user("its whole text", isMeta=True).reply("A")
    assert active(chat) == ["/review the cart", "A"]


def test_a_prompt_typed_during_a_turn_is_kept():
    chat = start().attachment("queued_command", prompt="b", commandMode="prompt")
    chat.attachment("queued_command", prompt="noise", commandMode="task-notification")
    assert active(chat) == ["a", "A", "b"]


def test_a_picture_is_kept():
    picture = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AA=="}}
    (prompt,) = messages(Chat().user([picture]))
    assert prompt["content"] == [{"type": "image", "mimeType": "image/png", "data": "AA=="}]


def test_a_reply_says_how_it_ended():
    chat = start().user([text("[Request interrupted by user]")]).reply("B", {"stop_reason": "max_tokens"})
    _, *replies = messages(chat.reply("API Error", {"model": "<synthetic>"}, isApiErrorMessage=True))
    assert [reply["stopReason"] for reply in replies] == ["aborted", "length", "error"]
    assert replies[-1]["errorMessage"] == "API Error"


def test_its_tools_become_ours():
    change, ours = {"old_string": "x", "new_string": "y"}, {"oldText": "x", "newText": "y"}
    chat = Chat().reply(use("1", "Edit", file_path="f", **change))
    chat.reply(use("2", "MultiEdit", file_path="f", edits=[change]))
    chat.reply(use("3", "Write", file_path="f", content="z")).reply(use("4", "Read", file_path="f"))
    calls = [message["content"][0] for message in messages(chat.reply(use("5", "Grep", pattern="p")))]
    assert [(call["name"], call["arguments"]) for call in calls] == [
        ("edit", {"path": "f", "edits": [ours]}),
        ("edit", {"path": "f", "edits": [ours]}),
        ("write", {"path": "f", "content": "z"}),
        ("read", {"path": "f"}),
        ("Grep", {"pattern": "p"}),
    ]


def test_a_fork_does_not_count_copied_replies_and_the_last_cost_is_the_total():
    chat = Chat().reply("A", forkedFrom={"sessionId": "s"}).reply("B", requestSessionId="s").reply("C")
    by_model = {"opus": {"inputTokens": 7}, "haiku": {"inputTokens": 2}}
    chat.note("cost-state", totalCostUSD=1).note("cost-state", totalCostUSD=2.5, modelUsage=by_model)
    total = load(chat).header["totalUsage"]
    assert [reply["usage"]["input"] for reply in messages(chat)] == [0, 0, 9]
    assert (total["input"], total["cost"]["total"]) == (9, 2.5)


def test_unknown_records_and_wrong_types_are_skipped():
    chat = start().line(type="novelty").line(type=[], message=3).user(7).user([None, {"type": {}}])
    assert active(chat.note("custom-title", customTitle=[]).user("b")) == ["a", "A", "b"]
