"""All the sources that are in use, as one."""

import os
from collections.abc import Iterator

from xcsh import paths
from xcsh.errors import UsageError, XcshError
from xcsh.session.tree import Session
from xcsh.sources.pi import PiSource
from xcsh.sources.registry import OTHER_SOURCES
from xcsh.sources.source import WHOLE_FILE, Found, Source
from xcsh.sources.summary import Row


class Stores:
    """Every agent's store, or the one flat folder that replaces them all."""

    def __init__(self, session_dir: str = "") -> None:
        self.session_dir = session_dir and paths.absolute(session_dir)
        if os.path.isfile(self.session_dir):
            raise UsageError(f"--session-dir needs a folder, and {session_dir} is a file.")
        self.own = PiSource(self.session_dir)
        self._sources: list[Source] = [self.own, *(source() for source in OTHER_SOURCES)]

    def find(self, usual_for: str = "", id_start: str = "") -> Iterator[Found]:
        for source in [self.own] if self.session_dir else self._sources:
            yield from source.find(usual_for, id_start)

    def row_at(self, path: str, name_within: int = WHOLE_FILE) -> Row:
        """The head of the session at a path, in a store or not. Our own source says why there is none."""
        source = next((source for source in self._sources if source.recognises(path)), self.own)
        return source.head(path, name_within)

    def source_of(self, row: Row) -> Source:
        return next(source for source in self._sources if row.agent in source.agents)

    def load(self, row: Row) -> Session:
        return self.source_of(row).load(row)

    def can_write(self, row: Row) -> bool:
        return self.source_of(row).can_write(row.path)

    def require_writable(self, row: Row, verb: str) -> None:
        if not self.can_write(row):
            raise XcshError(
                f"xcsh only reads {row.path}, which is {row.agent}'s own, and will not {verb} it."
            )
