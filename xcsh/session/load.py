"""From a file of any version, damaged or not, to a whole tree. Loading never writes."""

import os
from collections.abc import Iterable, Iterator

from xcsh import files
from xcsh.fields import Record
from xcsh.session import records
from xcsh.session.owner import Owner
from xcsh.session.tree import Entry, OwnerOf, Session, ours
from xcsh.session.versions import EntryReader


def load(path: str, owner_of: OwnerOf = ours) -> Session:
    with records.opened(path) as file:
        stamp = files.stamp(os.fstat(file.fileno()))
        header, slot = records.read_header(file, path)
        lines = list(records.lines(file, path))
    session = build(Session(header, slot, path), lines, lazily=True)
    if session.broken_links:  # the missing parent may be inside a line that only looked whole
        session = build(Session(header, slot, path), lines, lazily=False)
    session.stamp, session.owner_of = stamp, owner_of
    return session


def from_entries(entries: Iterator[Record], path: str, owner: Owner) -> Session:
    """A session that a source has put into our form. It can be read and copied, but not written."""
    session = Session(next(entries), path=path)
    session.bad_lines = session.header.pop("lostLines", [])
    for record in entries:
        _add(session, Entry.of(record))
    _mend_links(session)
    session.stamp, session.owner_of = files.Stamp(0, 0, 0), lambda _: owner
    return session


def build(session: Session, lines: list[bytes], *, lazily: bool) -> Session:
    """Fill `session` from the lines after its header."""
    first_number = 3 if session.slot else 2
    version = session.version
    reader = EntryReader(version)
    lazily, peek = lazily and version > 1, records.peeker()
    last_index = len(lines) - 1  # the line that a crash tears is always checked
    for index, line in enumerate(lines):
        if lazily and index < last_index and (shape := peek(line)):
            entry_id, parent, tool = shape.group("id", "parent", "tool")
            role, name = ("toolResult", tool.decode()) if tool else ("assistant", "")
            entry = _add(session, Entry(entry_id.decode(), parent.decode(), "message", role, name, line))
            entry.alarm = session.alarm
            if session.rescued:
                session.rescued.discard(entry.id)
            reader.position += 1
            continue
        whole = records.parse(line)
        if whole is None and not line.strip():
            continue
        found = records.salvage(line) if whole is None else [whole]
        found = [record for record in found if not records.too_deep(line, record)]
        if whole is None or not found:
            session.bad_lines.append(first_number + index)
        for record in found:
            reader.previous = session.leaf
            if not (current := reader.upgraded(record)):
                continue
            entry = _add(session, Entry.of(current, line if current is whole else b""))
            if version > 1 and (whole is None or record.get("id") != entry.id):
                session.rescued.add(entry.id)
            else:
                session.rescued.discard(entry.id)
    _mend_links(session)
    return session


def _add(session: Session, entry: Entry) -> Entry:
    """A line that is merely there twice, or a rescued entry that was written again, loses nothing."""
    earlier = session.entries.get(entry.id)
    if earlier and entry.id not in session.rescued and earlier.read() != entry.read():
        session.reused_ids += 1
    return session.add(entry)


def _mend_links(session: Session) -> None:
    """Hang an entry whose parent is missing, or is its own descendant, on the entry before it."""
    positions: dict[str, int] = {}
    rooted: set[str | None] = {None}
    previous = None
    for entry in list(session.entries.values()):
        if entry.parent not in rooted and entry.id not in rooted:
            loose = _loose_above(session, entry, rooted)
            positions = positions or {entry_id: at for at, entry_id in enumerate(session.entries)}
            # In the order of the file, so that the last of a circle has all the others above it.
            _chain(session, sorted(loose, key=positions.__getitem__), previous)
        rooted.add(entry.id)
        previous = entry.id


def _loose_above(session: Session, entry: Entry, rooted: set[str | None]) -> list[str]:
    """The id at which the chain above an entry breaks, or those of the circle that it ends in.

    An entry may precede its parent in the file, so there may be none. All on the way join `rooted`.
    """
    climbed, loose = {entry.id: 0}, []
    while entry.parent not in rooted:
        if entry.parent not in session.entries:
            loose = [entry.id]
            break
        if entry.parent in climbed:
            loose = list(climbed)[climbed[entry.parent] :]
            break
        entry = session.entries[entry.parent]
        climbed[entry.id] = len(climbed)
    rooted.update(climbed)
    return loose


def _chain(session: Session, ids: list[str], parent: str | None) -> None:
    for entry_id in ids:
        if session.entries[entry_id].parent != parent:
            session.entries[entry_id] = session.entries[entry_id].changed(parentId=parent)
            session.broken_links += 1
        parent = entry_id


def recoverable(lines: Iterable[bytes], cwd: str) -> Session:
    """A new session holding the entries that parse in a file without a header."""
    session = build(Session.new(cwd), list(lines), lazily=False)
    kept = [entry for entry in session.entries.values() if entry.kind]
    result = build(Session(session.header), [entry.line for entry in kept], lazily=False)
    result.broken_links = 0
    return result
