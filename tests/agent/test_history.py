"""Repairing a stored history for a request."""

import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.mock import ANTHROPIC, APIS, CHAT, violations
from tests.sessions import call, said, text
from xcsh.agent import tools
from xcsh.agent.client import PROTOCOLS
from xcsh.agent.exchange import Request, to_json
from xcsh.agent.history import repair
from xcsh.agent.models import Model

IMAGE = {"type": "image", "mimeType": "image/png", "data": "AAAA"}


def model(api=ANTHROPIC, **spec):
    return Model("p", {"id": "m", "api": api, "reasoning": True, "input": ["text", "image"], **spec})


def user(*content):
    return {"role": "user", "content": [text(part) if isinstance(part, str) else part for part in content]}


def reply(*content, **fields):
    author = {"provider": "p", "api": ANTHROPIC, "model": "m", "timestamp": 1}
    return {**user(*content), "role": "assistant", **author, **fields}


def result(call_id, *content, **fields):
    return {**user(*content), "role": "toolResult", "toolCallId": call_id, **fields}


def thought(signature="signed", words="hm", **fields):
    return {"type": "thinking", "thinking": words, "thinkingSignature": signature, **fields}


def body(messages, target=None, signed=(), level="medium"):
    target = target or model()
    system, turns = repair(messages, target, signed)
    request = Request(target, f"system {system}", turns, tools.declarations(planning=False), level)
    return json.loads(to_json(PROTOCOLS[target.api].body(request)))


def outline(*messages, target=None):
    turns = repair(messages, target or model())[1]
    return [f"{turn['role']}: {turn.get('text') or said([turn])[0]}".strip() for turn in turns]


def test_empty_and_blank_messages_go_and_their_neighbours_merge():
    empty = [{"role": "assistant"}, reply(content=None), reply(" \n"), user(""), reply(thought())]
    assert outline(user("a"), *empty, user(" ", "b")) == ["user: a b"]


@pytest.mark.parametrize("stop", ["error", "aborted"])
def test_an_unfinished_reply_goes_whole_with_its_results(stop):
    assert outline(user("a"), reply("half", call("c"), stopReason=stop), result("c", "out")) == ["user: a"]


def test_stray_and_repeated_results_go():
    history = user("a"), result("x", "stray"), reply(call("c")), result("c", "first"), result("c", "again")
    assert outline(*history) == ["user: a", "assistant:", "toolResult: first"]


def test_a_call_without_a_result_gets_an_error_and_an_empty_result_a_placeholder():
    missing, empty = repair([user("a"), reply(call("c"), call("d")), result("d", " ")], model())[1][2:]
    assert missing["isError"] and "no result was recorded" in missing["text"]
    assert (empty["text"], empty["isError"]) == ("(no output)", False)


def test_a_message_between_a_call_and_its_result_moves_behind():
    history = user("a"), reply(call("c")), user("between"), result("c", "out")
    assert outline(*history)[2:] == ["toolResult: out", "user: between"]


def test_valid_ids_stay_and_others_become_distinct_ones_with_the_same_results():
    ids = ["good", "good", "x" * 450 + "|1", "x" * 450 + "|2", ""]
    history = [user("a"), reply(*map(call, ids)), *(result(id, str(n)) for n, id in enumerate(ids))]
    _, calls, *results = repair(history, model())[1]
    new = [block["id"] for block in calls["content"]]
    assert new[0] == "good" and len(set(new)) == 5
    assert [(turn["id"], turn["text"]) for turn in results] == list(zip(new, "01234", strict=True))


@pytest.mark.parametrize("other", [{"provider": "q"}, {"api": CHAT}, {"model": "n"}])
def test_another_models_thinking_and_signatures_go(other):
    blocks = thought(), text("b") | {"textSignature": "signed"}, call("c") | {"thoughtSignature": "signed"}
    turns = json.dumps(repair([user("a"), reply(*blocks, **other)], model(), {1}))
    assert "signed" not in turns and "hm" not in turns


def test_own_signed_thinking_goes_back_exactly_and_unsigned_not_at_all():
    history = [user("a"), reply(thought(words=""), thought("data", redacted=True), thought(""), "b")]
    assert body(history, signed={1})["messages"][1]["content"] == [
        {"type": "thinking", "thinking": "", "signature": "signed"},
        {"type": "redacted_thinking", "data": "data"},
        text("b"),
    ]


def test_thinking_signed_before_the_resume_goes():
    assert body([user("a"), reply(thought(), "b")])["messages"][1]["content"] == [text("b")]


def test_a_tool_loop_that_began_without_thinking_goes_on_without():
    loop = [user("a"), reply(call("c")), result("c", "out")]
    assert "thinking" not in body(loop)
    assert body([*loop, user("b")])["thinking"] == {"type": "enabled", "budget_tokens": 8192}


@pytest.mark.parametrize(
    ("signature", "sent"),
    [
        ("reasoning", {"reasoning": "hm"}),
        ('[{"data":"x"}]', {"reasoning_details": [{"data": "x"}]}),
        ("?", {}),
    ],
)
def test_chat_reasoning_goes_back_in_the_field_that_it_came_in(signature, sent):
    message = body([user("a"), reply(thought(signature), "b", api=CHAT)], model(CHAT), {1})["messages"][2]
    assert message == {"role": "assistant", "content": "b", **sent}


def test_a_server_that_needs_reasoning_content_always_gets_it():
    target = model(CHAT, compat={"requiresReasoningContentOnAssistantMessages": True})
    assert body([user("a"), reply("b")], target)["messages"][2]["reasoning_content"] == ""


def test_a_history_starts_and_ends_with_the_user():
    assert [line.partition(":")[0] for line in outline(reply("a"), reply("b"))] == [
        "user",
        "assistant",
        "user",
    ]


def test_calls_to_unknown_tools_stay_and_arguments_become_an_object():
    (block,) = body([user("a"), reply(call("c", "grep") | {"arguments": '{"cut'})])["messages"][1]["content"]
    assert (block["name"], block["input"]) == ("grep", {})


@pytest.mark.parametrize("api", APIS)
def test_half_an_emoji_goes_from_every_string(api):
    half = "x\ud83dy"
    sent = json.dumps(body([user(half), reply(half, call("c", path=half)), result("c", half)], model(api)))
    assert sent.count("xy") == 4


def test_a_text_only_model_gets_placeholders_for_images():
    assert outline(user(IMAGE), target=model(input=["text"])) == [
        "user: (an image that cannot be shown to you)"
    ]


def test_images_of_results_follow_all_the_results():
    history = [user("a"), reply(call("c"), call("d")), result("c", IMAGE, isError=True), result("d", "out")]
    turns = repair(history, model())[1]
    assert [turn["role"] for turn in turns[2:]] == ["toolResult", "toolResult", "user"]
    assert turns[-1]["content"][-1] == IMAGE


@pytest.mark.parametrize(("size", "count", "kept"), [(4, 30, 20), (4_900_000, 6, 4), (5_000_004, 1, 0)])
def test_the_newest_images_that_fit_a_request_stay(size, count, kept):
    (turn,) = repair([user(*[IMAGE | {"data": "A" * size}] * count)], model())[1]
    assert [block["type"] for block in turn["content"]] == ["text"] * (count - kept) + ["image"] * kept


def test_system_messages_fold_into_the_system_prompt():
    system, turns = repair([user("a"), {"role": "system", "content": "be kind"}, user("b")], model())
    assert (system, said(turns)) == ("be kind", ["a b"])


def test_summaries_commands_and_custom_messages_speak_as_the_user():
    (line,) = outline(
        {"role": "compactionSummary", "summary": "gist"},
        {"role": "branchSummary", "summary": "detour"},
        {"role": "bashExecution", "command": "make", "output": "built"},
        {"role": "fileMention", "files": [{"path": "a.py", "content": "pass"}]},
        {"role": "custom", "content": "note"},
    )
    assert all(word in line for word in ("user:", "gist", "detour", "make", "built", "a.py", "note"))


junk = st.sampled_from([None, 0, True, "", [], {}, [None], {"a": []}, "reasoning"])
words = st.sampled_from(["", " \n", "\ud83d", " \udc00", "連線", "plain"]) | st.text(max_size=4)
ids = st.sampled_from(["a", "b", "a|b", "x" * 41, "", "\ud83d"])


def damaged(**fields):
    """Mostly sound, but one field may be of any type."""
    damage = st.just({}) | st.just({}) | st.dictionaries(st.sampled_from(list(fields)), junk, max_size=1)
    return st.builds(dict.__or__, st.fixed_dictionaries(fields), damage)


def one(*values):
    return st.sampled_from(values)


content = st.lists(
    damaged(type=one("text"), text=words, textSignature=words)
    | damaged(type=one("toolCall"), id=ids, name=words, arguments=st.dictionaries(words, words, max_size=2))
    | damaged(type=one("thinking"), thinking=words, thinkingSignature=one("x", "reasoning", "[", '{"id":1}'))
    | damaged(type=one("image"), mimeType=one("image/png", "image/tiff"), data=one("AAAA", "A===", "blob:x")),
    max_size=4,
)
author = {"provider": one("p"), "model": one("m", "n"), "api": one(*APIS)}
histories = st.lists(
    damaged(role=one("assistant"), content=content, stopReason=one("stop", "toolUse", "aborted"), **author)
    | damaged(role=one("toolResult"), content=content, toolCallId=ids, isError=st.booleans())
    | damaged(role=one("user", "system", "custom", "developer"), content=content | words)
    | damaged(role=one("bashExecution", "compactionSummary", "fileMention"), summary=words, output=words),
    max_size=8,
)


@settings(max_examples=300)
@given(histories, one("off", "minimal", "high"), one(["text"], ["text", "image"]))
def test_any_history_repairs_to_one_that_every_api_accepts(history, level, inputs):
    untouched = copy.deepcopy(history)
    for api in APIS:
        sent = body(history, model(api, input=inputs), level=level)
        assert violations(api, sent) == []
        assert sent == body(history, model(api, input=inputs), level=level)
    assert history == untouched
