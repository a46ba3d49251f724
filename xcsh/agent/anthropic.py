"""Anthropic Messages."""

from xcsh.agent.exchange import CACHE_MARK, ProviderError, Reply, Request, stream_error, to_json
from xcsh.fields import Record, mapping, string, text_block

PATH = "/v1/messages"
_BUDGETS = {"minimal": 1024, "low": 2048, "medium": 8192}
_STOPS = dict.fromkeys(("end_turn", "stop_sequence", "pause_turn", "tool_use"), "stop") | {
    "max_tokens": "length"
}


def body(request: Request) -> Record:
    messages: list[Record] = []
    for turn in request.turns:
        if turn["role"] == "toolResult":
            result = {"tool_use_id": turn["id"], "content": turn["text"], "is_error": turn["isError"]}
            role, content = "user", [{"type": "tool_result", **result}]
        else:
            role, content = turn["role"], [_block(block) for block in turn["content"]]
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += content
        else:
            messages.append({"role": role, "content": content})
    messages[-1]["content"][-1] |= CACHE_MARK
    cap = request.model.max_tokens or 32_000
    result = {"model": request.model.id, "stream": True, "max_tokens": cap, "messages": messages}
    result["system"] = [{"type": "text", "text": request.system, **CACHE_MARK}]
    if request.tools:
        result["tools"] = [
            {"name": tool["name"], "description": tool["description"], "input_schema": tool["parameters"]}
            for tool in request.tools
        ]
    return result | _thinking(request, cap)


def _block(block: Record) -> Record:
    if block["type"] == "toolCall":
        return {"type": "tool_use", "id": block["id"], "name": block["name"], "input": block["arguments"]}
    if block["type"] == "image":
        return {
            "type": "image",
            "source": {"type": "base64", "media_type": block["mimeType"], "data": block["data"]},
        }
    if block["type"] == "text":
        return text_block(block["text"])
    if block.get("redacted"):
        return {"type": "redacted_thinking", "data": block["thinkingSignature"]}
    return {"type": "thinking", "thinking": block["thinking"], "signature": block["thinkingSignature"]}


def _thinking(request: Request, cap: int) -> Record:
    """For `off` nothing is sent, since the newest models refuse to be told not to think."""
    if request.thinking == "off":
        return {}
    if request.model.compat.get("forceAdaptiveThinking"):
        effort = request.model.effort(request.thinking).replace("minimal", "low")
        return {
            "thinking": {"type": "adaptive", "display": "summarized"},
            "output_config": {"effort": effort},
        }
    budget = min(_BUDGETS.get(request.thinking, 16384), cap - 1024)
    since_prompt = request.turns[max(i for i, turn in enumerate(request.turns) if turn["role"] == "user") :]
    replies = [turn for turn in since_prompt if turn["role"] == "assistant"]
    # With a budget, a tool loop must have begun with thinking.
    if budget < 1024 or (replies and replies[0]["content"][0]["type"] != "thinking"):
        return {}
    return {"thinking": {"type": "enabled", "budget_tokens": budget}}


def feed(reply: Reply, event: Record) -> None:
    kind, index = event.get("type"), str(event.get("index"))
    delta = mapping(event.get("delta") or event.get("content_block"))
    if kind == "error" or event.get("error"):
        raise stream_error(event)
    if delta.get("type") == "tool_use":
        reply.block(index, "toolCall").update(id=string(delta.get("id")), name=string(delta.get("name")))
        if delta.get("input"):
            reply.add(index, "toolCall", to_json(delta["input"]))
    elif delta.get("type") == "redacted_thinking":
        reply.block(index, "thinking").update(redacted=True, thinkingSignature=string(delta.get("data")))
    elif signature := string(delta.get("signature")):
        block = reply.block(index, "thinking")
        block["thinkingSignature"] = block.get("thinkingSignature", "") + signature
    reply.add(index, "text", delta.get("text"))
    reply.add(index, "thinking", delta.get("thinking"))
    reply.add(index, "toolCall", delta.get("partial_json"))
    usage = mapping(event.get("usage") or mapping(event.get("message")).get("usage"))
    reply.count(
        input=usage.get("input_tokens"),
        output=usage.get("output_tokens"),
        cacheRead=usage.get("cache_read_input_tokens"),
        cacheWrite=usage.get("cache_creation_input_tokens"),
    )
    if stop := string(delta.get("stop_reason")):
        if stop not in _STOPS:
            why = string(mapping(delta.get("stop_details")).get("explanation"))
            raise ProviderError(f"The model stopped: {stop}. {why}".strip())
        reply.stop = _STOPS[stop]
    if kind == "message_stop":
        reply.complete = bool(reply.stop)
