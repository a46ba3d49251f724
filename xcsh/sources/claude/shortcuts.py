"""Passing over the bulk of a Claude Code file. A line of any shape but the usual one is parsed."""

import re

from xcsh.fields import Record

_BULK = (b'{"type":"api-request', b'{"type":"file-history-snapshot"', b'{"type":"queue-operation"')
_LINK = b'{"parentUuid":'
_ATTACHMENT_OR_RESULT = re.compile(
    rb"""\{"parentUuid":"(?P<parent>[\w-]++)","isSidechain":false,
    (?: "attachment":\{"type":"(?!queued_command)\w++"
      | (?:"promptId":"[\w-]++",)?"type":"user","message":\{"role":"user","content":
        \[\{"tool_use_id":"(?P<call>[\w-]++)","type":"tool_result","content":"
    )""",
    re.VERBOSE,
)
_AFTER_ATTACHMENT = b'},"type":"attachment","uuid":"'
_AFTER_SUCCESS = re.compile(
    rb'(?:(?<="),"is_error":false\}\]\}|(?<="\}\]\})),"uuid":"(?P<uuid>[\w-]++)","timestamp":"(?P<time>[\w:.-]++)"'
)
_USUAL_END = re.compile(
    rb',"cwd":"(?P<cwd>[^"\\]*+)","sessionId":"(?P<session>[\w-]++)",(?:"version":"[\w.-]*+",)?'
    rb'"gitBranch":"(?P<branch>[^"\\]*+)"(?:,"slug":"[\w-]*+")?\}\r?\n'
)
_LONG_LINE = 2048  # a shorter one is parsed about as quickly


def without_bulk(line: bytes) -> Record | None:
    """Of an attachment only its place in the chain matters."""
    if line.startswith(_BULK):
        return {} if line.endswith((b"}\n", b"}\r\n")) else None
    start = _ATTACHMENT_OR_RESULT.match(line)
    return _attachment(start) if start and not start["call"] else None


def without_output(line: bytes) -> Record | None:
    """As `without_bulk`, and a long line with one tool's success gives neither copy of the output."""
    if len(line) >= _LONG_LINE and (start := _ATTACHMENT_OR_RESULT.match(line)) and start["call"]:
        return _success(start)
    return without_bulk(line)


def titles_only(line: bytes) -> Record | None:
    return None if b'-title"' in line else {}


def _attachment(start: re.Match[bytes]) -> Record | None:
    line = start.string
    at = line.find(_AFTER_ATTACHMENT)
    if at < 0 or not line.endswith((b"}\n", b"}\r\n")):
        return None
    at += len(_AFTER_ATTACHMENT)
    uuid = line[at : line.find(b'"', at)]
    return {"uuid": uuid.decode(errors="replace"), "parentUuid": start["parent"].decode()}


def _success(start: re.Match[bytes]) -> Record | None:
    line = start.string
    next_key = line.find(b',"', start.end())  # within the output, a quote has a backslash before it
    after = _AFTER_SUCCESS.match(line, next_key)
    end = _USUAL_END.fullmatch(line, line.rfind(b',"cwd":"'))
    if not after or not end or _is_torn(line, after.end()):
        return None
    return {
        "type": "user",
        "uuid": after["uuid"].decode(),
        "parentUuid": start["parent"].decode(),
        "timestamp": after["time"].decode(),
        "message": {"content": [{"type": "tool_result", "tool_use_id": start["call"].decode()}]},
        "cwd": end["cwd"].decode(errors="replace"),
        "sessionId": end["session"].decode(),
        "gitBranch": end["branch"].decode(errors="replace"),
    }


def _is_torn(line: bytes, checked_up_to: int) -> bool:
    """A power cut leaves runs of NULs, and after a crash the next line goes on where this one stops."""
    return 0 in line or line.find(_LINK, checked_up_to) >= 0
