"""What OpenAI Chat Completions and Responses refuse."""

import re

from .checks import (
    CHAT_ID,
    EFFORTS,
    NAME,
    Calls,
    as_blocks,
    check_arguments,
    check_at_least,
    check_choice,
    check_data_url,
    check_ends,
    check_fields,
    check_text,
    check_tools,
    digest,
)

_CHAT_OPTIONS = """
    stream stream_options tools tool_choice parallel_tool_calls max_tokens max_completion_tokens store stop
    temperature top_p prompt_cache_key reasoning_effort reasoning thinking chat_template_kwargs
    enable_thinking thinking_budget_tokens thinking_token_budget provider providerOptions
"""
_CHAT_ASSISTANT = "content tool_calls reasoning_content reasoning reasoning_text reasoning_details"


def check_chat(body):
    yield from check_fields("body", body, "model messages", _CHAT_OPTIONS)
    yield from check_at_least(body, "max_tokens", 1)
    yield from check_at_least(body, "max_completion_tokens", 1)
    if "max_tokens" in body and "max_completion_tokens" in body:
        yield "max_tokens and max_completion_tokens cannot both be set"
    yield from check_choice("reasoning_effort", body.get("reasoning_effort", "none"), EFFORTS)
    for tool in body.get("tools", []):
        yield from check_fields("tools", tool, "type function", "cache_control")
        yield from check_fields("tools.function", tool["function"], "name parameters", "description strict")
    yield from check_tools([tool["function"] for tool in body.get("tools", [])], "parameters")
    calls = Calls(CHAT_ID)
    yield from check_ends([m["role"] for m in body["messages"] if m["role"] not in ("system", "developer")])
    for turn, message in enumerate(body["messages"]):
        at, role = f"messages.{turn}", message["role"]
        yield from check_choice(f"{at}.role", role, ("system", "developer", "user", "assistant", "tool"))
        if role in ("system", "developer") and turn:
            yield f"{at}: a system message must come first"
        if role == "tool":
            yield from check_fields(at, message, "role tool_call_id content", "name")
            yield from calls.result(at, message["tool_call_id"])
        else:
            yield from calls.close(at)
            if role == "assistant":
                yield from _chat_assistant(at, message, calls)
            else:
                yield from check_fields(at, message, "role content")
        yield from _chat_content(at, message)
    yield from calls.close("messages")


def _chat_assistant(at, message, calls):
    # The one null that the protocol defines: the content of a turn that only calls tools.
    yield from check_fields(at, {**message, "content": ""}, "role", _CHAT_ASSISTANT)
    if message.get("tool_calls") == []:
        yield f"{at}.tool_calls: must not be empty"
    for call in message.get("tool_calls", []):
        yield from check_fields(f"{at}.tool_calls", call, "id type function")
        yield from calls.call(at, call["id"], call["function"]["name"])
        yield from check_arguments(at, call["function"]["arguments"])


def _chat_content(at, message):
    role, parts = message["role"], as_blocks(message.get("content") or [])
    if not parts and role != "tool" and not message.get("tool_calls"):
        yield f"{at}: content must not be empty"
    for part in parts:
        if part["type"] == "text":
            yield from check_fields(at, part, "type text", "cache_control")
            if role != "tool":
                yield from check_text(at, part["text"])
        elif part["type"] == "image_url" and role == "user":
            yield from check_data_url(at, part["image_url"]["url"])
        else:
            yield f"{at}: {part['type']} is not allowed in {role} content"


_RESPONSES_OPTIONS = """
    stream store instructions tools tool_choice parallel_tool_calls max_output_tokens reasoning include text
    prompt_cache_key prompt_cache_retention truncation metadata temperature provider providerOptions
"""
# For each item type: the prefix of its id, its required fields and its optional ones.
_RESPONSES_ITEMS = {
    "message": ("msg", "role content", "type id status phase"),
    "reasoning": ("rs", "type summary", "id encrypted_content content status"),
    "function_call": ("fc", "type call_id name arguments", "id status"),
    "function_call_output": ("fc", "type call_id output", "id status"),
}


def check_responses(body):
    yield from check_fields("body", body, "model input", _RESPONSES_OPTIONS)
    yield from check_at_least(body, "max_output_tokens", 16)
    yield from check_fields("reasoning", body.get("reasoning", {}), "", "effort summary")
    yield from check_choice("reasoning.effort", body.get("reasoning", {}).get("effort", "none"), EFFORTS)
    for tool in body.get("tools", []):
        yield from check_fields("tools", tool, "type name parameters", "description strict")
    yield from check_tools(body.get("tools", []), "parameters")
    items = [{"role": "user", "content": body["input"]}] if isinstance(body["input"], str) else body["input"]
    roles = [item.get("role", "tool" if "output" in item else "assistant") for item in items]
    yield from check_ends([role for role in roles if role not in ("system", "developer")])
    calls = Calls(NAME)
    for index, (item, role) in enumerate(zip(items, roles, strict=True)):
        at, kind = f"input.{index}", item.get("type", "message")
        prefix, required, optional = _RESPONSES_ITEMS[kind]
        yield from check_fields(at, item, required, optional)
        if "id" in item and not (NAME.fullmatch(item["id"]) and item["id"].startswith(prefix)):
            yield f"{at}.id: must begin with {prefix} and match {NAME.pattern}"
        if "id" in item and any(item["id"] == other.get("id") for other in items[:index]):
            yield f"{at}: duplicate item id {item['id']}"
        # This mock names the reasoning item inside the ids of the items that it led to.
        reasoning = re.search(r"_(rs_[0-9a-f]{24})$", item.get("id", ""))
        if reasoning and all(reasoning[1] != other.get("id") for other in items[:index]):
            yield f"{at}: provided without its required reasoning item"
        if role != "tool" and not (role == "assistant" and roles[index - 1] == "assistant"):
            yield from calls.close(at)
        if kind == "message":
            yield from check_choice(f"{at}.role", role, ("system", "developer", "user", "assistant"))
            if role in ("system", "developer") and index:
                yield f"{at}: a system message must come first"
            yield from _responses_content(at, item["content"], role)
        elif kind == "function_call":
            yield from calls.call(at, item["call_id"], item["name"])
            yield from check_arguments(at, item["arguments"])
        elif kind == "function_call_output":
            yield from calls.result(at, item["call_id"])
            yield from _responses_content(at, item["output"], role)
        else:
            yield from _responses_reasoning(at, item, body)
            if roles[index + 1 : index + 2] != ["assistant"]:
                yield f"{at}: reasoning provided without its required following item"
    yield from calls.close("input")


def _responses_reasoning(at, item, body):
    if "encrypted_content" not in item:
        if body.get("store") is False:
            yield f"{at}: item not found; items are not persisted when `store` is false"
    elif item["encrypted_content"] != encrypted_content(body["model"], item.get("id")):
        yield f"{at}: the encrypted content could not be verified"


def _responses_content(at, content, role):
    text_type = "output_text" if role == "assistant" else "input_text"
    parts = as_blocks(content, text_type)
    if not parts:
        yield f"{at}: content must not be empty"
    for part in parts:
        if part["type"] == text_type:
            yield from check_fields(
                at, part, "type text", "annotations logprobs" if role == "assistant" else ""
            )
            if role != "tool":
                yield from check_text(at, part["text"])
        elif part["type"] == "input_image" and role in ("user", "tool"):
            yield from check_data_url(at, part["image_url"])
        else:
            yield f"{at}: {part['type']} is not allowed in {role} content"


def encrypted_content(model, item_id):
    return digest(model, item_id)
