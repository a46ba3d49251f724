"""The one SQLite file under the cache: its tables, and what is done when it cannot be used."""

import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from xcsh import files

_VERSION = 13  # Raise it when the tables change, or what a source reads from the same file.
_PAGE_SIZE = 16384
_WAIT_SECONDS = 2
_IN_MEMORY = ":memory:"
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)

# What queries select by stands in `sessions`, folded, and is kept narrow. What is shown stands in `rows`
# and `messages`, with a checksum, since SQLite does not notice a changed byte.
_TABLES = (
    """CREATE TABLE sessions (
        number INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB UNIQUE, stamp TEXT DEFAULT '',
        shard INTEGER DEFAULT 0, id TEXT DEFAULT '', cwd BLOB DEFAULT x'', messages INTEGER DEFAULT 0,
        agent TEXT, modified REAL, has_problem INTEGER, title TEXT, given_name TEXT DEFAULT '',
        label TEXT, file_name TEXT, unlisted INTEGER DEFAULT 0, bases TEXT, branch TEXT,
        unfinished INTEGER, place TEXT)""",
    "CREATE INDEX by_stamp ON sessions (path, stamp)",
    "CREATE INDEX by_id ON sessions (id)",
    "CREATE INDEX by_cwd ON sessions (cwd, modified DESC, path, messages, shard, unlisted)",
    "CREATE INDEX only_heads ON sessions (cwd) WHERE messages = -1",
    "CREATE INDEX by_age ON sessions (modified DESC, path, messages, shard, cwd, unlisted)",
    "CREATE INDEX with_problem ON sessions (path) WHERE has_problem",
    "CREATE INDEX with_given_name ON sessions (id) WHERE given_name != ''",
    "CREATE INDEX with_bases ON sessions (path, bases) WHERE bases NOT NULL",
    "CREATE TABLE rows (number INTEGER PRIMARY KEY, json BLOB, checksum INTEGER)",
    "CREATE TABLE messages (number INTEGER PRIMARY KEY, said BLOB, checksum INTEGER)",
    "CREATE TABLE edits (number INTEGER PRIMARY KEY, lines TEXT)",
    "CREATE TABLE commands (number INTEGER PRIMARY KEY, lines TEXT)",
    "CREATE TABLE surveyed (places TEXT)",
    "CREATE TABLE shards (number INTEGER PRIMARY KEY, size INTEGER)",
    "CREATE TABLE words (shard INTEGER, lines TEXT)",
    "CREATE INDEX by_shard ON words (shard)",
)
# Fresh memory costs a reader more than reading a page again does. A writer must not run out of it.
_FOR_READING, _FOR_WRITING = "PRAGMA cache_size = -256", "PRAGMA cache_size = -32000"
_SETTINGS = f"""
    PRAGMA page_size = {_PAGE_SIZE};
    {_FOR_READING};
    PRAGMA synchronous = NORMAL;
    PRAGMA temp_store = MEMORY;
    PRAGMA secure_delete = ON;
"""

CacheError = sqlite3.Error


class Database:
    """Opens at first use. It keeps no write-ahead log, which would go on holding text that was deleted."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._connection: sqlite3.Connection | None = None
        self._was_replaced = False

    @property
    def is_shared(self) -> bool:
        """Whether other processes see what is written here."""
        return self._path != _IN_MEMORY

    def rows(self, sql: str, *values: object) -> list[Any]:
        return self._connected().execute(sql, values).fetchall()

    def each(self, sql: str, *values: object) -> Iterator[Any]:
        """Writers wait until the iterator is dropped, so it must not be kept."""
        return self._connected().execute(sql, values)

    def column(self, sql: str, *values: object) -> list[Any]:
        return [value for (value,) in self.rows(sql, *values)]

    def long_values(self, table: str, column: str, condition: str) -> list[bytes]:
        """As `column`, but a long value is copied once instead of three times."""
        with self._connected() as connection:
            connection.execute("BEGIN")
            values = []
            for number in self.column(f"SELECT rowid FROM {table} WHERE {condition}"):
                with connection.blobopen(table, column, number, readonly=True) as blob:
                    values.append(blob.read())
            return values

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.column(sql, *values)), None)

    def run(self, sql: str, *values: object) -> int:
        """Returns the number of the row that was inserted, if one was."""
        return self._connected().execute(sql, values).lastrowid or 0

    def run_for_each(self, sql: str, rows: Iterable[tuple[object, ...]]) -> None:
        self._connected().executemany(sql, rows)

    @contextmanager
    def writing(self, *, locking: bool = True) -> Iterator[None]:
        """One transaction. Only one that writes to `temp` alone may do without the lock."""
        with self._connected() as connection:
            connection.execute(_FOR_WRITING)
            connection.execute("BEGIN IMMEDIATE" if locking else "BEGIN")
            yield
        connection.execute(_FOR_READING)

    def wipe_slack(self) -> None:
        """Leave no stray copy of what has been deleted."""
        from xcsh.catalog import slack

        if not self.is_shared:
            return
        try:
            # Closing any descriptor of a file drops SQLite's lock on it, so this one outlives the lock.
            with open(self._path, "r+b") as file, self._connected() as connection:
                connection.execute("BEGIN EXCLUSIVE")
                connection.execute(f"PRAGMA user_version = {_VERSION}")  # so others drop the pages they hold
                slack.wipe(file.fileno(), _PAGE_SIZE)
        except OSError as error:
            raise sqlite3.OperationalError(str(error)) from None
        self.close()  # and so do we

    def close(self) -> None:
        """A connection must not be carried into a forked process."""
        if self._connection:
            self._connection.close()
            self._connection = None

    def recover(self, error: CacheError) -> None:
        """Start again empty: in a new file after damage, and in memory if it is locked or fails again."""
        if not self.is_shared:
            raise error
        is_busy = getattr(error, "sqlite_errorcode", 0) & 0xFF in _BUSY
        if is_busy or self._was_replaced:
            self.close()
            self._path = _IN_MEMORY
        else:
            self.remove()
            self._was_replaced = True

    def remove(self) -> None:
        self.close()
        if self.is_shared:
            files.discard(self._path)
            files.discard(f"{self._path}-journal")

    def _connected(self) -> sqlite3.Connection:
        if self._connection is None:
            self._make_private_file()
            self._connection = sqlite3.connect(self._path, _WAIT_SECONDS, isolation_level=None)
            try:
                self._connection.executescript(_SETTINGS)
            except UnicodeDecodeError:  # SQLite's own message quotes the damaged schema
                raise sqlite3.DatabaseError("The cache is damaged.") from None
            if self.value("PRAGMA user_version") != _VERSION:
                self._make_tables()
        return self._connection

    def _make_private_file(self) -> None:
        """SQLite would make it readable by all."""
        if self.is_shared and not os.path.isfile(self._path):
            try:
                files.make_dirs(os.path.dirname(self._path))
                os.close(os.open(self._path, os.O_CREAT | os.O_EXCL, 0o600))
            except OSError as error:
                if not os.path.isfile(self._path):
                    raise sqlite3.OperationalError(str(error)) from None

    def _make_tables(self) -> None:
        with self.writing():
            if self.value("PRAGMA user_version") == _VERSION:  # another process was first
                return
            if self.value("SELECT count(*) FROM sqlite_master"):
                raise sqlite3.DatabaseError("The cache was made by another version.")
            for statement in _TABLES:
                self.run(statement)
            self.run(f"PRAGMA user_version = {_VERSION}")


def checked(data: bytes, checksum: int) -> bytes:
    if not isinstance(data, bytes) or zlib.crc32(data) != checksum:
        raise sqlite3.DatabaseError("The cache is damaged.")
    return data


def as_blob(text: str) -> bytes:
    """A path or a stored string may hold lone surrogates, which SQLite's text cannot."""
    return text.encode("utf-8", "surrogatepass")


def from_blob(data: bytes) -> str:
    try:
        return data.decode("utf-8", "surrogatepass")
    except (UnicodeError, AttributeError):
        raise sqlite3.DatabaseError("The cache is damaged.") from None


def as_text(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()


def placeholders(values: Iterable[object]) -> str:
    return ",".join("?" for _ in values)


def number_list(numbers: Iterable[int]) -> str:
    """For `IN (…)`. There can be more of them than a statement may have values."""
    return ",".join(map(str, numbers))
