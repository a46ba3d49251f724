"""`in:tools`: commands, file paths and tool output. They are most of a store, so none of it is cached."""

from collections.abc import Generator, Iterator

from xcsh.catalog.terms import Term
from xcsh.errors import XcshError
from xcsh.fields import Record, mapping, string, text_of, tool_calls
from xcsh.sources.source import Source
from xcsh.sources.summary import Said
from xcsh.text import fold


def find(source: Source, path: str, terms: list[Term]) -> Generator[None, None, tuple[Said, ...]]:
    """Returns the first text that holds each term, or nothing unless all are there."""
    wanted, found = list(terms), []
    try:
        for number, entry in enumerate(source.entries_holding(path, [term.text for term in terms])):
            if not number % 256:
                yield None
            for text in _tool_texts(entry):
                folded = fold(text)
                if (left := [term for term in wanted if not term.find(folded)]) != wanted:
                    wanted = left
                    found.append(Said(string(entry.get("id")), "tool", text))
            if not wanted:
                return tuple(found)
    except (OSError, XcshError):
        pass  # the list has already named the file
    return ()


def _tool_texts(entry: Record) -> Iterator[str]:
    message = mapping(entry.get("message"))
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
