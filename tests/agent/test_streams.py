"""What real servers send and take beyond what the mock does."""

import json

import pytest

from tests.mock import ANTHROPIC, CHAT, RESPONSES, violations
from xcsh.agent import transport
from xcsh.agent.client import PROTOCOLS
from xcsh.agent.exchange import ProviderError, Reply, Request
from xcsh.agent.history import repair
from xcsh.agent.models import Model

PROMPT = {"role": "user", "content": "go"}


def model(api, **spec):
    return Model("p", {"id": "m", "api": api, "reasoning": True, **spec})


def fed(api, *events, **spec):
    reply = Reply(model(api, **spec))
    for event in events:
        PROTOCOLS[api].feed(reply, event)
    return reply.message()


def body(target, *replies, level="off"):
    turns = repair([PROMPT, *replies], target, {reply["timestamp"] for reply in replies})[1]
    sent = PROTOCOLS[target.api].body(Request(target, "system", turns, thinking=level))
    assert violations(target.api, sent) == []
    return sent


def delta(**fields):
    return {"choices": [{"delta": fields}]}


def test_events_may_have_comments_crlf_and_several_data_lines():
    stream = b': hello\r\n\r\nevent: x\r\ndata: {"a":\r\ndata:1}\r\n\r\ndata: [DONE]\n\ndata: {"b":2}\n\n'
    assert list(transport.events(stream.splitlines(keepends=True))) == [{"a": 1}]
    with pytest.raises(ProviderError, match="not JSON"):
        list(transport.events([b"data: <html>\n", b"\n"]))


def test_chat_calls_may_interleave_change_ids_or_have_none():
    parts = [
        {"index": 0, "id": "a", "function": {"name": "read", "arguments": '{"x"'}},
        {"index": 1, "function": {"name": "bash", "arguments": "[broken"}},
        {"index": 0, "id": "changed", "function": {"arguments": ":1}"}},
    ]
    first, second = fed(CHAT, *(delta(tool_calls=[part]) for part in parts))["content"]
    assert (first["id"], first["arguments"], second["arguments"]) == ("a", {"x": 1}, {})
    assert second["id"]


def test_chat_reasoning_sent_twice_is_kept_once():
    assert fed(CHAT, delta(reasoning_content="hm", reasoning="hm"))["content"][0]["thinking"] == "hm"


def test_chat_reasoning_details_are_joined_and_go_back_whole():
    piece, sealed = {"type": "reasoning.text", "index": 0}, {"type": "reasoning.encrypted", "data": "x"}
    reply = fed(
        CHAT,
        delta(reasoning="a", reasoning_details=[piece | {"text": "a"}]),
        delta(reasoning="b", reasoning_details=[piece | {"text": "b"}]),
        delta(reasoning_details=[piece | {"signature": "s"}, sealed]),
        delta(content="done"),
    )
    sent = body(model(CHAT), reply)["messages"][2]["reasoning_details"]
    assert sent == [piece | {"text": "ab", "signature": "s"}, sealed]


def test_the_cost_follows_the_models_prices():
    usage = {"prompt_tokens": 3_000_000, "prompt_cache_hit_tokens": 1_000_000, "completion_tokens": 1_000_000}
    reply = fed(CHAT, {"usage": usage}, cost={"input": 2, "output": 10, "cacheRead": 1})
    assert reply["usage"]["cost"]["total"] == 15


def test_anthropic_redacted_thinking_and_a_call_without_input_are_kept():
    blocks = [{"type": "redacted_thinking", "data": "x"}, {"type": "tool_use", "id": "a", "name": "read"}, {}]
    events = [{"type": "content_block_start", "index": n, "content_block": b} for n, b in enumerate(blocks)]
    assert fed(ANTHROPIC, *events)["content"] == [
        {"type": "thinking", "thinking": "", "redacted": True, "thinkingSignature": "x"},
        {"type": "toolCall", "id": "a", "name": "read", "arguments": {}},
    ]


def test_a_window_that_fills_in_mid_reply_is_an_overflow():
    with pytest.raises(ProviderError) as error:
        fed(ANTHROPIC, {"type": "message_delta", "delta": {"stop_reason": "model_context_window_exceeded"}})
    assert error.value.overflow


def test_a_responses_message_keeps_its_phase():
    item = {"type": "message", "id": "msg_1", "phase": "commentary"}
    reply = fed(
        RESPONSES,
        {"type": "response.output_text.delta", "output_index": 0, "delta": "looking"},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
    )
    assert json.loads(reply["content"][0]["textSignature"]) == {"v": 1, "id": "msg_1", "phase": "commentary"}
    assert body(model(RESPONSES), reply)["input"][1]["phase"] == "commentary"


def test_the_parts_of_a_reasoning_summary_are_paragraphs():
    events = [
        {"type": f"response.reasoning_summary_{kind}", "output_index": 0, "summary_index": n, "delta": "part"}
        for n in (0, 1)
        for kind in ("part.added", "text.delta")
    ]
    assert fed(RESPONSES, *events)["content"][0]["thinking"] == "part\n\npart"


def test_a_failed_response_names_its_error():
    with pytest.raises(ProviderError, match="went wrong"):
        fed(RESPONSES, {"type": "response.failed", "response": {"error": {"message": "went wrong"}}})


@pytest.mark.parametrize(
    ("api", "spec", "level", "expected"),
    [
        (ANTHROPIC, {}, "off", {}),
        (ANTHROPIC, {"maxTokens": 4096}, "high", {"thinking": {"type": "enabled", "budget_tokens": 3072}}),
        (ANTHROPIC, {"maxTokens": 1024}, "high", {}),
        (
            ANTHROPIC,
            {"compat": {"forceAdaptiveThinking": True}},
            "minimal",
            {"thinking": {"type": "adaptive", "display": "summarized"}, "output_config": {"effort": "low"}},
        ),
        (CHAT, {"reasoning": False}, "high", {}),
        (CHAT, {"thinkingLevelMap": {"off": "none"}}, "off", {"reasoning_effort": "none"}),
        (CHAT, {"compat": {"thinkingFormat": "openrouter"}}, "low", {"reasoning": {"effort": "low"}}),
        (CHAT, {"compat": {"thinkingFormat": "deepseek"}}, "off", {"thinking": {"type": "disabled"}}),
        (CHAT, {"compat": {"thinkingFormat": "qwen"}}, "low", {"enable_thinking": True}),
        (RESPONSES, {}, "high", {"reasoning": {"effort": "high", "summary": "auto"}}),
    ],
)
def test_a_level_is_sent_in_the_providers_words(api, spec, level, expected):
    sent = body(model(api, **spec), level=level)
    assert {k: v for k, v in sent.items() if any(w in k for w in ("think", "reason", "config"))} == expected
