"""Going through a whole file of pi's format, with as little of it parsed as will do."""

import re
from collections.abc import Iterator

from xcsh.fields import Record
from xcsh.session import edited_files, load, records
from xcsh.sources import traces

_USUAL_END_OF_A_REPLY = re.compile(
    rb'"model":"(?P<model>[\w./:@ -]*+)","usage":\{[^{}]*"totalTokens":(?P<tokens>[1-9]\d{0,12}),'
    rb'"cost":\{[^{}]*"total":(?P<cost>\d{1,9}(?:\.\d+)?(?:e-\d+)?)[,}][^\]]*+$'
)
_EDITING_TOOLS = {tool.encode() for tool in edited_files.TOOLS}


def skim(lines: Iterator[bytes], version: int) -> Iterator[Record]:
    """The entries, with next to nothing of a tool result, and a reply's content, model and totals."""
    reader = load.EntryReader(version)
    held = None  # a line of the usual shape waits for the next message, since the last must be whole
    for line in lines:
        if version > 1 and (shape := records.peek(line)):
            if held:
                yield _in_brief(held)
            held = shape
            reader.position += 1
            continue
        for entry in reader.entries_in(line):
            if held and entry.get("type") == "message":
                yield _in_brief(held)
                held = None
            elif held and entry.get("type") == "model_change":  # which must not overtake a reply
                yield records.parse(held.string) or _in_brief(held)
                held = None
            yield entry
    if held:
        yield records.parse(held.string) or _in_brief(held)


def _in_brief(shape: re.Match[bytes]) -> Record:
    entry: Record = {"type": "message", "id": shape["id"].decode()}
    if shape["tool"] and shape["tool"] not in _EDITING_TOOLS:
        return entry
    if message := _success(shape) if shape["tool"] else _reply(shape):
        entry["message"] = message
        return entry
    return records.parse(shape.string) or entry


def _success(shape: re.Match[bytes]) -> Record | None:
    if shape.string.find(b'"isError":false,"timestamp":', -50) < 0:
        return None
    return {"role": "toolResult", "toolCallId": shape["call"].decode()}


def _reply(shape: re.Match[bytes]) -> Record | None:
    line = shape.string
    if not (end := _USUAL_END_OF_A_REPLY.match(line, max(line.rfind(b'"model":"'), 0))):
        return None
    used = {"totalTokens": int(end["tokens"]), "cost": {"total": float(end["cost"])}}
    content = records.content_after(shape)
    return {"role": "assistant", "model": end["model"].decode(), "content": content, "usage": used}


def entries_holding(lines: Iterator[bytes], version: int, words: list[str]) -> Iterator[Record]:
    reader = load.EntryReader(version)
    may_hold = traces.line_test(words)
    for line in lines:
        if version > 1 and not may_hold(line):
            reader.position += 1
        else:
            yield from reader.entries_in(line)
