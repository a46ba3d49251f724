"""`in:tools`: commands, file paths and tool output. They are most of a store, so none of it is cached."""

from collections.abc import Iterator

from xcsh.catalog import workers
from xcsh.catalog.stores import Stores
from xcsh.catalog.terms import Term
from xcsh.errors import XcshError
from xcsh.fields import Record, mapping, string, text_of, tool_calls
from xcsh.sources.source import Source
from xcsh.sources.summary import Row, Said
from xcsh.text import fold


def find(stores: Stores, rows: list[Row], terms: list[Term]) -> Iterator[tuple[Said, ...] | None]:
    """For each session in turn, the texts that make it a hit, if any. None comes between slow steps."""
    for texts in workers.in_order(rows, lambda row: _first_texts(stores.source_of(row), row.path, terms)):
        yield None if texts is None else tuple(Said(entry, "tool", text) for entry, text in texts)


def _first_texts(source: Source, path: str, terms: list[Term]) -> Iterator[list[tuple[str, str]] | None]:
    """Ends with the entry's id and the text where each term first occurs; or none, unless all occur."""
    wanted, found = list(terms), []
    try:
        for number, entry in enumerate(source.entries_holding(path, [term.text for term in terms])):
            if not number % 256:
                yield None
            for text in _tool_texts(entry):
                folded = fold(text)
                if (left := [term for term in wanted if not term.find(folded)]) != wanted:
                    wanted = left
                    found.append((string(entry.get("id")), text))
            if not wanted:
                break
    except (OSError, XcshError):
        pass  # the list has already named the file
    yield [] if wanted else found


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
