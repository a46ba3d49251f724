"""Reading another agent's SQLite file without changing it. A session in one has the path `DATABASE#ID`."""

import os
from collections.abc import Callable, Container, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from xcsh import files
from xcsh.errors import XcshError
from xcsh.fields import Record
from xcsh.sources.source import file_stamp, is_settled

_LOCK_WAIT = 0.25  # seconds
_FORMAT_VERSIONS, _WAL_MODE = slice(18, 20), b"\2\2"  # in the file's header

Query = Callable[..., Iterator[Record]]  # takes SQL and its parameters, and gives rows by column name


class Address(NamedTuple):
    """Where a session lies. Without an id, it stands for the whole database."""

    database: str
    id: str = ""

    @classmethod
    def of(cls, path: str) -> "Address":
        """A folder or the database itself may have a `#` in its name."""
        database, mark, session_id = path.rpartition("#")
        if not mark or "/" in session_id or os.path.isfile(path):
            return cls(path)
        return cls(os.path.realpath(database), session_id)

    @property
    def path(self) -> str:
        return f"{self.database}#{self.id}" if self.id else self.database


@contextmanager
def reading(database: str, tables: Container[str]) -> Iterator[Query]:
    """Queries on one snapshot of these tables. SQLite itself refuses any other: it may hold credentials.

    The connection ends with the block, so no forked worker inherits it: do not yield from inside one.
    Raises OSError for a failure that may pass, such as a lock, and XcshError for one that will not.
    """
    database = os.path.realpath(database)
    stamp = file_stamp(os.stat(database))  # SQLite does not say why it cannot open a file
    is_at_rest = is_settled(stamp) and _was_closed_cleanly(database)
    import sqlite3  # 4 ms, which those who have no such agent are spared
    from weakref import WeakSet

    def authorise(action: int, table: str | None, *_: str | None) -> int:
        if action == sqlite3.SQLITE_READ and table != "sqlite_master" and table not in tables:
            return sqlite3.SQLITE_DENY
        return sqlite3.SQLITE_OK

    def query(sql: str, *parameters: object) -> Iterator[Record]:
        cursor = connection.execute(sql, parameters)
        cursors.add(cursor)
        names = [column for column, *_ in cursor.description]
        return (dict(zip(names, row, strict=True)) for row in cursor)

    cursors: WeakSet[sqlite3.Cursor] = WeakSet()
    try:
        with closing(
            sqlite3.connect(_read_only_uri(database, is_at_rest), _LOCK_WAIT, uri=True)
        ) as connection:
            connection.text_factory = lambda text: text.decode(errors="replace")
            connection.set_authorizer(authorise)
            connection.execute("BEGIN")
            try:
                yield query
            finally:
                for cursor in cursors:  # one that is half read would keep the file open, and its lock
                    cursor.close()
    except (sqlite3.Error, UnicodeError) as error:
        raise _failure(database, error) from None
    finally:
        if is_at_rest and file_stamp(os.stat(database)) != stamp:
            raise OSError(f"{database} changed while it was read; try again")


def table_names(query: Query) -> set[str]:
    return {row["name"] for row in query("SELECT name FROM sqlite_master WHERE type = 'table'")}


def has_tables(database: str, tables: set[str]) -> bool:
    """Whether this is a database with all of these tables. One that cannot be read has none."""
    if not os.path.isfile(database):
        return False
    try:
        with reading(database, ()) as query:
            return tables <= table_names(query)
    except (OSError, XcshError):
        return False


def _was_closed_cleanly(database: str) -> bool:
    """Whether it is in WAL mode and has no log, so that no program has it open and the file holds all."""
    if os.path.exists(f"{database}-wal"):
        return False
    return files.read_bytes(database, _FORMAT_VERSIONS.stop)[_FORMAT_VERSIONS] == _WAL_MODE


def _read_only_uri(database: str, is_at_rest: bool) -> str:
    """To read a database at rest, SQLite would make a log and its index, unless told that it is immutable.

    That takes no lock, so the caller has to check afterwards that the file is still the same.
    """
    escaped = database.replace("%", "%25").replace("?", "%3F").replace("#", "%23")
    if is_at_rest:
        return f"file:{escaped}?mode=ro&immutable=1"
    if os.path.exists(f"{database}-shm"):
        return f"file:{escaped}?mode=ro&readonly_shm=1"
    return f"file:{escaped}?mode=ro"


def _failure(database: str, error: Exception) -> Exception:
    code = getattr(error, "sqlite_errorname", "SQLITE_ERROR")
    if code.startswith(("SQLITE_ERROR", "SQLITE_AUTH")):
        return XcshError(f"{database} has a layout that this xcsh does not know ({error}).")
    if code.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
        return XcshError(f"{database}: {error}")
    return OSError(f"{database}: {error}")
