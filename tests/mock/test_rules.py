"""The mock's rules: one good body for each API, and for each rule one edit that breaks it."""

import json

import pytest

from .anthropic_rules import signature
from .openai_rules import encrypted_content
from .rules import ANTHROPIC, APIS, CHAT, RESPONSES, violations

DELETE = object()
SCHEMA = {"type": "object", "properties": {}}
MARKED = {"type": "text", "text": "x", "cache_control": {"type": "ephemeral"}}
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}
URL = "data:image/png;base64,AAAA"
USER, ASSISTANT, SYSTEM = ({"role": role, "content": "hi"} for role in ("user", "assistant", "system"))
USE = {"type": "tool_use", "id": "a", "name": "read", "input": {"path": None}}
RESULT = {"type": "tool_result", "tool_use_id": "a", "content": "no", "is_error": True}
CALL = {"id": "a", "type": "function", "function": {"name": "read", "arguments": "{}"}}
RS = "rs_" + "0" * 24


def good(api):
    body = {"model": "m", "stream": True}
    if api == ANTHROPIC:
        body |= {"max_tokens": 2048, "thinking": {"type": "enabled", "budget_tokens": 1024}, "system": "s"}
        body |= {"tools": [{"name": "read", "input_schema": SCHEMA}], "messages": [USER]}
        thinking = {"type": "thinking", "thinking": "hm", "signature": signature(body, 1, "hm")}
        body["messages"].append({"role": "assistant", "content": [thinking, USE]})
        body["messages"].append({"role": "user", "content": [RESULT]})
    elif api == CHAT:
        body["tools"] = [{"type": "function", "function": {"name": "read", "parameters": SCHEMA}}]
        body["messages"] = [SYSTEM, USER, {"role": "assistant", "content": None, "tool_calls": [CALL]}]
        body["messages"].append({"role": "tool", "tool_call_id": "a", "content": "ok"})
    else:
        body |= {"store": False, "tools": [{"type": "function", "name": "read", "parameters": SCHEMA}]}
        body["input"] = [
            USER,
            {"type": "reasoning", "id": RS, "summary": [], "encrypted_content": encrypted_content("m", RS)},
            {"type": "function_call", "id": f"fc_1_{RS}", "call_id": "a", "name": "read", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "a", "output": "ok"},
        ]
    return json.loads(json.dumps(body))


def edited(api, path, value):
    """The good body with the value at a dotted path replaced; `+N` inserts before index N."""
    parent = body = good(api)
    *steps, last = path.split(".")
    for step in steps:
        parent = parent[int(step) if step.isdigit() else step]
    key = int(last) if isinstance(parent, list) else last
    if last.startswith("+"):
        parent.insert(key, value)
    elif value is DELETE:
        del parent[key]
    else:
        parent[key] = value
    return body


EVERYWHERE = [
    ("model", DELETE, "field required"),
    ("model", "\ud800", "lone surrogate"),
    ("stream", False, "only streams"),
    ("tools", [], "must not be empty"),
    ("tools", None, "must not be null"),
    ("tools", 1, "malformed"),
    ("surprise", 1, "extra inputs"),
]
BAD = {
    ANTHROPIC: [
        ("max_tokens", 0, "at least 1"),
        ("max_tokens", 1024, "below max_tokens"),
        ("thinking.budget_tokens", 1023, "at least 1024"),
        ("output_config", {"effort": "minimal"}, "not one of"),
        ("system", "changed", "Invalid `signature`"),
        ("system", [MARKED] * 5, "at most 4"),
        ("tools.0.name", "a b", "invalid name"),
        ("tools.0.input_schema.anyOf", [], "plain object"),
        ("messages.0", DELETE, "start with a user"),
        ("messages.0.content", "changed", "Invalid `signature`"),
        ("messages.0.content", " \n", "blank"),
        ("messages.0.content", [], "must not be empty"),
        ("messages.1.content.0.thinking", "changed", "Invalid `signature`"),
        ("messages.1.content.0", {"type": "redacted_thinking", "data": "x"}, "Invalid `data`"),
        ("messages.1.content.0", DELETE, "open tool loop"),
        ("messages.1.content.1", DELETE, "final block"),
        ("messages.1.content.1.id", "a|b", "call id must match"),
        ("messages.1.content.1.id", "a" * 65, "call id must match"),
        ("messages.1.content.1.input", [], "must be an object"),
        ("messages.1.content.+2", USE, "duplicate call id"),
        ("messages.1.content.+1", IMAGE, "not allowed in assistant"),
        ("messages.+2", USER, "no result directly after"),
        ("messages.2.content.+0", MARKED, "no result directly after"),
        ("messages.2.content.+1", RESULT, "answers no open call"),
        ("messages.2.content.0.content", "", "cannot be empty"),
        ("messages.2.content.0.content", [IMAGE], "must be text"),
        ("messages.+3", SYSTEM, "not one of"),
        ("messages.+3", ASSISTANT, "end on an assistant"),
    ],
    CHAT: [
        ("reasoning_effort", "off", "not one of"),
        ("prompt_cache_key", "k" * 65, "longer than 64"),
        ("messages.1", DELETE, "start with a user"),
        ("messages.1.content", " ", "blank"),
        ("messages.1.content", [{"type": "image_url", "image_url": {"url": "blob:1"}}], "invalid image"),
        ("messages.2", DELETE, "answers no open call"),
        ("messages.2.tool_calls", DELETE, "content must not be empty"),
        ("messages.2.tool_calls", [], "tool_calls: must not be empty"),
        ("messages.2.tool_calls.+1", CALL, "duplicate call id"),
        ("messages.2.tool_calls.0.id", "a" * 41, "call id must match"),
        ("messages.2.tool_calls.0.function.name", "", "invalid tool name"),
        ("messages.2.tool_calls.0.function.arguments", "[]", "JSON object"),
        ("messages.2.tool_calls.0.function.arguments", '{"a": "\\ud800"}', "lone surrogate"),
        ("messages.3", DELETE, "no result directly after"),
        ("messages.+3", USER, "no result directly after"),
        ("messages.3.content", [{"type": "image_url", "image_url": {"url": URL}}], "not allowed in tool"),
        ("messages.+4", SYSTEM, "must come first"),
        ("messages.+4", ASSISTANT, "end on an assistant"),
    ],
    RESPONSES: [
        ("max_output_tokens", 15, "at least 16"),
        ("model", "other", "could not be verified"),
        ("input.0", DELETE, "start with a user"),
        ("input.0.content", "", "blank"),
        ("input.0.content", [{"type": "output_text", "text": "x"}], "not allowed in user"),
        (
            "input.+1",
            {**ASSISTANT, "content": [{"type": "input_text", "text": "x"}]},
            "not allowed in assistant",
        ),
        ("input.1", DELETE, "required reasoning item"),
        ("input.1.encrypted_content", DELETE, "not persisted"),
        ("input.+2", USER, "required following item"),
        ("input.2", DELETE, "answers no open call"),
        ("input.2.id", "call_1", "must begin with fc"),
        ("input.2.call_id", "a" * 65, "call id must match"),
        ("input.2.arguments", {}, "JSON object"),
        ("input.3", DELETE, "no result directly after"),
        ("input.3.id", f"fc_1_{RS}", "duplicate item id"),
        ("input.+3", USER, "no result directly after"),
        ("input.+4", SYSTEM, "must come first"),
        ("input.+4", ASSISTANT, "end on an assistant"),
    ],
}
HARMLESS = [
    (ANTHROPIC, "messages.0.content", [{**MARKED, "text": "hi"}]),
    (ANTHROPIC, "messages.2.content.+1", IMAGE),
    (CHAT, "messages.2.content", ""),
    (CHAT, "messages.+4", {"role": "user", "content": [{"type": "image_url", "image_url": {"url": URL}}]}),
    (RESPONSES, "input.2.id", DELETE),
    (RESPONSES, "input.+3", ASSISTANT),
    (RESPONSES, "input.3.output", [{"type": "input_image", "image_url": URL}]),
]


@pytest.mark.parametrize("api", APIS)
def test_good_body_is_accepted(api):
    assert violations(api, good(api)) == []


@pytest.mark.parametrize(("api", "path", "value"), HARMLESS)
def test_harmless_edit_is_accepted(api, path, value):
    assert violations(api, edited(api, path, value)) == []


@pytest.mark.parametrize(
    ("api", "path", "value", "reason"), [(api, *case) for api in APIS for case in EVERYWHERE + BAD[api]]
)
def test_bad_edit_is_refused(api, path, value, reason):
    assert reason in "; ".join(violations(api, edited(api, path, value)))
