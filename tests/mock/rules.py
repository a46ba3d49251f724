"""What each API refuses in a request body.

The rules come from the SDKs' types and from public reports, not from calls to the hosted services. Where
servers of one protocol differ, the strictest wins, so a body that passes here should pass everywhere.
"""

import hashlib
import json
import re

APIS = ANTHROPIC, CHAT, RESPONSES = "anthropic-messages", "openai-completions", "openai-responses"

NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
CHAT_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")
BASE64 = re.compile(r"[A-Za-z0-9+/]+={0,2}")
IMAGE_TYPE = re.compile(r"image/(jpeg|png|gif|webp)")
DATA_URL = re.compile(f"data:{IMAGE_TYPE.pattern};base64,{BASE64.pattern}")
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


def violations(api, body):
    """Every reason for which `api` would refuse `body`; empty if it is acceptable."""
    rules = {ANTHROPIC: _anthropic, CHAT: _chat, RESPONSES: _responses}[api]
    found = []
    try:
        for check in (_common, rules):
            for problem in check(body):
                found.append(problem)
    except (AttributeError, LookupError, TypeError) as error:
        found.append(f"malformed request: {error!r}")
    return found


def signature(body, turn, thinking):
    """Sign thinking for the message at index `turn`, bound to the model and to all that precedes it.

    A digest, not a record of what was issued, so that checking needs no server.
    """
    earlier = [[m["role"], _unmarked(m["content"])] for m in body["messages"][:turn]]
    system, tools = _unmarked(body.get("system", [])), _unmarked(body.get("tools", []))
    return _digest(body["model"], system, tools, earlier, thinking)


def encrypted_content(model, item_id):
    return _digest(model, item_id)


def _digest(*values):
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def _blocks(content, kind="text"):
    return [{"type": kind, "text": content}] if isinstance(content, str) else content


def _unmarked(content):
    """Cache marks move with every request, and are no part of a signed prefix."""
    return [
        {k: _unmarked(v) if k == "content" else v for k, v in block.items() if k != "cache_control"}
        for block in _blocks(content)
    ]


def _common(body):
    if re.search("[\ud800-\udfff]", json.dumps(body, ensure_ascii=False)):
        yield "the body is not valid JSON: lone surrogate"
    if not body.get("model"):
        yield "model: field required"
    if body.get("stream") is not True:
        yield "stream: this mock only streams"
    if body.get("tools") == []:
        yield "tools: must not be empty"
    if "tool_choice" in body and not body.get("tools"):
        yield "tool_choice: only allowed with tools"
    if len(body.get("prompt_cache_key") or "") > 64:
        yield "prompt_cache_key: longer than 64 characters"


def _fields(at, value, required, optional=""):
    required = required.split()
    for key in required:
        if key not in value:
            yield f"{at}.{key}: field required"
    for key in value:
        if key not in required + optional.split():
            yield f"{at}.{key}: extra inputs are not permitted"
        elif value[key] is None:
            yield f"{at}.{key}: must not be null"


def _text(at, text):
    if not text.strip():
        yield f"{at}: text must not be blank"


def _at_least(body, key, least):
    if key in body and not (type(body[key]) is int and body[key] >= least):
        yield f"{key}: must be an integer of at least {least}"


def _choice(at, value, allowed):
    if value not in allowed:
        yield f"{at}: {value!r} is not one of {', '.join(allowed)}"


def _tools(tools, schema_key):
    names = [tool["name"] for tool in tools]
    if len(set(names)) < len(names):
        yield "tools: names must be unique"
    for tool in tools:
        if not NAME.fullmatch(tool["name"]):
            yield f"tools: invalid name {tool['name']!r}"
        schema = tool[schema_key]
        if schema.get("type") != "object" or schema.keys() & {"anyOf", "oneOf", "allOf"}:
            yield f"tools: the schema of {tool['name']} must be a plain object"


def _ends(roles):
    if roles[:1] != ["user"]:
        yield "the conversation must start with a user turn"
    if roles[-1:] == ["assistant"]:
        yield "the conversation must not end on an assistant turn"


def _arguments(at, text):
    try:
        value = json.loads(text)
    except (TypeError, ValueError):
        value = None
    if not isinstance(value, dict):
        yield f"{at}: arguments must be a string holding a JSON object"
    elif re.search("[\ud800-\udfff]", json.dumps(value, ensure_ascii=False)):
        yield f"{at}: lone surrogate in arguments"


def _data_url(at, url):
    if not DATA_URL.fullmatch(url):
        yield f"{at}: invalid image"


class _Calls:
    """Pairs tool calls with their results."""

    def __init__(self, id_pattern):
        self.id_pattern, self.seen, self.open = id_pattern, set(), []

    def call(self, at, call_id, name):
        if not self.id_pattern.fullmatch(call_id):
            yield f"{at}: call id must match {self.id_pattern.pattern}"
        if call_id in self.seen:
            yield f"{at}: duplicate call id {call_id}"
        if not NAME.fullmatch(name):
            yield f"{at}: invalid tool name {name!r}"
        self.seen.add(call_id)
        self.open.append(call_id)

    def result(self, at, call_id):
        if call_id in self.open:
            self.open.remove(call_id)
        else:
            yield f"{at}: result {call_id} answers no open call"

    def close(self, at):
        if self.open:
            yield f"{at}: no result directly after call {', '.join(self.open)}"
        self.open = []


# For each block type: where it may appear, its required fields and its optional ones.
_ANTHROPIC_BLOCKS = {
    "text": (("system", "user", "assistant", "tool_result"), "type text", "cache_control"),
    "image": (("user", "tool_result"), "type source", "cache_control"),
    "tool_use": (("assistant",), "type id name input", "cache_control"),
    "tool_result": (("user",), "type tool_use_id", "content is_error cache_control"),
    "thinking": (("assistant",), "type thinking signature", ""),
    "redacted_thinking": (("assistant",), "type data", ""),
}


def _anthropic(body):
    optional = "stream system tools tool_choice thinking output_config metadata cache_control stop_sequences"
    yield from _fields("body", body, "model messages max_tokens", optional)
    yield from _at_least(body, "max_tokens", 1)
    tools, system = body.get("tools", []), _blocks(body.get("system", []))
    for tool in tools:
        yield from _fields(
            "tools", tool, "name input_schema", "description cache_control eager_input_streaming strict"
        )
    yield from _tools(tools, "input_schema")
    for block in system:
        yield from _anthropic_block("system", block, "system")
    yield from _anthropic_messages(body)
    yield from _anthropic_thinking(body)
    blocks = [block for message in body["messages"] for block in _blocks(message["content"])]
    blocks += [part for block in blocks for part in _blocks(block.get("content", []))]
    if sum("cache_control" in part for part in [body, *tools, *system, *blocks]) > 4:
        yield "at most 4 blocks may have cache_control"


def _anthropic_messages(body):
    calls = _Calls(NAME)
    yield from _ends([message["role"] for message in body["messages"]])
    for turn, message in enumerate(body["messages"]):
        at, role, blocks = f"messages.{turn}", message["role"], _blocks(message["content"])
        yield from _fields(at, message, "role content")
        yield from _choice(f"{at}.role", role, ("user", "assistant"))
        if not blocks:
            yield f"{at}: content must not be empty"
        elif "thinking" in blocks[-1]["type"]:
            yield f"{at}: the final block cannot be thinking"
        if role != "user":
            yield from calls.close(at)
        for index, block in enumerate(blocks):
            here, kind = f"{at}.content.{index}", block["type"]
            yield from _anthropic_block(here, block, role)
            if kind == "tool_result":
                yield from calls.result(here, block["tool_use_id"])
            elif role == "user":
                yield from calls.close(here)
            elif kind == "tool_use":
                yield from calls.call(here, block["id"], block["name"])
            elif kind == "thinking" and block["signature"] != signature(body, turn, block["thinking"]):
                yield f"{here}: Invalid `signature` in `thinking` block"
            elif kind == "redacted_thinking" and block["data"] != signature(body, turn, None):
                yield f"{here}: Invalid `data` in `redacted_thinking` block"
        if role == "user":
            yield from calls.close(at)
    yield from calls.close("messages")


def _anthropic_block(at, block, place):
    kind = block["type"]
    places, required, optional = _ANTHROPIC_BLOCKS.get(kind, ((), "", ""))
    if place not in places:
        yield f"{at}: {kind} is not allowed in {place} content"
        return
    yield from _fields(at, block, required, optional)
    if kind == "text":
        yield from _text(at, block["text"])
    elif kind == "image":
        source = block["source"]
        yield from _data_url(at, f"data:{source['media_type']};{source['type']},{source['data']}")
    elif kind == "tool_use" and not isinstance(block["input"], dict):
        yield f"{at}: input must be an object"
    elif kind == "tool_result":
        parts = _blocks(block.get("content") or [])
        for part in parts:
            yield from _anthropic_block(at, part, kind)
        if block.get("is_error") and not parts:
            yield f"{at}: content cannot be empty if is_error is true"
        if block.get("is_error") and any(part["type"] != "text" for part in parts):
            yield f"{at}: all content must be text if is_error is true"


def _anthropic_thinking(body):
    thinking = body.get("thinking", {"type": "disabled"})
    mode = thinking["type"]
    yield from _choice("thinking.type", mode, ("enabled", "adaptive", "disabled"))
    required = "type budget_tokens" if mode == "enabled" else "type"
    yield from _fields("thinking", thinking, required, "" if mode == "disabled" else "display block_binding")
    yield from _choice(
        "output_config.effort", body.get("output_config", {}).get("effort", "low"), EFFORTS[2:]
    )
    if mode != "enabled":
        return
    if not 1024 <= thinking["budget_tokens"] < body["max_tokens"]:
        yield "thinking.budget_tokens: must be at least 1024 and below max_tokens"
    # A tool loop is one turn: it opens with the first reply after the last user text.
    opener = None
    for message in body["messages"]:
        kinds = [block["type"] for block in _blocks(message["content"])]
        if message["role"] == "assistant":
            opener = opener or kinds
        elif "text" in kinds or "tool_result" not in kinds:
            opener = None
    if opener and "thinking" not in opener[0]:
        yield "when thinking is enabled, an open tool loop must start with a thinking block"


_CHAT_OPTIONS = """
    stream stream_options tools tool_choice parallel_tool_calls max_tokens max_completion_tokens store stop
    temperature top_p prompt_cache_key reasoning_effort reasoning thinking chat_template_kwargs
    enable_thinking thinking_budget_tokens thinking_token_budget
"""
_CHAT_ASSISTANT = "content tool_calls reasoning_content reasoning reasoning_text reasoning_details"


def _chat(body):
    yield from _fields("body", body, "model messages", _CHAT_OPTIONS)
    yield from _at_least(body, "max_tokens", 1)
    yield from _at_least(body, "max_completion_tokens", 1)
    if "max_tokens" in body and "max_completion_tokens" in body:
        yield "max_tokens and max_completion_tokens cannot both be set"
    yield from _choice("reasoning_effort", body.get("reasoning_effort", "none"), EFFORTS)
    for tool in body.get("tools", []):
        yield from _fields("tools", tool, "type function", "cache_control")
        yield from _fields("tools.function", tool["function"], "name parameters", "description strict")
    yield from _tools([tool["function"] for tool in body.get("tools", [])], "parameters")
    calls = _Calls(CHAT_ID)
    yield from _ends([m["role"] for m in body["messages"] if m["role"] not in ("system", "developer")])
    for turn, message in enumerate(body["messages"]):
        at, role = f"messages.{turn}", message["role"]
        yield from _choice(f"{at}.role", role, ("system", "developer", "user", "assistant", "tool"))
        if role in ("system", "developer") and turn:
            yield f"{at}: a system message must come first"
        if role == "tool":
            yield from _fields(at, message, "role tool_call_id content")
            yield from calls.result(at, message["tool_call_id"])
        else:
            yield from calls.close(at)
            if role == "assistant":
                yield from _chat_assistant(at, message, calls)
            else:
                yield from _fields(at, message, "role content")
        yield from _chat_content(at, message)
    yield from calls.close("messages")


def _chat_assistant(at, message, calls):
    # The one null that the protocol defines: the content of a turn that only calls tools.
    yield from _fields(at, {**message, "content": ""}, "role", _CHAT_ASSISTANT)
    if message.get("tool_calls") == []:
        yield f"{at}.tool_calls: must not be empty"
    for call in message.get("tool_calls", []):
        yield from _fields(f"{at}.tool_calls", call, "id type function")
        yield from calls.call(at, call["id"], call["function"]["name"])
        yield from _arguments(at, call["function"]["arguments"])


def _chat_content(at, message):
    role, parts = message["role"], _blocks(message.get("content") or [])
    if not parts and role != "tool" and not message.get("tool_calls"):
        yield f"{at}: content must not be empty"
    for part in parts:
        if part["type"] == "text":
            yield from _fields(at, part, "type text", "cache_control")
            if role != "tool":
                yield from _text(at, part["text"])
        elif part["type"] == "image_url" and role == "user":
            yield from _data_url(at, part["image_url"]["url"])
        else:
            yield f"{at}: {part['type']} is not allowed in {role} content"


_RESPONSES_OPTIONS = """
    stream store instructions tools tool_choice parallel_tool_calls max_output_tokens reasoning include text
    prompt_cache_key prompt_cache_retention truncation metadata
"""
# For each item type: the prefix of its id, its required fields and its optional ones.
_RESPONSES_ITEMS = {
    "message": ("msg", "role content", "type id status phase"),
    "reasoning": ("rs", "type summary", "id encrypted_content content status"),
    "function_call": ("fc", "type call_id name arguments", "id status"),
    "function_call_output": ("fc", "type call_id output", "id status"),
}


def _responses(body):
    yield from _fields("body", body, "model input", _RESPONSES_OPTIONS)
    yield from _at_least(body, "max_output_tokens", 16)
    yield from _fields("reasoning", body.get("reasoning", {}), "", "effort summary")
    yield from _choice("reasoning.effort", body.get("reasoning", {}).get("effort", "none"), EFFORTS)
    for tool in body.get("tools", []):
        yield from _fields("tools", tool, "type name parameters", "description strict")
    yield from _tools(body.get("tools", []), "parameters")
    items = [{"role": "user", "content": body["input"]}] if isinstance(body["input"], str) else body["input"]
    roles = [item.get("role", "tool" if "output" in item else "assistant") for item in items]
    yield from _ends([role for role in roles if role not in ("system", "developer")])
    calls = _Calls(NAME)
    for index, (item, role) in enumerate(zip(items, roles, strict=True)):
        at, kind = f"input.{index}", item.get("type", "message")
        prefix, required, optional = _RESPONSES_ITEMS[kind]
        yield from _fields(at, item, required, optional)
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
            yield from _choice(f"{at}.role", role, ("system", "developer", "user", "assistant"))
            if role in ("system", "developer") and index:
                yield f"{at}: a system message must come first"
            yield from _responses_content(at, item["content"], role)
        elif kind == "function_call":
            yield from calls.call(at, item["call_id"], item["name"])
            yield from _arguments(at, item["arguments"])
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
    parts = _blocks(content, text_type)
    if not parts:
        yield f"{at}: content must not be empty"
    for part in parts:
        if part["type"] == text_type:
            yield from _fields(at, part, "type text", "annotations logprobs" if role == "assistant" else "")
            if role != "tool":
                yield from _text(at, part["text"])
        elif part["type"] == "input_image" and role in ("user", "tool"):
            yield from _data_url(at, part["image_url"])
        else:
            yield f"{at}: {part['type']} is not allowed in {role} content"
