"""Reading a file into a row: its head alone, or all of it. A bad file gives a row that says so."""

from __future__ import annotations

import os
import time
import zlib

from xcsh import files
from xcsh.catalog.row import ASSISTANT, FIRST_LIMIT, USER, Row
from xcsh.errors import XcshError, describe
from xcsh.fields import mapping, string, text_of
from xcsh.session import dialects, records
from xcsh.text import first_line, fold, parse_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import BinaryIO

    from xcsh.fields import Record

PREFIX = 4096
WHOLE_FILE = 1 << 62
PROMPT_BOUND = 8 << 20
_WORTH_RESUMING = 256 << 10  # a smaller file is as quickly read again, which also catches any edit


def head(path: str, store_owner: str, name_within: int = 0) -> Row:
    """The header and first prompt. pi appends names, so one is sought in the last `name_within` bytes."""

    def read(file: BinaryIO, row: Row, header: Record, slot: Record | None) -> None:
        _first_prompt(file, row)
        row.title = dialects.title(header, slot, None if slot else _last_name(file, name_within))

    return _scan(path, store_owner, PREFIX, read)


def required(path: str, store_owner: str) -> Row:
    """The head of a file that has to be a session."""
    row = head(path, store_owner, WHOLE_FILE)
    if not row.id:
        raise XcshError(row.problem or f"{path}: No such file or directory")
    return row


def summarise(path: str, store_owner: str, old: Row | None = None) -> Row:
    """Everything that the full list needs. If the file only grew since `old`, just the new part is read."""

    def read(file: BinaryIO, row: Row, header: Record, slot: Record | None) -> None:
        start = file.tell()
        row.created = parse_time(string(header.get("timestamp")), row.modified)
        tally = _Tally(row, old if old and _only_grew(file, row, old) else None)
        tally.read(file)
        if tally.odd and tally.old:  # such lines may repeat earlier ones
            file.seek(start)
            tally = _Tally(row, None)
            tally.read(file)
        row.title = dialects.title(header, slot, tally.info_name) or tally.short_summary
        row.label = fold(first_line(row.title, 1000) or first_line(row.first))
        if not tally.odd and (end := file.tell()) > _WORTH_RESUMING:
            row.resume = end, _checksum(file, end), tally.info_name, tally.short_summary

    return _scan(path, store_owner, 1 << 18, read)


def _scan(
    path: str,
    store_owner: str,
    buffer: int,
    read: Callable[[BinaryIO, Row, Record, Record | None], None],
) -> Row:
    row = Row(path)
    try:
        with open(path, "rb", buffer, opener=files.open_regular) as file:
            status = os.fstat(file.fileno())
            row.stamp = _trusted_stamp(status)
            header, slot = records.read_header(file, path)
            row.id, row.cwd = header["id"], string(header.get("cwd"))
            row.agent = dialects.owner(header, slot, store_owner)
            row.forked = bool(header.get("parentSession") or header.get("branchedFrom"))
            row.modified = status.st_mtime
            read(file, row, header, slot)
    except XcshError as error:
        return Row(path, row.stamp, count=0, problem=describe(error))
    except OSError as error:
        return Row(path, count=0, problem="" if isinstance(error, FileNotFoundError) else describe(error))
    return row


def _trusted_stamp(status: os.stat_result) -> files.Stamp:
    """A second write within one tick of the file system's clock would leave the same ctime."""
    tick = 20_000_000 if status.st_ctime_ns % 1_000_000_000 else 2_000_000_000
    if 0 <= time.time_ns() - status.st_ctime_ns < tick:
        return status.st_ino, status.st_size, 0
    return files.stamp(status)


def _first_prompt(file: BinaryIO, row: Row) -> None:
    budget, empty = PROMPT_BOUND, True
    while line := file.readline(budget):
        budget -= len(line)
        if line.startswith(b'{"type":"message",') and line.endswith(b"}}\n") and b'"user"' not in line:
            empty = False
        elif b'"message"' in line:
            for record in records.entries_in(line):
                if record.get("type") == "message":
                    empty = False
                    message = mapping(record.get("message"))
                    if message.get("role") == "user" and (text := text_of(message)).strip():
                        row.first = text[:FIRST_LIMIT]
                        return
    if empty and budget:
        row.count = 0


def _last_name(file: BinaryIO, within: int) -> str | None:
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


def _checksum(file: BinaryIO, end: int) -> int:
    return zlib.crc32(os.pread(file.fileno(), PREFIX, end - PREFIX))


def _only_grew(file: BinaryIO, row: Row, old: Row) -> bool:
    if not (old.resume and old.stamp and row.stamp and old.id == row.id):
        return False
    end, checksum = old.resume[:2]
    return old.stamp[0] == row.stamp[0] and end < row.stamp[1] and _checksum(file, end) == checksum


class _Tally:
    """One pass over entries, from the header or from where `old` ended."""

    def __init__(self, row: Row, old: Row | None) -> None:
        self.row, self.old = row, old
        self.odd = False
        self.info_name, self.short_summary = old.resume[2:] if old and old.resume else (None, "")
        self._ids: set[bytes | int] = set()
        self._said: list[bytes] = []
        row.first = old.first if old else ""
        row.modified, row.interrupted = (old.modified, old.interrupted) if old else (row.created, False)

    def read(self, file: BinaryIO) -> None:
        row, old = self.row, self.old
        if old and old.resume:
            file.seek(old.resume[0])
        peek, parse, seen = records.peek, records.parse, self._ids.add
        last: Record | None = None
        passed_over = line = b""
        for line in records.lines(file, row.path):
            shape = peek(line)
            if shape and (shape[2] or b'"text"' not in line):
                seen(shape[0])
                passed_over = line
                continue
            whole = parse(line)
            self.odd |= whole is None and not line.isspace()
            for record in records.salvage(line) if whole is None else (whole,):
                if self._take(record):
                    last, passed_over = record, b""
        self.odd |= bool(line) and not line.endswith(b"\n")
        if last := parse(passed_over) or last:
            message = mapping(last.get("message"))
            row.modified = parse_time(string(last.get("timestamp")), row.modified)
            unfinished = message.get("stopReason") in ("aborted", "error", "toolUse")
            row.interrupted = unfinished or message.get("role") in ("user", "toolResult")
        row.count = len(self._ids) + (old.count if old else 0)
        row.hold((old.text() if old else b"") + b"".join(self._said))

    def _take(self, record: Record) -> bool:
        """Note one entry, and say whether it is a new message."""
        kind = record.get("type")
        if kind == "message":
            key = string(record.get("id")).encode(errors="replace") or len(self._ids)
            if key in self._ids:
                return False
            self._ids.add(key)
            message = mapping(record.get("message"))
            role = message.get("role")
            if role in ("user", "assistant") and (text := text_of(message)) and not text.isspace():
                self._said += USER if role == "user" else ASSISTANT, text.encode(errors="replace")
                if role == "user" and not self.row.first:
                    self.row.first = self._said[-1].decode()[:FIRST_LIMIT]
            return True
        if kind == "session_info":
            self.info_name = string(record.get("name"))
        elif kind == "compaction":
            self.short_summary = string(record.get("shortSummary"))
        elif kind == "session":
            self.odd = True
        return False
