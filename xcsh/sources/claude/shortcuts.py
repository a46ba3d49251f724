"""Passing over the bulk of a Claude Code file. A line of any shape but the usual one is parsed."""

import re

from xcsh.fields import Record
from xcsh.session import records

_BULK = (b'{"type":"api-request', b'{"type":"file-history-snapshot"', b'{"type":"queue-operation"')
_ATTACHMENT = rb'\{"parentUuid":"([\w-]+)","isSidechain":false,"attachment":\{"type":"(?!queued_command)'
_AFTER_ATTACHMENT = b'},"type":"attachment","uuid":"'
_LONG_LINE = 4096
_BEFORE_OUTPUT = (
    rb'\{"parentUuid":"[\w-]+","isSidechain":false,(?:"promptId":"[\w-]+",)?"type":"user","message":'
    rb'\{"role":"user","content":\[\{"tool_use_id":"[\w-]+","type":"tool_result","content":"'
)
_AFTER_OUTPUT = rb'\}\]\},"uuid":"[\w-]+","timestamp":"[^"]+"'


def without_bulk(line: bytes) -> Record | None:
    """Of an attachment only its place in the chain matters."""
    if not line.endswith((b"}\n", b"}\r\n")):
        return None
    if line.startswith(_BULK):
        return {}
    if (start := re.match(_ATTACHMENT, line)) and (at := line.find(_AFTER_ATTACHMENT)) > 0:
        at += len(_AFTER_ATTACHMENT)
        uuid = line[at : line.find(b'"', at)]
        return {"uuid": uuid.decode(errors="replace"), "parentUuid": start[1].decode()}
    return None


def without_output(line: bytes) -> Record | None:
    """As `without_bulk`, and a long line with one tool result has both copies of the output cut out."""
    if len(line) < _LONG_LINE or not (before := re.match(_BEFORE_OUTPUT, line)):
        return without_bulk(line)
    after, place = re.compile(_AFTER_OUTPUT).search(line), line.rfind(b',"cwd":"')
    if not after or place < after.end() or line.find(b'},{"', 0, after.start()) >= 0:
        return None
    if line.endswith(b'"is_error":true', 0, after.start()):
        return None
    return records.parse(before[0] + b'"' + after[0] + line[place:])


def titles_only(line: bytes) -> Record | None:
    return None if b'-title"' in line else {}
