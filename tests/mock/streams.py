"""A reply as each API's stream of `(event name, data)` pairs, and each API's error body."""

import json
import secrets

from . import gemini
from .anthropic_rules import signature
from .openai_rules import encrypted_content
from .rules import ANTHROPIC, CHAT, GEMINI, RESPONSES

# Markers among the events: the points at which the server may hold, fail or cut a stream.
AFTER_TEXT, BEFORE_END = object(), object()

# The same turn in every protocol. INPUT leaves out the cached tokens.
INPUT, CACHED, OUTPUT = 100, 20, 10

_ANTHROPIC_ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


def error_body(api, status, message):
    if api == ANTHROPIC:
        error = {"type": _ANTHROPIC_ERRORS.get(status, "api_error"), "message": message}
        return {"type": "error", "error": error, "request_id": _new_id("req")}
    kind = "server_error" if status >= 500 else "invalid_request_error"
    code = {401: "invalid_api_key", 429: "rate_limit_exceeded"}.get(status)
    if "encrypted content" in message:
        code = "invalid_encrypted_content"
    elif "quota" in message:
        code = "insufficient_quota"
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}


def error_event(api, message):
    if api == RESPONSES:
        return _event("error", code="server_error", message=message, param=None)
    return (
        ("error", error_body(api, 529, message))
        if api == ANTHROPIC
        else (None, error_body(api, 500, message))
    )


def events(api, body, reply):
    return {ANTHROPIC: _anthropic, CHAT: _chat, RESPONSES: _responses, GEMINI: gemini.events}[api](
        body, reply
    )


def _new_id(prefix):
    return f"{prefix}_{secrets.token_hex(12)}"


def _event(name, **fields):
    return name, {"type": name, **fields}


def _fragments(text):
    size = len(text) // 3 or 1
    return [text[start : start + size] for start in range(0, len(text), size)]


def _calls(reply):
    """Names and argument strings. The output cap cuts the last call in the middle of its JSON."""
    for number, (name, arguments) in enumerate(reply.calls, 1):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        yield name, text[: len(text) // 2] if reply.stop == "length" and number == len(reply.calls) else text


def _anthropic(body, reply):
    index = -1

    def block(start, deltas):
        nonlocal index
        index += 1
        yield _event("content_block_start", index=index, content_block=start)
        for delta in deltas:
            yield _event("content_block_delta", index=index, delta=delta)
        yield _event("content_block_stop", index=index)

    usage = {"input_tokens": INPUT, "cache_read_input_tokens": CACHED, "cache_creation_input_tokens": 0}
    message = {"id": _new_id("msg"), "type": "message", "role": "assistant", "model": body["model"]}
    message |= {"content": [], "stop_reason": None, "usage": {**usage, "output_tokens": 1}}
    yield _event("message_start", message=message)
    yield _event("ping")
    if reply.thinking:
        deltas = [{"type": "thinking_delta", "thinking": part} for part in _fragments(reply.thinking)]
        signed = signature(body, len(body["messages"]), reply.thinking)
        deltas.append({"type": "signature_delta", "signature": signed})
        yield from block({"type": "thinking", "thinking": "", "signature": ""}, deltas)
    deltas = [{"type": "text_delta", "text": part} for part in _fragments(reply.text)]
    text = list(block({"type": "text", "text": ""}, deltas)) if deltas else []
    yield from [*text[:-1], AFTER_TEXT, *text[-1:]]
    for name, arguments in _calls(reply):
        parts = [""] if arguments == "{}" else ["", *_fragments(arguments)]
        deltas = [{"type": "input_json_delta", "partial_json": part} for part in parts]
        yield from block({"type": "tool_use", "id": _new_id("toolu"), "name": name, "input": {}}, deltas)
    yield BEFORE_END
    stop = {None: "tool_use" if reply.calls else "end_turn", "length": "max_tokens"}.get(
        reply.stop, reply.stop
    )
    usage = {"input_tokens": None, "output_tokens": OUTPUT}
    yield _event("message_delta", delta={"stop_reason": stop, "stop_sequence": None}, usage=usage)
    yield _event("message_stop")


def _chat(body, reply):
    head = {
        "id": _new_id("chatcmpl"),
        "object": "chat.completion.chunk",
        "created": 1,
        "model": body["model"],
    }

    def chunk(finish=None, **delta):
        return None, {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    yield chunk(role="assistant", content=None)
    for part in _fragments(reply.thinking):
        yield chunk(reasoning_content=part)
    for part in _fragments(reply.text):
        yield chunk(content=part)
    yield AFTER_TEXT
    for index, (name, arguments) in enumerate(_calls(reply)):
        call = {"index": index, "id": _new_id("call"), "type": "function"}
        yield chunk(tool_calls=[{**call, "function": {"name": name, "arguments": ""}}])
        for part in _fragments(arguments):
            yield chunk(tool_calls=[{"index": index, "function": {"arguments": part}}])
    yield BEFORE_END
    yield chunk(reply.stop or ("tool_calls" if reply.calls else "stop"))
    if body.get("stream_options", {}).get("include_usage"):
        usage = {"prompt_tokens": INPUT + CACHED, "prompt_tokens_details": {"cached_tokens": CACHED}}
        usage |= {"completion_tokens": OUTPUT, "total_tokens": INPUT + CACHED + OUTPUT}
        yield None, {**head, "choices": [], "usage": usage}
    yield None, "[DONE]"


def _responses(body, reply):
    output = []
    response = {"id": _new_id("resp"), "object": "response", "created_at": 1, "model": body["model"]}
    response |= {"status": "in_progress", "output": [], "error": None, "incomplete_details": None}
    response |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": body.get("tools", [])}
    reasoning_id = _new_id("rs")

    def start(prefix, **item):
        # The suffix lets the rules notice an item that comes back without its reasoning.
        suffix = f"_{reasoning_id}" if reply.thinking else ""
        output.append({"id": reasoning_id if prefix == "rs" else _new_id(prefix) + suffix, **item})
        return _event("response.output_item.added", output_index=len(output) - 1, item=output[-1])

    def within(name, **fields):
        return _event(f"response.{name}", item_id=output[-1]["id"], output_index=len(output) - 1, **fields)

    def finish(**fields):
        output[-1] = {**output[-1], **fields}
        return _event("response.output_item.done", output_index=len(output) - 1, item=output[-1])

    yield _event("response.created", response=response)
    yield _event("response.in_progress", response=response)
    if reply.thinking:
        summary = {"type": "summary_text", "text": reply.thinking}
        yield start("rs", type="reasoning", summary=[])
        yield within("reasoning_summary_part.added", summary_index=0, part={**summary, "text": ""})
        for part in _fragments(reply.thinking):
            yield within("reasoning_summary_text.delta", summary_index=0, delta=part)
        yield within("reasoning_summary_text.done", summary_index=0, text=reply.thinking)
        yield within("reasoning_summary_part.done", summary_index=0, part=summary)
        if "reasoning.encrypted_content" in body.get("include", []):
            yield finish(summary=[summary], encrypted_content=encrypted_content(body["model"], reasoning_id))
        else:
            yield finish(summary=[summary])
    if reply.text:
        text = {"type": "output_text", "text": reply.text, "annotations": []}
        yield start("msg", type="message", role="assistant", status="in_progress", content=[])
        yield within("content_part.added", content_index=0, part={**text, "text": ""})
        for part in _fragments(reply.text):
            yield within("output_text.delta", content_index=0, delta=part, logprobs=[])
    yield AFTER_TEXT
    if reply.text:
        yield within("output_text.done", content_index=0, text=reply.text, logprobs=[])
        yield within("content_part.done", content_index=0, part=text)
        yield finish(status="completed", content=[text])
    for name, arguments in _calls(reply):
        call = {"call_id": _new_id("call"), "name": name, "arguments": ""}
        yield start("fc", type="function_call", status="in_progress", **call)
        for part in _fragments(arguments):
            yield within("function_call_arguments.delta", delta=part)
        yield within("function_call_arguments.done", arguments=arguments)
        yield finish(status="incomplete" if reply.stop else "completed", arguments=arguments)
    yield BEFORE_END
    usage = {"input_tokens": INPUT + CACHED, "output_tokens": OUTPUT, "total_tokens": INPUT + CACHED + OUTPUT}
    usage["input_tokens_details"] = {"cached_tokens": CACHED, "cache_write_tokens": 0}
    usage["output_tokens_details"] = {"reasoning_tokens": 0}
    end = {
        **response,
        "status": "incomplete" if reply.stop else "completed",
        "output": output,
        "usage": usage,
    }
    if reply.stop:
        end["incomplete_details"] = {"reason": "max_output_tokens" if reply.stop == "length" else reply.stop}
    yield _event(f"response.{end['status']}", response=end)
