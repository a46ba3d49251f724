"""What was said in each session, as the database keeps it.

Four messages share a row. With one, storing takes three times as long; with more, a search is slower.
"""

import zlib
from collections.abc import Iterator

from xcsh.catalog.database import Database, as_blob, checked, from_blob, number_list
from xcsh.sources.summary import Said

# A message's number is its session's number, and below that its place in the session.
_PLACE_BITS = 24
_IN_A_ROW = 4  # which has the number of its first
_BETWEEN_FIELDS, _BETWEEN_MESSAGES = b"\xff", b"\xfe"  # UTF-8 never holds these bytes


def messages_of(session: int) -> range:
    return range(session << _PLACE_BITS, (session + 1) << _PLACE_BITS)


def sessions_of(messages: list[int]) -> set[int]:
    return {message >> _PLACE_BITS for message in messages}


def encoded(said: Said) -> bytes:
    entry, role, text = said
    return _BETWEEN_FIELDS.join((as_blob(entry), role.encode(), text.encode("utf-8", "replace")))


def decoded(message: bytes) -> Said:
    entry, role, text = message.split(_BETWEEN_FIELDS)
    return Said(from_blob(entry), role.decode(), text.decode())


def _row_of(number: int) -> int:
    return number - number % _IN_A_ROW


class Messages:
    """Changes are made inside `Database.writing`."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def newest_first(self, numbers: range | list[int]) -> Iterator[tuple[int, Said]]:
        """The messages among these numbers. Each is read only when it is wanted."""
        if isinstance(numbers, range) or len(numbers) == 1:  # as a statement that SQLite has compiled before
            among, values = "number BETWEEN ? AND ?", [_row_of(numbers[0]), numbers[-1]]
        else:
            among, values = f"number IN ({number_list(set(map(_row_of, numbers)))})", []
        wanted = numbers if isinstance(numbers, range) else set(numbers)
        sql = f"SELECT * FROM messages WHERE {among} ORDER BY 1 DESC"
        for first, data, checksum in self._database.each(sql, *values):
            messages = checked(data, checksum).split(_BETWEEN_MESSAGES)
            for number in reversed(range(first, first + len(messages))):
                if number in wanted:
                    yield number, decoded(messages[number - first])

    def all_of(self, session: int) -> list[bytes]:
        """Oldest first, and still encoded."""
        span = messages_of(session)
        sql = "SELECT said, checksum FROM messages WHERE number BETWEEN ? AND ? ORDER BY number"
        rows = self._database.rows(sql, span[0], span[-1])
        return [message for row in rows for message in checked(*row).split(_BETWEEN_MESSAGES)]

    def remove(self, session: int, start: int) -> None:
        """Remove the rows that `add` is to write again, when it is given the same `start`."""
        span, sql = messages_of(session), "DELETE FROM messages WHERE number BETWEEN ? AND ?"
        self._database.run(sql, _row_of(span[start]), span[-1])

    def add(self, session: int, messages: list[bytes], start: int) -> None:
        """`messages` are all of the session's. Those before the place `start` were stored before."""
        span, rows = messages_of(session), []
        for place in range(_row_of(start), len(messages), _IN_A_ROW):
            data = _BETWEEN_MESSAGES.join(messages[place : place + _IN_A_ROW])
            rows.append((span[place], data, zlib.crc32(data)))
        self._database.run_for_each("INSERT INTO messages VALUES (?, ?, ?)", rows)
