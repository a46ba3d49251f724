"""What the two ends of a file of pi's format say about it."""

import os
from typing import BinaryIO

from xcsh.fields import string
from xcsh.session import prompts, records

PREFIX = 4096
PROMPT_BOUND = 8 << 20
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
