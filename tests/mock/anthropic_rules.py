"""What Anthropic Messages refuses."""

from .checks import (
    EFFORTS,
    NAME,
    Calls,
    as_blocks,
    check_at_least,
    check_choice,
    check_data_url,
    check_ends,
    check_fields,
    check_text,
    check_tools,
    digest,
)

# For each block type: where it may appear, its required fields and its optional ones.
_ANTHROPIC_BLOCKS = {
    "text": (("system", "user", "assistant", "tool_result"), "type text", "cache_control"),
    "image": (("user", "tool_result"), "type source", "cache_control"),
    "tool_use": (("assistant",), "type id name input", "cache_control"),
    "tool_result": (("user",), "type tool_use_id", "content is_error cache_control"),
    "thinking": (("assistant",), "type thinking signature", ""),
    "redacted_thinking": (("assistant",), "type data", ""),
}


def check_anthropic(body):
    optional = "stream system tools tool_choice thinking output_config metadata cache_control stop_sequences"
    optional += " provider providerOptions"  # the routing that gateways take
    yield from check_fields("body", body, "model messages max_tokens", optional)
    yield from check_at_least(body, "max_tokens", 1)
    tools, system = body.get("tools", []), as_blocks(body.get("system", []))
    for tool in tools:
        yield from check_fields(
            "tools", tool, "name input_schema", "description cache_control eager_input_streaming strict"
        )
    yield from check_tools(tools, "input_schema")
    for block in system:
        yield from _anthropic_block("system", block, "system")
    yield from _anthropic_messages(body)
    yield from _anthropic_thinking(body)
    blocks = [block for message in body["messages"] for block in as_blocks(message["content"])]
    blocks += [part for block in blocks for part in as_blocks(block.get("content", []))]
    if sum("cache_control" in part for part in [body, *tools, *system, *blocks]) > 4:
        yield "at most 4 blocks may have cache_control"


def _anthropic_messages(body):
    calls = Calls(NAME)
    yield from check_ends([message["role"] for message in body["messages"]])
    for turn, message in enumerate(body["messages"]):
        at, role, blocks = f"messages.{turn}", message["role"], as_blocks(message["content"])
        yield from check_fields(at, message, "role content")
        yield from check_choice(f"{at}.role", role, ("user", "assistant"))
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
    yield from check_fields(at, block, required, optional)
    if kind == "text":
        yield from check_text(at, block["text"])
    elif kind == "image":
        source = block["source"]
        yield from check_data_url(at, f"data:{source['media_type']};{source['type']},{source['data']}")
    elif kind == "tool_use" and not isinstance(block["input"], dict):
        yield f"{at}: input must be an object"
    elif kind == "tool_result":
        parts = as_blocks(block.get("content") or [])
        for part in parts:
            yield from _anthropic_block(at, part, kind)
        if block.get("is_error") and not parts:
            yield f"{at}: content cannot be empty if is_error is true"
        if block.get("is_error") and any(part["type"] != "text" for part in parts):
            yield f"{at}: all content must be text if is_error is true"


def _anthropic_thinking(body):
    thinking = body.get("thinking", {"type": "disabled"})
    mode = thinking["type"]
    yield from check_choice("thinking.type", mode, ("enabled", "adaptive", "disabled"))
    required = "type budget_tokens" if mode == "enabled" else "type"
    yield from check_fields(
        "thinking", thinking, required, "" if mode == "disabled" else "display block_binding"
    )
    yield from check_choice(
        "output_config.effort", body.get("output_config", {}).get("effort", "low"), EFFORTS[2:]
    )
    if mode != "enabled":
        return
    if not 1024 <= thinking["budget_tokens"] < body["max_tokens"]:
        yield "thinking.budget_tokens: must be at least 1024 and below max_tokens"
    # A tool loop is one turn: it opens with the first reply after the last user text.
    opener = None
    for message in body["messages"]:
        kinds = [block["type"] for block in as_blocks(message["content"])]
        if message["role"] == "assistant":
            opener = opener or kinds
        elif "text" in kinds or "tool_result" not in kinds:
            opener = None
    if opener and "thinking" not in opener[0]:
        yield "when thinking is enabled, an open tool loop must start with a thinking block"


def signature(body, turn, thinking):
    """Sign thinking for the message at index `turn`, bound to the model and to all that precedes it.

    A digest, not a record of what was issued, so that checking needs no server.
    """
    earlier = [[m["role"], _unmarked(m["content"])] for m in body["messages"][:turn]]
    system, tools = _unmarked(body.get("system", [])), _unmarked(body.get("tools", []))
    return digest(body["model"], system, tools, earlier, thinking)


def _unmarked(content):
    """Cache marks move with every request, and are no part of a signed prefix."""
    return [
        {k: _unmarked(v) if k == "content" else v for k, v in block.items() if k != "cache_control"}
        for block in as_blocks(content)
    ]
