"""Making a session of a file that has lost its header, and telling such a file from another program's."""

import json
import os
from collections import Counter
from enum import Enum, auto
from typing import NamedTuple

from xcsh import files
from xcsh.errors import NotASessionError
from xcsh.fields import Record, mapping, string
from xcsh.session import records, rewrite
from xcsh.session.load import recoverable
from xcsh.session.tree import Session


class Recovered(NamedTuple):
    backup: str = ""  # where the old bytes went, if there were any
    lost_lines: int = 0


class _Line(Enum):
    HEADER = auto()
    ENTRY = auto()
    FOREIGN = auto()
    UNREADABLE = auto()


def can_recover(path: str) -> bool:
    """Whether a file without a header is a damaged session, and not a sound file of another kind."""
    return _is_damaged_session(path, _read(path))


def recover(path: str, cwd: str) -> Recovered:
    """Make a session at exactly `path` from what parses there."""
    if not os.path.lexists(path):
        files.publish(path, Session.new(cwd).lines())
        return Recovered()
    path = os.path.realpath(path)
    before = os.stat(path)
    lines = _read(path)
    if lines and not _is_damaged_session(path, lines):
        raise NotASessionError(f"{path} is not a damaged session; it is left as it is.")
    backup = rewrite.keep_original(path, "damaged") if before.st_size else ""
    rewrite.replace(path, recoverable(lines, cwd).lines(), files.stamp(before))
    return Recovered(backup, sum(records.parse(line) is None for line in lines[1:]))


def _read(path: str) -> list[bytes]:
    with open(path, "rb", opener=files.open_regular) as file:
        return [line for line in records.lines(file, path) if line.strip()]


def _is_damaged_session(path: str, lines: list[bytes]) -> bool:
    if lines and records.other_encoding(lines[0]):
        return False
    kinds = [_kind_of(line) for line in lines]
    found = Counter(kinds)
    if not path.endswith(".jsonl"):  # an archive or a document may hold entries too, among other things
        return found[_Line.ENTRY] > 0 and found[_Line.FOREIGN] + found[_Line.UNREADABLE] <= 1
    has_foreign_header = kinds[:1] == [_Line.FOREIGN] and not found[_Line.HEADER]
    return not has_foreign_header and found[_Line.FOREIGN] <= found[_Line.ENTRY]


def _kind_of(line: bytes) -> _Line:
    if (record := records.parse(line)) is not None:
        if record.get("type") in ("session", "title"):
            return _Line.HEADER
        return _Line.ENTRY if _is_entry(record) else _Line.FOREIGN
    if line.strip() in (b"{", b"["):  # how indented JSON begins
        return _Line.FOREIGN
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return _Line.UNREADABLE
    return _Line.FOREIGN


def _is_entry(record: Record) -> bool:
    kind = string(record.get("type"))
    if kind in ("model_change", "thinking_level_change", "compaction"):  # version 1 has no ids
        return True
    if kind == "message":
        return "role" in mapping(record.get("message"))
    return kind.isidentifier() and "id" in record and "parentId" in record
