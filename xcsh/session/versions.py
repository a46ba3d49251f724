"""The versions of pi's format, and reading the older ones as the current."""

from collections.abc import Iterable, Iterator

from xcsh.fields import Record, integer, mapping, string
from xcsh.session import records

VERSION = 3


def version_of(header: Record) -> int:
    """An odd value counts as current, since taking a tree for version 1 would flatten it."""
    return max(integer(header.get("version") or 1, VERSION), 1)


class EntryReader:
    """Turns the lines after a header into entries as version 3 has them.

    Made-up ids come from the position, so every reading agrees on them. A caller that passes over a
    line must count it.
    """

    def __init__(self, version: int) -> None:
        self._version = version
        self.position = 0
        self.previous: str | None = None

    def entries_in(self, line: bytes) -> list[Record]:
        return [entry for record in records.entries_in(line) if (entry := self.upgraded(record))]

    def upgraded(self, record: Record) -> Record | None:
        """None for a second header."""
        self.position += 1
        if record.get("type") in ("session", "title"):
            return None
        if self._version == 1 or not string(record.get("id")):
            record = {"type": record.get("type"), "id": "", "parentId": None, **record}
            record.update(id=f"{self.position:08x}", parentId=self.previous)
            if "firstKeptEntryIndex" in record:
                record["firstKeptEntryId"] = f"{integer(record.pop('firstKeptEntryIndex')):08x}"
        if self._version < 3 and mapping(record.get("message")).get("role") == "hookMessage":
            record = {**record, "message": {**record["message"], "role": "custom"}}
        self.previous = record["id"]
        return record


def entries_after(header: Record, lines: Iterable[bytes]) -> Iterator[Record]:
    reader = EntryReader(version_of(header))
    for line in lines:
        yield from reader.entries_in(line)
