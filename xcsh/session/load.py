"""From a file of any version, damaged or not, to a whole tree. Loading never writes."""

from __future__ import annotations

import os

from xcsh import files
from xcsh.fields import integer, mapping, string
from xcsh.session import records
from xcsh.session.tree import Entry, Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from xcsh.fields import Record


def load(path: str) -> Session:
    with open(path, "rb", 1 << 18, opener=files.open_regular) as file:
        stamp = files.stamp(os.fstat(file.fileno()))
        header, slot = records.read_header(file, path)
        lines = list(records.lines(file, path))
    session = build(Session(header, slot, path), lines, lazily=True)
    if session.broken_links:  # the missing parent may be inside a line that only looked whole
        session = build(Session(header, slot, path), lines, lazily=False)
    session.stamp = stamp
    return session


def build(session: Session, lines: list[bytes], *, lazily: bool) -> Session:
    """Fill `session` from the lines after its header."""
    first_number = 3 if session.slot else 2
    version = session.version
    lazily = lazily and version > 1
    last_index = len(lines) - 1  # the line that a crash tears is always checked
    position = 0
    for index, line in enumerate(lines):
        if lazily and index < last_index and (shape := records.peek(line)):
            entry_id, parent, tool = shape
            role, name = ("toolResult", tool.decode()) if tool else ("assistant", "")
            entry = session.add(Entry(entry_id.decode(), parent.decode(), "message", role, name, line))
            if session.rescued:
                session.rescued.discard(entry.id)
            position += 1
            continue
        whole = records.parse(line)
        if whole is None and not line.strip():
            continue
        found = records.salvage(line) if whole is None else [whole]
        found = [record for record in found if not records.too_deep(line, record)]
        if whole is None or not found:
            session.bad_lines.append(first_number + index)
        for record in found:
            position += 1
            if record.get("type") in ("session", "title"):
                continue
            current = _upgrade(record, version, position, session.leaf)
            entry = session.add(Entry.of(current, line if current is whole else b""))
            if version > 1 and (whole is None or record.get("id") != entry.id):
                session.rescued.add(entry.id)
            else:
                session.rescued.discard(entry.id)
    _mend_links(session)
    return session


def _upgrade(record: Record, version: int, position: int, previous: str | None) -> Record:
    """The record as version 3 has it. Made-up ids come from the position, so every load agrees on them."""
    if version == 1 or not string(record.get("id")):
        record = {"type": record.get("type"), "id": "", "parentId": None, **record}
        record.update(id=f"{position:08x}", parentId=previous)
        if "firstKeptEntryIndex" in record:
            record["firstKeptEntryId"] = f"{integer(record.pop('firstKeptEntryIndex')):08x}"
    if version < 3 and mapping(record.get("message")).get("role") == "hookMessage":
        record = {**record, "message": {**record["message"], "role": "custom"}}
    return record


def _mend_links(session: Session) -> None:
    """Hang an entry whose parent is missing, or is its own descendant, on the entry before it."""
    rooted: set[str | None] = {None}
    previous = None
    for entry in list(session.entries.values()):
        if entry.parent not in rooted and entry.id not in rooted:
            _root(session, entry, rooted, previous)
        rooted.add(entry.id)
        previous = entry.id


def _root(session: Session, entry: Entry, rooted: set[str | None], previous: str | None) -> None:
    """An entry may precede its parent in the file, so climb to where the chain really breaks, if it does."""
    seen = {entry.id}
    while entry.parent not in rooted:
        if entry.parent in seen or entry.parent not in session.entries:
            session.entries[entry.id] = entry.changed(parentId=previous)
            session.broken_links += 1
            break
        entry = session.entries[entry.parent]
        seen.add(entry.id)
    rooted.update(seen)


def recoverable(lines: Iterable[bytes], cwd: str) -> Session:
    """A new session holding the entries that parse in a file without a header."""
    session = build(Session.new(cwd), list(lines), lazily=False)
    kept = [entry for entry in session.entries.values() if entry.kind]
    result = build(Session(session.header), [entry.line for entry in kept], lazily=False)
    result.broken_links = 0
    return result
