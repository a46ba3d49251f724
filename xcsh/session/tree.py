"""A session in memory: a tree of entries, each decoded only when it is needed."""

import os
import time
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice

from xcsh import files
from xcsh.fields import Record, integer, mapping, string
from xcsh.session import naming, records, usage
from xcsh.session.owner import OURS, Owner
from xcsh.session.versions import VERSION, version_of
from xcsh.text import count, iso_time

_DAMAGED = "(damaged)"


class DamageAlarm:
    """Rings, in the thread that reads, when a line that looked whole at loading proves damaged."""

    def __init__(self) -> None:
        self.ring: Callable[[], None] = lambda: None


class Entry:
    __slots__ = ("id", "parent", "kind", "role", "tool", "alarm", "_line", "_record")

    def __init__(self, id: str, parent: str | None, kind: str, role: str, tool: str, line: bytes) -> None:
        self.id = id
        self.parent = parent
        self.kind = kind
        self.role = role
        self.tool = tool
        self.alarm: DamageAlarm | None = None
        self._line = line
        self._record: Record | None = None

    @classmethod
    def of(cls, record: Record, line: bytes = b"") -> "Entry":
        """`line` is given only while it still says the same as `record`."""
        kind = string(record.get("type"))
        message = mapping(record.get("message")) if kind == "message" else {}
        role, tool = string(message.get("role")), string(message.get("toolName"))
        entry = cls(record["id"], string(record.get("parentId")) or None, kind, role, tool, line)
        entry._record = record
        return entry

    def read(self) -> Record:
        """The record, without keeping it. A line that proves damaged holds only its place in the tree."""
        if self._record is not None:
            return self._record
        record = records.parse(self._line)
        if record is None or records.too_deep(self._line, record):
            record = {"type": "custom", "customType": "damaged", "id": self.id, "parentId": self.parent}
            self.kind, self.role, self.tool, self._line = _DAMAGED, "", "", b""
            self._record = record
            if self.alarm:
                self.alarm.ring()
        return record

    @property
    def record(self) -> Record:
        self._record = self.read()
        return self._record

    @property
    def message(self) -> Record:
        return mapping(self.record.get("message"))

    @property
    def line(self) -> bytes:
        if self._line.startswith(b"{") and self._line.endswith(b"}\n"):
            return self._line
        return records.encode(self.record)

    def call_that_succeeded(self) -> str:
        """For a result, the id of its call, if a glance at the line shows that it did not fail."""
        shape = records.peeker()(self._line) if self.role == "toolResult" else None
        return shape["call"].decode() if shape and shape["failed"] == b"false" else ""

    @property
    def cost(self) -> float:
        if self.role != "assistant":
            return 0.0
        if self._record is None and (plain := usage.plain_cost(self._line)) is not None:
            return plain
        if self._record is None and b'"cost"' not in self._line:
            return 0.0
        return usage.cost_of(mapping(mapping(self.read().get("message")).get("usage")))

    def changed(self, **fields: object) -> "Entry":
        return Entry.of({**self.record, **fields})


def ours(session: "Session") -> Owner:
    return OURS


class Session:
    def __init__(self, header: Record, slot: Record | None = None, path: str = "") -> None:
        self.header = header
        self.slot = slot
        self.path = path
        self.stamp: files.Stamp | None = None  # of the file as last read or written; None if there is none
        self.owner_of: OwnerOf = ours  # from the source; what others write to the file can change the answer
        self.given_name = ""  # kept by xcsh, for a file that it may not write to
        self.entries: dict[str, Entry] = {}
        self.leaf: str | None = None
        self.bad_lines: list[int] = []
        self.broken_links = 0
        self.reused_ids = 0  # each hides an earlier, different entry
        self.alarm = DamageAlarm()
        self.rescued: set[str] = set()  # entries that other agents cannot read where they lie
        self._cost, self._costed = 0.0, 0  # the sum so far, and how many entries it covers

    @classmethod
    def new(cls, cwd: str, **fields: object) -> "Session":
        now = time.time()
        header = {"type": "session", "version": VERSION, "id": new_id(now), "timestamp": iso_time(now)}
        return cls({**header, "cwd": cwd, "createdBy": OURS.name, **fields})

    @property
    def id(self) -> str:
        return string(self.header["id"])

    @property
    def cwd(self) -> str:
        return string(self.header.get("cwd"))

    @property
    def version(self) -> int:
        return version_of(self.header)

    @cached_property
    def owner(self) -> Owner:
        return self.owner_of(self)

    @property
    def title(self) -> str:
        info = last(self.entries.values(), "session_info")
        return self.given_name or naming.title(
            self.header, self.slot, string(info.record.get("name")) if info else None
        )

    @property
    def cost(self) -> float:
        """What the replies on all branches cost. Asking again looks only at the entries added since."""
        self.add_up_cost(len(self.entries))
        return max(self._cost, usage.cost_of(mapping(self.header.get("totalUsage"))))

    def add_up_cost(self, most: int) -> None:
        """Take up to `most` more entries into the sum, so that a screen can do it between keys."""
        if self.uncosted:
            new = list(islice(self.entries.values(), self._costed, self._costed + most))
            self._cost += sum([entry.cost for entry in new])
            self._costed += len(new)

    @property
    def uncosted(self) -> int:
        return max(len(self.entries) - self._costed, 0)

    @property
    def labels(self) -> dict[str, str]:
        marks = [entry.record for entry in self.entries.values() if entry.kind == "label"]
        return {string(mark.get("targetId")): string(mark.get("label")) for mark in marks}

    @property
    def damage(self) -> str:
        """A sentence on what could not be read, if anything. Damage inside a reply counts once read."""
        parts = []
        if late := sum([entry.kind == _DAMAGED for entry in self.entries.values()]):
            parts.append(count(late, "unreadable message"))
        if self.bad_lines:
            parts.append(f"{count(len(self.bad_lines), 'unreadable line')} (first: {self.bad_lines[0]})")
        if lost := integer(self.header.get("lostRecords")):
            parts.append(count(lost, "unreadable record"))
        if self.broken_links:
            parts.append(count(self.broken_links, "broken parent link"))
        if self.reused_ids:
            parts.append(count(self.reused_ids, "reused entry id"))
        if base := string(self.header.get("missingBase")):
            parts.append(f"its beginning in session {base}, which is missing")
        return f"The file has {' and '.join(parts)}; the rest is shown." if parts else ""

    def add(self, entry: Entry) -> Entry:
        self.entries.pop(entry.id, None)  # of two entries with one id, the later wins
        self.entries[entry.id] = entry
        self.leaf = entry.id
        return entry

    def append(self, kind: str, **fields: object) -> Entry:
        while (entry_id := os.urandom(4).hex()) in self.entries:
            pass
        base = {"type": kind, "id": entry_id, "parentId": self.leaf, "timestamp": iso_time(time.time())}
        return self.add(Entry.of({**base, **fields}))

    def branch(self, leaf: str | None) -> list[Entry]:
        """The entries from a root to `leaf`."""
        path = []
        while leaf is not None:
            entry = self.entries[leaf]
            path.append(entry)
            leaf = entry.parent
        return path[::-1]

    def turns_elsewhere(self) -> int:
        """How many user messages are not on the active branch."""
        everywhere = sum([entry.role == "user" for entry in self.entries.values()])
        return everywhere - sum([entry.role == "user" for entry in self.branch(self.leaf)])

    def lines(self) -> Iterable[bytes]:
        """Header and entries as a version 3 file."""
        yield records.encode({**self.header, "version": max(self.version, VERSION)})
        for entry in self.entries.values():
            yield entry.line


OwnerOf = Callable[[Session], Owner]


def last(entries: Iterable[Entry], kind: str) -> Entry | None:
    found = [entry for entry in entries if entry.kind == kind]
    return found[-1] if found else None


def new_id(now: float) -> str:
    """A UUIDv7."""
    time_part, noise = f"{int(now * 1000):012x}", os.urandom(10).hex()
    variant = "89ab"[int(noise[3], 16) % 4]
    return f"{time_part[:8]}-{time_part[8:]}-7{noise[:3]}-{variant}{noise[4:7]}-{noise[7:19]}"
