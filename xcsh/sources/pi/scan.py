"""Reading a file of pi's format while parsing as little of it as will do."""

import os
import re
from collections.abc import Iterator
from typing import BinaryIO

from xcsh.fields import Record, string
from xcsh.session import edited_files, load, prompts, records
from xcsh.sources import traces

PREFIX = 4096
PROMPT_BOUND = 8 << 20
_USUAL_END_OF_A_REPLY = (
    rb'"model":"(?P<model>[\w./:@ -]*+)","usage":\{[^{}]*"totalTokens":(?P<tokens>[1-9]\d{0,12}),'
    rb'"cost":\{[^{}]*"total":(?P<cost>\d{1,9}(?:\.\d+)?(?:e-\d+)?)[,}][^\]]*+$'
)
PLAIN_CWD = rb'(?:\{"type":"title",.*\n)?\{"type":"session",[^{\n]*?"cwd":"([^"\\]*)"'


def first_prompt(file: BinaryIO) -> str | None:
    """It is "" if none is found within the bound, and None if the file has no message at all."""
    budget, has_a_message = PROMPT_BOUND, False
    while line := file.readline(budget):
        budget -= len(line)
        if line.startswith(b'{"type":"message",') and line.endswith(b"}}\n") and b'"user"' not in line:
            has_a_message = True
        elif b'message"' in line:
            for record in records.entries_in(line):
                has_a_message = has_a_message or record.get("type") == "message"
                if prompts.names_a_session(typed := prompts.typed(record)):
                    return typed
    return "" if has_a_message or not budget else None


def last_name(file: BinaryIO, within: int) -> str | None:
    """The name in the last `session_info` of the file's last `within` bytes."""
    needle, step = b'"session_info"', 1 << 17
    end = os.fstat(file.fileno()).st_size if within else 0
    floor = max(0, end - within)
    while end > floor:
        start = max(floor, end - step)
        chunk = os.pread(file.fileno(), end - start + len(needle) - 1, start)
        at = chunk.rfind(needle) if needle in chunk else -1  # forwards is much the faster way to find nothing
        while at >= 0:
            before = os.pread(file.fileno(), min(start + at, PREFIX), max(0, start + at - PREFIX))
            file.seek(start + at - len(before.rpartition(b"\n")[2]))
            for record in records.entries_in(file.readline(PROMPT_BOUND)):
                if record.get("type") == "session_info":
                    return string(record.get("name"))
            at = chunk.rfind(needle, 0, at)
        end = start
    return None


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
    if shape["tool"] and shape["tool"].decode() not in edited_files.TOOLS:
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
    if not (end := re.compile(_USUAL_END_OF_A_REPLY).match(line, max(line.rfind(b'"model":"'), 0))):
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
