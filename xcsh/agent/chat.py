"""OpenAI Chat Completions, which Ollama, llama.cpp, vLLM and OpenRouter speak too."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from xcsh.agent.exchange import ProviderError, Reply, Request, data_url, stream_error, to_json
from xcsh.agent.history import REASONING_FIELDS
from xcsh.fields import mapping, records, string, text_of, tool_calls

if TYPE_CHECKING:
    from xcsh.fields import Record

PATH = "/chat/completions"
_STOPS = dict.fromkeys(("stop", "end", "tool_calls", "function_call"), "stop") | {"length": "length"}


def body(request: Request) -> Record:
    model = request.model
    messages = [
        {"role": "system", "content": request.system},
        *(_message(turn, request) for turn in request.turns),
    ]
    result: Record = {"model": model.id, "stream": True, "messages": messages}
    if model.compat.get("supportsUsageInStreaming", True):
        result["stream_options"] = {"include_usage": True}
    if model.max_tokens:
        result[string(model.compat.get("maxTokensField")) or "max_completion_tokens"] = model.max_tokens
    if request.tools:
        result["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
    return result | _thinking(request)


def _message(turn: Record, request: Request) -> Record:
    if turn["role"] == "toolResult":
        return {"role": "tool", "tool_call_id": turn["id"], "content": turn["text"]}
    message: Record = {"role": turn["role"], "content": text_of(turn)}
    if any(block["type"] == "image" for block in turn["content"]):
        message["content"] = [
            {"type": "image_url", "image_url": {"url": data_url(block)}}
            if block["type"] == "image"
            else block
            for block in turn["content"]
        ]
    if calls := tool_calls(turn):
        message["tool_calls"] = [
            {
                "id": c["id"],
                "type": "function",
                "function": {"name": c["name"], "arguments": to_json(c["arguments"])},
            }
            for c in calls
        ]
    if turn["role"] == "assistant" and request.model.compat.get(
        "requiresReasoningContentOnAssistantMessages"
    ):
        message["reasoning_content"] = ""
    for block in turn["content"]:
        signature = block.get("thinkingSignature", "")
        if signature in REASONING_FIELDS:
            message[signature] = message.get(signature, "") + block["thinking"]
        elif signature.startswith("["):
            message.setdefault("reasoning_details", []).extend(json.loads(signature))
    return message


def _thinking(request: Request) -> Record:
    model, on = request.model, request.thinking != "off"
    effort, style = model.effort(request.thinking), model.compat.get("thinkingFormat")
    if not model.reasoning:
        return {}
    if style in ("qwen-chat-template", "chat-template"):
        return {"chat_template_kwargs": {"enable_thinking": on}}
    if style == "qwen":
        return {"enable_thinking": on}
    if style in ("deepseek", "zai"):
        return {"thinking": {"type": "enabled" if on else "disabled"}}
    if not effort or not model.compat.get("supportsReasoningEffort", True):
        return {}
    return {"reasoning": {"effort": effort}} if style == "openrouter" else {"reasoning_effort": effort}


def feed(reply: Reply, event: Record) -> None:
    if event.get("error"):
        raise stream_error(event)
    if usage := mapping(event.get("usage")):
        details = usage.get("prompt_tokens_details") or {
            "cached_tokens": usage.get("prompt_cache_hit_tokens")
        }
        reply.count_with_cache(usage.get("prompt_tokens"), details, usage.get("completion_tokens"))
    for choice in records(event.get("choices"))[:1]:
        delta = mapping(choice.get("delta"))
        if name := next((name for name in REASONING_FIELDS if string(delta.get(name))), None):
            reply.add(0, "thinking", delta[name])
            reply.block(0, "thinking").setdefault("thinkingSignature", name)
        for detail in records(delta.get("reasoning_details")):
            _reasoning_detail(reply.block(0, "thinking"), detail)
        reply.add(0, "text", delta.get("content") or delta.get("refusal"))
        for part in records(delta.get("tool_calls")):
            _call_part(reply, part)
        if stop := string(choice.get("finish_reason")):
            if stop not in _STOPS:
                raise ProviderError(f"The model stopped: {stop}.")
            reply.stop, reply.complete = _STOPS[stop], True


def _reasoning_detail(block: Record, part: Record) -> None:
    """OpenRouter's signed reasoning comes in pieces, and must go back whole."""
    if not isinstance(block.get("thinkingSignature"), list):
        block["thinkingSignature"] = []
    details, field = block["thinkingSignature"], string(part.get("type")).removeprefix("reasoning.")
    same = details and all(details[-1].get(key) == part.get(key) for key in ("type", "index"))
    if same and field in ("text", "summary"):
        joined = string(details[-1].get(field)) + string(part.get(field))
        details[-1] = details[-1] | {key: value for key, value in part.items() if value} | {field: joined}
    else:
        details.append(part)


def _call_part(reply: Reply, part: Record) -> None:
    calls = [block for block in reply.blocks if block["type"] == "toolCall"]
    key = part.get("index")
    if not isinstance(key, int):
        key = string(part.get("id")) or (calls[-1]["id"] if calls else "")
    function, call = mapping(part.get("function")), reply.block(key, "toolCall")
    call["id"] = call["id"] or string(part.get("id"))
    call["name"] = call["name"] or string(function.get("name"))
    reply.add(key, "toolCall", function.get("arguments"))
