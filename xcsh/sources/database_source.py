"""What the sources share whose agent keeps many sessions in one SQLite file."""

import os
import zlib
from abc import abstractmethod
from collections.abc import Container, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, NamedTuple

from xcsh.errors import NotASessionError, XcshError
from xcsh.fields import Record, string
from xcsh.session import prompts, records
from xcsh.sources.databases import Address, Query, has_tables, reading, table_names
from xcsh.sources.source import Found, Source
from xcsh.sources.summary import Row
from xcsh.sources.tally import head_row

if TYPE_CHECKING:  # only a session that is read needs it loaded
    from xcsh.sources.transcript import Transcript

_ROWS_WATCHED, _FEWEST_ROWS_WATCHED = 5000, 2


class Listed(NamedTuple):
    """A top-level session, as the table of sessions shows it."""

    id: object
    cwd: str
    modified: float
    stamp: str = ""  # changes whenever the session does


class Stored(NamedTuple):
    """A session that is about to be read."""

    transcript: "Transcript"  # so far, only its header is filled in
    modified: float
    steps: Iterator[None]  # each adds one more of the agent's messages to the transcript
    texts: Iterator[object] | None = None  # the JSON that those are made from, if it is quick to scan

    def whole(self) -> Iterator[Record]:
        for _ in self.steps:
            pass
        return self.transcript.finished()

    def head(self, path: str) -> Row:
        """Reads no further than the first prompt."""
        entries = self.transcript.entries
        for _ in self.steps:
            if entries and prompts.names_a_session(prompts.typed(next(reversed(entries.values())))):
                break
        return head_row(path, self.transcript.finished(), self.modified)


class DatabaseSource(Source):
    tables: tuple[str, ...]  # the only ones that may be read
    layouts: tuple[set[str], ...]  # the tables by which each version's database is known

    def __init__(self) -> None:
        self._cwds: dict[str, str] = {}  # by path, of the sessions that were found

    @abstractmethod
    def databases(self) -> Iterable[str]:
        """The real paths of the agent's databases."""

    @abstractmethod
    def listing(self, query: Query, database: str, id_start: str, *, stamped: bool) -> Iterable[Listed]:
        """At least the sessions whose id, in lower case, starts so. Their stamps cost the most."""

    @abstractmethod
    def stored(self, query: Query, address: Address, *, in_brief: bool) -> Stored | None:
        """None if there is no such session."""

    def find(self, usual_for: str = "", id_start: str = "") -> Iterable[Found]:
        return [
            found for database in self.databases() for found in self.found_in(database, usual_for, id_start)
        ]

    def found_in(self, database: str, usual_for: str, id_start: str) -> list[Found]:
        try:
            size = os.path.getsize(database)
            with reading(database, self.tables) as query:
                listed = self._listed(query, database, id_start.lower(), stamped=not usual_for)
        except (FileNotFoundError, NotADirectoryError):
            return []
        except (OSError, XcshError) as error:
            return [self.unreadable(database, error)]
        found = []
        for session in listed:
            path = Address(database, string(session.id)).path
            self._cwds[path] = session.cwd
            found.append(Found(self, path, session.stamp, session.modified, size // len(listed)))
        return found

    def unchanged(self, database: str, stamps: dict[str, str]) -> set[str]:
        """Of these sessions of a database, those that are still as their stamps say.

        A failure that may pass, such as a lock, is no sign that any was deleted.
        """
        try:
            with reading(database, self.tables) as query:
                listed = self._listed(query, database)
        except (FileNotFoundError, NotADirectoryError, XcshError):
            return set()
        except OSError:
            return set(stamps)
        now = {Address(database, string(session.id)).path: session.stamp for session in listed}
        return {path for path, stamp in stamps.items() if now.get(path) == stamp}

    def unreadable(self, path: str, error: Exception) -> Found:
        """Stands for a whole store. Reading it raises the cause, which the list then names."""
        return Found(self, path, checksum(error), 0, 0)

    def _listed(
        self, query: Query, database: str, id_start: str = "", *, stamped: bool = True
    ) -> list[Listed]:
        if not table_names(query):  # the agent has only just made the file
            return []
        listed = self.listing(query, database, id_start.encode(errors="replace").decode(), stamped=stamped)
        return [session for session in listed if is_usable_id(session.id)]

    def recognises(self, path: str) -> bool:
        database, session_id = Address.of(path)
        if not session_id and not database.endswith(".db"):
            return False
        return database in self.databases() or any(has_tables(database, tables) for tables in self.layouts)

    def lies_outside(self, path: str, folders: Container[str]) -> bool:
        return path in self._cwds and self._cwds[path] not in folders

    def entries(self, path: str) -> Iterator[Record]:
        with self.opened(path) as stored:
            return stored.whole()

    def skim(self, path: str) -> Iterator[Record]:
        with self.opened(path, in_brief=True) as stored:
            return stored.whole()

    def head(self, path: str, name_within: int = 0) -> Row:
        with self.opened(path) as stored:
            return stored.head(Address.of(path).path)

    def entries_holding(self, path: str, words: list[str]) -> Iterator[Record]:
        from xcsh.sources import traces  # only a search of tool output needs it

        with self.opened(path) as stored:
            if stored.texts is None or traces.may_hold_all(map(as_bytes, stored.texts), words):
                return stored.whole()
        return iter(())

    def opened(self, path: str, *, in_brief: bool = False) -> AbstractContextManager[Stored]:
        """The session can be read until the block ends. In brief, it has only what a skim needs."""
        return self._in_database(path, in_brief=in_brief)

    @contextmanager
    def _in_database(self, path: str, *, in_brief: bool) -> Iterator[Stored]:
        address = Address.of(path)
        with reading(address.database, self.tables) as query:
            if not address.id:
                self._listed(query, address.database)  # says why, if the store cannot be read
                raise XcshError(f"{path} is a database of sessions; name one of them as DATABASE#ID.")
            if not is_usable_id(address.id) or not (stored := self.stored(query, address, in_brief=in_brief)):
                raise NotASessionError(f'{address.database} has no session "{address.id}".')
            yield stored


def is_usable_id(session_id: object) -> bool:
    """Whether it can end a path, and cannot be taken for an option. The agents make no other."""
    text = string(session_id)
    return text.isprintable() and text[:1] not in ("", "-") and "/" not in text and "#" not in text


def rows_watched(sessions: int) -> int:
    """How many of each session's newest rows a stamp looks at, so that no list reads a whole database."""
    return max(_ROWS_WATCHED // max(sessions, 1), _FEWEST_ROWS_WATCHED)


def checksum(state: object) -> str:
    return f"{zlib.crc32(repr(state).encode()):x}"


def as_bytes(column: object) -> bytes:
    return column if isinstance(column, bytes) else string(column).encode()


def parsed(column: object, transcript: "Transcript") -> Record:
    """The JSON object in a column. One that is damaged is empty, and the user is told."""
    data = as_bytes(column)
    record = records.parse(data)
    if record is not None and not records.too_deep(data, record):
        return record
    if data.strip():
        transcript.lose_record()
    return {}
