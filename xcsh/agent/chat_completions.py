"""OpenAI Chat Completions, which Ollama, llama.cpp, vLLM and OpenRouter speak too."""

import hashlib
import json
import re
from collections.abc import Iterator

from xcsh.agent.exchange import CACHE_MARK, ProviderError, Reply, Request, stream_error, to_json
from xcsh.agent.history import REASONING_FIELDS
from xcsh.fields import Record, data_url, mapping, records, string, text_block, text_of, tool_calls
from xcsh.session.records import parse

PATH = "/chat/completions"
_STOPS = dict.fromkeys(("stop", "end", "tool_calls", "function_call"), "stop") | {"length": "length"}


def body(request: Request) -> Record:
    model = request.model
    messages = [{"role": "system", "content": request.system}, *_messages(request)]
    if model.compat.get("cacheControlFormat") == "anthropic":
        _mark_for_cache(messages[0])
        _mark_for_cache(messages[-1])
    result: Record = {"model": model.id, "stream": True, "messages": messages}
    if model.compat.get("supportsUsageInStreaming", True):
        result["stream_options"] = {"include_usage": True}
    if model.compat.get("supportsStore"):
        result["store"] = False
    if model.max_tokens:
        result[string(model.compat.get("maxTokensField")) or "max_completion_tokens"] = model.max_tokens
    if request.tools:
        result["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
    return result | _thinking(request)


def _mark_for_cache(message: Record) -> None:
    """The mark goes on a text part. The parts are copied, since the turns may be sent again."""
    content = message["content"]
    parts = [text_block(content)] if isinstance(content, str) else [dict(part) for part in content]
    if texts := [part for part in parts if part["type"] == "text"]:
        texts[-1].update(CACHE_MARK)
    message["content"] = parts


def _messages(request: Request) -> Iterator[Record]:
    compat = request.model.compat
    tool_names: dict[str, str] = {}
    after_result = False
    for turn in request.turns:
        tool_names |= {call["id"]: call["name"] for call in tool_calls(turn)}
        if after_result and turn["role"] == "user" and compat.get("requiresAssistantAfterToolResult"):
            yield _message({"role": "assistant", "content": [text_block("I have read the results.")]}, compat)
        after_result = turn["role"] == "toolResult"
        if after_result:
            name = {"name": tool_names[turn["id"]]} if compat.get("requiresToolResultName") else {}
            yield {
                "role": "tool",
                "tool_call_id": _call_id(turn["id"], compat),
                "content": turn["text"],
                **name,
            }
        else:
            yield _message(turn, compat)


def _call_id(call_id: str, compat: Record) -> str:
    """Mistral takes only ids of nine letters and digits."""
    if compat.get("requiresMistralToolIds") and not re.fullmatch("[A-Za-z0-9]{9}", call_id):
        return hashlib.sha256(call_id.encode()).hexdigest()[:9]
    return call_id


def _message(turn: Record, compat: Record) -> Record:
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
                "id": _call_id(call["id"], compat),
                "type": "function",
                "function": {"name": call["name"], "arguments": to_json(call["arguments"])},
            }
            for call in calls
        ]
    if turn["role"] == "assistant" and compat.get("requiresReasoningContentOnAssistantMessages"):
        message["reasoning_content"] = ""
    for block in turn["content"]:
        signature = block.get("thinkingSignature", "")
        if signature and compat.get("requiresThinkingAsText"):
            message["content"] = f"{block['thinking']}\n\n{message['content']}".strip()
        elif signature in REASONING_FIELDS:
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
    if not model.compat.get("supportsReasoningEffort", True):
        effort = ""
    graded = {"reasoning_effort": effort} if effort and on else {}
    if style in ("deepseek", "zai"):
        return {"thinking": {"type": "enabled" if on else "disabled"}, **graded}
    if style == "together":
        return {"reasoning": {"enabled": on}, **graded}
    if not effort:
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
    index = part["index"] if isinstance(part.get("index"), int) else None
    call_id, function = string(part.get("id")), mapping(part.get("function"))
    calls = reply.calls_by_index.setdefault(index, [])
    ids = [call["id"] for call in calls]
    if call_id and call_id in ids:
        number = ids.index(call_id)
    elif calls and not (index is None and call_id) and not _is_another_call(calls[-1], call_id, function):
        number = len(calls) - 1
    else:
        number = len(calls)
        calls.append(reply.block((index, number), "toolCall"))
    call = calls[number]
    call["id"] = call["id"] or call_id
    call["name"] = call["name"] or string(function.get("name"))
    reply.add((index, number), "toolCall", function.get("arguments"))


def _is_another_call(last: Record, call_id: str, function: Record) -> bool:
    """Some servers give every call one index; others change the id, or repeat the name, within a call."""
    name = string(function.get("name"))
    if not name or not last["name"]:
        return False
    if name != last["name"]:
        return True
    starts_anew = call_id or string(function.get("arguments")).lstrip().startswith("{")
    if not starts_anew or not last["arguments"].rstrip().endswith("}"):
        return False
    return parse(last["arguments"].encode(errors="replace")) is not None
