"""OpenAI Responses. Nothing is stored at OpenAI: every request carries the whole history."""

from collections.abc import Iterator

from xcsh.agent.exchange import ProviderError, Reply, Request, stream_error, to_json
from xcsh.fields import Record, data_url, mapping, string
from xcsh.session.records import parse

PATH = "/responses"
_PHASES = ("commentary", "final_answer")
_DELTAS = {
    "response.output_text.delta": "text",
    "response.refusal.delta": "text",
    "response.reasoning_text.delta": "thinking",
    "response.reasoning_summary_text.delta": "thinking",
    "response.function_call_arguments.delta": "toolCall",
}


def body(request: Request) -> Record:
    model = request.model
    result: Record = {"model": model.id, "stream": True, "store": False, "instructions": request.system}
    result["input"] = [item for turn in request.turns for item in _items(turn)]
    if model.max_tokens:
        result["max_output_tokens"] = max(model.max_tokens, 16)
    if request.tools:
        result["tools"] = [{"type": "function", **tool, "strict": False} for tool in request.tools]
    if model.reasoning:
        result["include"] = ["reasoning.encrypted_content"]
        if effort := model.effort(request.thinking):
            result["reasoning"] = {"effort": effort, "summary": "auto"}
    return result


def _items(turn: Record) -> Iterator[Record]:
    if turn["role"] == "toolResult":
        yield {"type": "function_call_output", "call_id": turn["id"], "output": turn["text"]}
    elif turn["role"] == "user":
        yield {"role": "user", "content": [_input(block) for block in turn["content"]]}
    else:
        for block in turn["content"]:
            if block["type"] == "text":
                phase = _stored(block, "textSignature").get("phase")
                yield {"role": "assistant", "content": block["text"]} | (
                    {"phase": phase} if phase in _PHASES else {}
                )
            elif block["type"] == "toolCall":
                call = {
                    "call_id": block["id"],
                    "name": block["name"],
                    "arguments": to_json(block["arguments"]),
                }
                yield {"type": "function_call", **call}
            elif item := _stored(block, "thinkingSignature"):
                yield item


def _stored(block: Record, field: str) -> Record:
    """What must go back with a block is kept as JSON in its signature, as pi does."""
    return parse(block.get(field, "").encode(errors="replace")) or {}


def _input(block: Record) -> Record:
    if block["type"] == "image":
        return {"type": "input_image", "image_url": data_url(block), "detail": "auto"}
    return {"type": "input_text", "text": block["text"]}


def feed(reply: Reply, event: Record) -> None:
    kind, index = string(event.get("type")), str(event.get("output_index"))
    item, response = mapping(event.get("item")), mapping(event.get("response"))
    if kind in _DELTAS:
        reply.add(index, _DELTAS[kind], event.get("delta"))
    elif kind == "response.reasoning_summary_part.added" and event.get("summary_index"):
        reply.add(index, "thinking", "\n\n")
    elif item.get("phase") in _PHASES and kind.endswith(".done"):
        reply.block(index, "text")["textSignature"] = {"v": 1, "id": item.get("id"), "phase": item["phase"]}
    elif item.get("type") == "function_call":
        call = reply.block(index, "toolCall")
        call.update(id=string(item.get("call_id")), name=string(item.get("name")))
        if kind.endswith(".done"):
            call["arguments"] = string(item.get("arguments")) or call["arguments"]
    elif item.get("encrypted_content") and kind.endswith(".done"):
        signature = {key: value for key, value in item.items() if value is not None}
        reply.block(index, "thinking")["thinkingSignature"] = signature
    elif kind in ("error", "response.failed") or event.get("error"):
        raise stream_error(response or event)
    elif kind in ("response.completed", "response.incomplete"):
        usage = mapping(response.get("usage"))
        reply.count_with_cache(
            usage.get("input_tokens"), usage.get("input_tokens_details"), usage.get("output_tokens")
        )
        reason = mapping(response.get("incomplete_details")).get("reason")
        if reason not in (None, "max_output_tokens"):
            raise ProviderError(f"The model stopped: {reason}.")
        reply.stop, reply.complete = "length" if kind == "response.incomplete" else "stop", True
