"""Passing over the bulk of a Claude Code file. A line of any shape but the usual one is parsed."""

import re

from xcsh.fields import Record
from xcsh.session import records

_BULK = (b'{"type":"api-request', b'{"type":"file-history-snapshot"', b'{"type":"queue-operation"')
_LINE_ENDS = (b"}\n", b"}\r\n")
_LINK = b'{"parentUuid":'
_ATTACHMENT_OR_RESULT = re.compile(
    rb"""\{"parentUuid":"(?P<parent>[\w-]++)","isSidechain":false,
    (?: "attachment":\{"type":"(?!queued_command)\w++"
      | (?:"promptId":"[\w-]++",)?"type":"user","message":\{"role":"user","content":
        \[(?P<result>\{)"tool_use_id":"(?P<call>[\w-]++)","type":"tool_result","content":"
    )""",
    re.VERBOSE,
)
_AFTER_ATTACHMENT = b'},"type":"attachment","uuid":"'
# These two are compiled at their first use, which a completion is spared.
_AFTER_SUCCESS = (
    rb'(?:(?<="),"is_error":false\}\]\}|(?<="\}\]\}))'  # some tools leave `is_error` out
    rb',"uuid":"(?P<uuid>[\w-]++)","timestamp":"(?P<time>[\w:.-]++)"'
)
_USUAL_END = (
    rb',"cwd":"(?P<cwd>[^"\\]*+)","sessionId":"(?P<session>[\w-]++)",(?:"version":"[\w.-]*+",)?'
    rb'"gitBranch":"(?P<branch>[^"\\]*+)"(?:,"slug":"[\w-]*+")?\}\r?\n'
)
_LONG_LINE = 2048  # a shorter one is parsed about as quickly


def without_bulk(line: bytes) -> Record | None:
    """Of an attachment only its place in the chain matters, and of a tool's output one copy."""
    return _stand_in(line, keeps_output=True)


def without_output(line: bytes) -> Record | None:
    """As `without_bulk`, but a long line with one tool's success gives neither copy of the output."""
    return _stand_in(line, keeps_output=False)


def titles_only(line: bytes) -> Record | None:
    return None if b'-title"' in line else {}


def _stand_in(line: bytes, *, keeps_output: bool) -> Record | None:
    if line.startswith(_BULK):
        return {} if line.endswith(_LINE_ENDS) else None
    if not (start := _ATTACHMENT_OR_RESULT.match(line)):
        return None
    if not start["call"]:
        return _attachment(start)
    return _success(start, keeps_output) if len(line) >= _LONG_LINE else None


def _attachment(start: re.Match[bytes]) -> Record | None:
    line = start.string
    at = line.find(_AFTER_ATTACHMENT)
    if at < 0 or not line.endswith(_LINE_ENDS):
        return None
    at += len(_AFTER_ATTACHMENT)
    uuid = line[at : line.find(b'"', at)]
    return {"uuid": uuid.decode(errors="replace"), "parentUuid": start["parent"].decode()}


def _success(start: re.Match[bytes], keeps_output: bool) -> Record | None:
    line = start.string
    next_key = line.find(b',"', start.end())  # within the output, a quote has a backslash before it
    after = re.compile(_AFTER_SUCCESS).match(line, next_key)
    end = re.compile(_USUAL_END).fullmatch(line, line.rfind(b',"cwd":"'))
    if not after or not end or _is_torn(line, after.end()):
        return None
    result: Record | None = {"type": "tool_result", "tool_use_id": start["call"].decode()}
    if keeps_output:
        result = records.parse(line[start.start("result") : next_key].removesuffix(b"}]}") + b"}")
        if result is None:
            return None
    return {
        "type": "user",
        "uuid": after["uuid"].decode(),
        "parentUuid": start["parent"].decode(),
        "timestamp": after["time"].decode(),
        "message": {"content": [result]},
        "cwd": end["cwd"].decode(errors="replace"),
        "sessionId": end["session"].decode(),
        "gitBranch": end["branch"].decode(errors="replace"),
    }


def _is_torn(line: bytes, checked_up_to: int) -> bool:
    """A power cut leaves runs of NULs, and after a crash the next line goes on where this one stops."""
    return 0 in line or line.find(_LINK, checked_up_to) >= 0
