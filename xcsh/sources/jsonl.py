"""Reading another agent's JSONL file, most of whose bytes are of no interest."""

import os
import re
from collections.abc import Callable, Container, Iterable, Iterator

from xcsh import files
from xcsh.errors import NotASessionError, XcshError
from xcsh.fields import Record
from xcsh.session import records
from xcsh.sources.source import Source

GLANCE = 1 << 20
_BLOCK = 1 << 16  # stays in the processor's cache while it is gone over several times

# Gives what stands in for a line that is plainly bulk: nothing (`{}`) or the few fields that matter.
# For any other line it gives None, and the line is parsed.
Shortcut = Callable[[bytes], Record | None]


class JsonlSource(Source):
    """A source whose sessions each have all their words in one file."""

    def entries_holding(self, path: str, words: list[str]) -> Iterator[Record]:
        return self.entries(path) if may_hold([path], words) else iter(())


def read(
    path: str, shortcut: Shortcut | None = None, on_damage: Callable[[int], None] | None = None
) -> Iterator[Record]:
    """Every record of a file. `on_damage` is given the number of each line that is lost."""
    with records.opened(path) as file:
        _require_utf8(file.read(4), path)
        file.seek(0)
        yield from parsed(records.lines(file, path), shortcut, on_damage)


def glance(path: str, shortcut: Shortcut | None = None, within: int = GLANCE) -> Iterator[Record]:
    """The records that end within a file's first bytes. It reads no further than it is asked to."""
    with records.opened(path, 1 << 14) as file:
        _require_utf8(file.read(4), path)
        file.seek(0)
        while line := file.readline(within):
            within -= len(line)
            yield from parsed([line], shortcut)


def tail(path: str, within: int, shortcut: Shortcut | None = None) -> Iterator[Record]:
    """The records that start within a file's last bytes."""
    if within:
        with records.opened(path) as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - within))
            yield from parsed(records.lines(file, path), shortcut)  # the end of a cut line does not parse


def first_record(path: str) -> Record:
    """Empty if there is none, or if the file cannot be read."""
    try:
        return next(glance(path), {})
    except (OSError, ValueError, XcshError):
        return {}


def plainly_outside(path: str, plain_cwd: bytes, folders: Container[str], within: int = 1024) -> bool:
    """Rules out most of a store without parsing.

    `plain_cwd` matches the usual start of a file, up to the folder. One of any other shape has to be parsed.
    """
    try:
        match = re.match(plain_cwd, files.read_start(path, within))
    except OSError:
        return True
    return match is not None and match[1].decode(errors="replace") not in folders


def parsed(
    lines: Iterable[bytes], shortcut: Shortcut | None = None, on_damage: Callable[[int], None] | None = None
) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        record = shortcut(line) if shortcut else None
        if record is None:
            record = records.parse(line)
            if record and records.too_deep(line, record):
                record = None
        if record:
            yield record
        elif record is None and on_damage and line.strip(b"\xef\xbb\xbf \t\r\n"):
            on_damage(number)


def _require_utf8(start: bytes, path: str) -> None:
    if why := records.other_encoding(start):
        raise NotASessionError(f"{path} is not a session: {why}.")


def may_hold(paths: list[str], words: list[str]) -> bool:
    """False only if one of these folded words is in no text of any of the files."""
    from xcsh.sources import traces  # only a search of tool output needs it

    return traces.may_hold_all(_blocks(paths), words)


def _blocks(paths: list[str]) -> Iterator[bytes]:
    """Many whole lines at a time, so that no word is cut."""
    for path in paths:
        with records.opened(path, 1 << 13) as file:
            while block := file.read(_BLOCK):
                yield block + file.readline(records.LINE_LIMIT)
