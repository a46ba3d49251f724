"""Naming a session in the way that its owner reads."""

import contextlib
import os
import time

from xcsh import files
from xcsh.errors import UsageError
from xcsh.session import locks, naming, records
from xcsh.session.records import SLOT_SIZE, slot_line
from xcsh.session.rewrite import with_header
from xcsh.session.writer import Writer
from xcsh.text import iso_time, one_line

NAME_LIMIT = 200


def checked_name(name: str) -> str:
    name = one_line(name)
    if not 0 < len(name) <= NAME_LIMIT:
        raise UsageError(f"A name needs 1 to {NAME_LIMIT} characters.")
    return name


def rename(writer: Writer, name: str) -> None:
    """The file keeps its mtime, so that an old session does not look recent."""
    name = checked_name(name)
    writer.flush()
    writer.catch_up()
    before = os.stat(writer.session.path) if writer.persist and writer.session.stamp else None
    session = writer.session
    if session.owner.names_in_slot:
        slot = {"type": "title", "v": 1, "title": name, "source": "user", "updatedAt": iso_time(time.time())}
        writer.append("title_change", title=name, source="user")
        writer.flush()
        if before:
            _write_slot(writer, slot_line(slot))
            _update_database(session.owner.title_database, session.id, name)
        writer.session.slot = records.parse(slot_line(slot))
    elif naming.has_typescript_id(session.header):
        if before:
            writer.rewrite(with_header(session.path, None, title=name, titleSource="user"))
        session.header.update(title=name, titleSource="user")
    else:
        writer.append("session_info", name=name)
        writer.flush()
    # If someone else has written meanwhile, the session is recent.
    if before and writer.session is session and files.stamp(os.stat(session.path)) == session.stamp:
        os.utime(session.path, ns=(before.st_atime_ns, before.st_mtime_ns))
        session.stamp = files.stamp_at(session.path, session.stamp.size)


def _write_slot(writer: Writer, line: bytes) -> None:
    session = writer.session
    if not session.slot or files.read_bytes(session.path, SLOT_SIZE).find(b"\n") != SLOT_SIZE - 1:
        writer.rewrite(with_header(session.path, line))
        return
    with locks.OmpLock(session.path, needed=True), open(session.path, "r+b", 0) as file:
        before = os.fstat(file.fileno())
        files.write_all(file.fileno(), line)
        os.fsync(file.fileno())
        if files.stamp(before) == session.stamp:
            session.stamp = files.stamp_at(session.path, before.st_size)


def _update_database(database: str, session_id: str, name: str) -> None:
    if os.path.isfile(database):
        import sqlite3

        with (
            contextlib.suppress(sqlite3.Error, UnicodeError),
            contextlib.closing(sqlite3.connect(database, timeout=1)) as db,
            db,
        ):
            db.execute("UPDATE session_titles SET title = ? WHERE session_id = ?", (name, session_id))
