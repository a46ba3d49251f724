"""Rows and what was said in them, as the database keeps them."""

import json
import os
import zlib
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from xcsh.catalog.database import Database, as_blob, as_text, checked, from_blob, number_list, placeholders
from xcsh.catalog.index import NO_SHARD, Draft, Index, Message
from xcsh.catalog.messages import Messages, decoded, encoded, messages_of
from xcsh.sources.summary import Row, Summary
from xcsh.text import as_name, first_line, fold

_WORTH_A_SHARD = 1 << 20


class Reading(NamedTuple):
    """A session made ready to be stored. That is most of the work, and needs no lock."""

    row: Row
    stamp: str
    given_name: str  # as xcsh keeps it, so that a change can be seen
    stored: list[bytes]
    texts: list[str]
    bases: str | None  # as JSON
    deeds: dict[str, str]  # the lines for each of their tables
    is_removable: bool  # by `xcsh rm`

    @classmethod
    def of(cls, summary: Summary, stamp: str, given_name: str, *, is_removable: bool) -> "Reading":
        stored = [encoded(said) for said in summary.said]
        texts = [said.text for said in summary.said]
        bases = json.dumps(summary.bases) if summary.bases else None
        deeds = {"edits": _as_lines(summary.edited), "commands": _as_lines(summary.commands)}
        return cls(summary.row, stamp, given_name, stored, texts, bases, deeds, is_removable)

    @property
    def size(self) -> int:
        return sum(map(len, self.texts))


def _as_lines(texts: Iterable[str]) -> str:
    """Folded, each with single spaces and between two newlines."""
    lines = "".join([f"\n{' '.join(text.split())}" for text in texts])
    return fold(as_text(f"{lines}\n")).replace("\0", "\ufffd") if lines else ""


class Cache:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.index = Index(database)
        self.messages = Messages(database)

    def rows(self, numbers: Iterable[int]) -> dict[int, Row]:
        """One that another process has removed meanwhile is left out."""
        stored = self.database.rows(f"SELECT * FROM rows WHERE number IN ({number_list(numbers)})")
        parsed = json.loads(b"[%b]" % b",".join([checked(data, checksum) for _, data, checksum in stored]))
        return {number: Row(*fields) for (number, _, _), fields in zip(stored, parsed, strict=True)}

    def store(self, readings: list[Reading], gone: Iterable[bytes] = ()) -> None:
        """Add or replace sessions, and remove those at the paths in `gone`: all of it, or nothing."""
        self._apply(_Change(self, None, {}), readings, gone)

    def reserve(self, paths: list[str]) -> dict[str, int]:
        """The number that each of these sessions will have, but for those whose text is stored already."""
        with self.database.writing():
            known = self.database.rows("SELECT path, number, shard FROM sessions")
            numbers = dict(zip(paths, self._set_aside(len(paths)), strict=True))
        for path, number, shard in known:
            if shard:
                numbers.pop(from_blob(path), None)
            else:
                numbers[from_blob(path)] = number
        return numbers

    def _set_aside(self, count: int) -> range:
        """Numbers that SQLite will not give out, since it goes on from the highest that the table has had."""
        first = self.database.run("INSERT INTO sessions DEFAULT VALUES")
        self.database.run("INSERT INTO sessions (number) VALUES (?)", first + count)
        self.database.run("DELETE FROM sessions WHERE number >= ?", first)
        return range(first, first + count)

    def store_beside_others(self, readings: list[Reading], reserved: dict[str, int]) -> None:
        """As `store`, but much new text is indexed before the lock is taken, so workers overlap."""
        new = [reading for reading in readings if reading.row.path in reserved]
        messages: list[Message] = []
        for reading in new:
            messages += zip(messages_of(reserved[reading.row.path]), reading.texts, strict=False)
        size = sum(reading.size for reading in new)
        draft = self.index.draft(messages) if size > _WORTH_A_SHARD else None
        self._apply(_Change(self, draft, reserved), readings, ())
        self.database.close()  # its FTS5 does not know what was copied in

    def _apply(self, change: "_Change", readings: list[Reading], gone: Iterable[bytes]) -> None:
        with self.database.writing():
            for path in gone:
                change.drop(path)
            for reading in readings:
                # Asked under the lock, so an `rm` since the reading either shows here, or comes after us.
                if not reading.is_removable or os.path.exists(reading.row.path):
                    change.put(reading)
            change.update_index()
        if change.has_removed_text:
            self.database.wipe_slack()


class _Change:
    """One transaction. Messages go in and out of the index together at its end, which is far quicker."""

    def __init__(self, cache: Cache, draft: Draft | None, reserved: dict[str, int]) -> None:
        self._database, self._index, self._messages = cache.database, cache.index, cache.messages
        self._draft, self._reserved = draft, reserved
        self._open_shard = NO_SHARD
        self._added: defaultdict[int, list[Message]] = defaultdict(list)
        self._withdrawn: defaultdict[int, list[Message]] = defaultdict(list)
        self.has_removed_text = False

    def drop(self, path: bytes) -> None:
        for number, shard in self._database.rows("SELECT number, shard FROM sessions WHERE path = ?", path):
            self._keep_what_still_holds(number, shard, [])
            for table in ("sessions", "rows", "edits", "commands"):
                self._database.run(f"DELETE FROM {table} WHERE number = ?", number)
            self.has_removed_text = True

    def put(self, reading: Reading) -> None:
        row, database = reading.row, self._database
        known = database.rows("SELECT number, shard, stamp FROM sessions WHERE path = ?", as_blob(row.path))
        number, shard, was_read = known[0] if known else (self._reserved.get(row.path, 0), NO_SHARD, "")
        if was_read and self._loses_its_name(number, row):
            self.has_removed_text = True
        kept = self._keep_what_still_holds(number, shard, reading.stored) if shard else 0
        if reading.stored and not shard:
            shard = self._shard_for_new_text()
        columns = {"number": number or None, "shard": shard, **_columns(reading)}
        verb = "REPLACE" if known else "INSERT"  # in a cache made anew, a reserved number may be another's
        sql = f"{verb} INTO sessions ({','.join(columns)}) VALUES ({placeholders(columns)})"
        number = database.run(sql, *columns.values())
        data = json.dumps(row, separators=(",", ":")).encode()
        database.run("REPLACE INTO rows VALUES (?, ?, ?)", number, data, zlib.crc32(data))
        for table, lines in reading.deeds.items():
            if was_read and self._loses_a_deed(table, number, lines):
                self.has_removed_text = True
            database.run(f"REPLACE INTO {table} VALUES (?, ?)", number, lines)
        self._messages.add(number, reading.stored, kept)
        if new := reading.texts[kept:]:
            self._added[shard] += zip(messages_of(number)[kept:], new, strict=False)

    def _shard_for_new_text(self) -> int:
        if not self._open_shard:
            self._open_shard = self._index.new_shard() if self._draft else self._index.shard_with_room()
        return self._open_shard

    def _loses_its_name(self, number: int, now: Row) -> bool:
        for data, checksum in self._database.rows("SELECT json, checksum FROM rows WHERE number = ?", number):
            before = Row(*json.loads(checked(data, checksum)))
            return before.title not in ("", now.title) or before.first not in ("", now.first)
        return False

    def _loses_a_deed(self, table: str, number: int, now: str) -> bool:
        before = self._database.value(f"SELECT lines FROM {table} WHERE number = ?", number)
        return bool(before) and not set(before.split("\n")) <= set(now.split("\n"))

    def _keep_what_still_holds(self, number: int, shard: int, now: list[bytes]) -> int:
        """Withdraw the session's messages from the first that has changed. Returns how many are left."""
        before, kept = self._messages.all_of(number), 0
        while kept < min(len(before), len(now)) and before[kept] == now[kept]:
            kept += 1
        for message, data in zip(messages_of(number)[kept:], before[kept:], strict=False):
            self._withdrawn[shard].append((message, decoded(data).text))
        self._messages.remove(number, kept)
        return kept

    def update_index(self) -> None:
        for shard, messages in self._withdrawn.items():
            self._index.remove(shard, messages)
            self.has_removed_text = True
        for shard, messages in self._added.items():
            # Another process may have stored some of the draft's sessions meanwhile.
            if self._draft and shard == self._open_shard and messages == self._draft.messages:
                self._index.fill_from(shard, self._draft)
            else:
                self._index.add(shard, messages)


def _columns(reading: Reading) -> dict[str, object]:
    row = reading.row
    file_name = fold(as_text(row.path.rpartition("/")[2]))
    return {
        "path": as_blob(row.path),
        "stamp": reading.stamp,
        "id": fold(as_text(row.id)),
        "agent": row.agent,
        "cwd": as_blob(row.cwd),
        "modified": row.modified,
        "messages": row.messages,
        "has_problem": bool(row.problem),
        "unlisted": row.unlisted,
        "bases": reading.bases,
        "branch": fold(as_text(row.branch)),
        "unfinished": row.unfinished,
        "title": as_name(row.title),
        "given_name": reading.given_name,
        "label": fold(first_line(row.title, 1000) or first_line(row.first)),
        "file_name": file_name,
        "place": f"{fold(as_text(row.id))}\n{file_name.replace('.jsonl', '')}".replace("\0", ""),
    }
