"""`in:tools`: commands, file paths and tool output. They are most of a store, so none of it is cached."""

from __future__ import annotations

import re

from xcsh import files
from xcsh.catalog.matching import span
from xcsh.errors import XcshError
from xcsh.fields import mapping, string, text_of, tool_calls
from xcsh.session import records
from xcsh.text import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Iterator

    from xcsh.fields import Record


def search_tools(path: str, terms: list[str]) -> Generator[None, None, dict[str, str]]:
    """Returns the text around each term, or nothing unless all are there."""
    wanted = {term: _trace(term) for term in terms}
    said = {}
    try:
        with open(path, "rb", 1 << 18, opener=files.open_regular) as file:
            for number, line in enumerate(records.lines(file, path)):
                if not number % 256:
                    yield None
                if line.isascii() and not any(map(line.lower().__contains__, wanted.values())):
                    continue
                for text in (text for record in records.entries_in(line) for text in _tool_text(record)):
                    for term in list(wanted):
                        flat = " ".join(text.split()) if " " in term else text
                        if term in fold(flat) and (found := span(flat, term)):
                            said[term] = flat[max(0, found[0] - 400) : found[1] + 800]
                            del wanted[term]
                if not wanted:
                    return said
    except (OSError, XcshError):
        pass  # the list has already named the file
    return {}


def _trace(term: str) -> bytes:
    """What an ASCII line of JSON has if its text has the term: an escape, or a run that needs none."""
    return max(re.split(r"""[\s"'\\/<>&]""", term), key=len).encode() if term.isascii() else b"\\u"


def _tool_text(record: Record) -> Iterator[str]:
    message = mapping(record.get("message"))
    if message.get("role") == "toolResult":
        yield text_of(message)
    elif message.get("role") in ("bashExecution", "pythonExecution"):
        yield from (string(message.get(key)) for key in ("command", "code", "output"))
    pending: list[object] = [call.get("arguments") for call in tool_calls(message)]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            pending += value.values() if isinstance(value, dict) else value
