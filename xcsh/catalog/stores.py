"""All the sources that are in use, as one."""

import os
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from xcsh import paths
from xcsh.catalog import names
from xcsh.errors import UsageError, XcshError
from xcsh.sources.pi import PiSource
from xcsh.sources.registry import OTHER_AGENTS, new_source, places_of
from xcsh.sources.source import WHOLE_FILE, Found, Source
from xcsh.sources.summary import Row

if TYPE_CHECKING:  # a list loads no session
    from xcsh.session.tree import Session


class Stores:
    """Every agent's store, or the one flat folder that replaces them all. `agents` narrows them."""

    def __init__(self, session_dir: str = "", agents: Collection[str] = ()) -> None:
        self.agents = tuple(agents)
        self.session_dir = session_dir and paths.absolute(session_dir)
        if os.path.isfile(self.session_dir):
            raise UsageError(f"--session-dir needs a folder, and {session_dir} is a file.")
        self.own = PiSource(self.session_dir)
        self._sources: dict[str, Source] = dict.fromkeys(self.own.agents, self.own)

    def find(self, usual_for: str = "", id_start: str = "") -> Iterator[Found]:
        for source in self._in_use():
            yield from source.find(usual_for, id_start)

    def _in_use(self) -> Iterator[Source]:
        if any(map(self.lists, self.own.agents)):
            yield self.own
        for agent in () if self.session_dir else OTHER_AGENTS:
            if self.lists(agent) and places_of(agent):
                yield self.source_for(agent)

    def places(self) -> str:
        """Differs whenever `find` would look elsewhere."""
        return ascii([self.agents, self.own.places(), *map(places_of, OTHER_AGENTS)])

    def unchanged_in_databases(self, stamps: dict[str, str]) -> set[str]:
        """Of sessions that `find` did not give, those that a database still has as their stamps say."""
        if not any("#" in path for path in stamps):  # as is usual, and then these need not be loaded
            return set()
        from xcsh.sources.database_source import DatabaseSource
        from xcsh.sources.databases import Address

        by_database: dict[str, dict[str, str]] = {}
        for path, stamp in stamps.items():
            if (address := Address.of(path)).id:
                by_database.setdefault(address.database, {})[path] = stamp
        sources = [
            source for source in map(self.source_for, OTHER_AGENTS) if isinstance(source, DatabaseSource)
        ]
        unchanged: set[str] = set()
        for database, its_stamps in by_database.items():
            owners = [source for source in sources if database in source.databases()]
            owners = owners or [source for source in sources if source.recognises(next(iter(its_stamps)))]
            for source in owners:
                unchanged |= source.unchanged(database, its_stamps)
        return unchanged

    def lists(self, agent: str) -> bool:
        return not self.agents or agent in self.agents

    def row_at(self, path: str, name_within: int = WHOLE_FILE) -> Row:
        """The head of the session at a path, in a store or not. Our own source says why there is none."""
        sources = map(self.source_for, (self.own.agents[0], *OTHER_AGENTS))
        source = next((source for source in sources if source.recognises(path)), self.own)
        return source.head(path, name_within)

    def source_of(self, row: Row) -> Source:
        return self.source_for(row.agent)

    def source_for(self, agent: str) -> Source:
        if agent not in self._sources:
            self._sources[agent] = new_source(agent)
        return self._sources[agent]

    def is_foreign(self, row: Row) -> bool:
        """Whether the session is in another format than ours, so that its own agent is to continue it."""
        return self.source_of(row) is not self.own

    def load(self, row: Row) -> "Session":
        session = self.source_of(row).load(row)
        session.given_name = self._given_name(row)
        return session

    def with_given_name(self, row: Row) -> Row:
        """For a row that does not come from the cache, which has these names already."""
        return row._replace(title=self._given_name(row) or row.title)

    def _given_name(self, row: Row) -> str:
        return "" if self.can_write(row) else names.load().get(names.key(row.id), "")

    def rename(self, row: Row, name: str) -> None:
        """In the session's own file, where xcsh may write to that."""
        from xcsh.session import titles  # these two bring the locks and the copying, which no list needs
        from xcsh.session.writer import Writer

        if self.can_write(row):
            with Writer(self.load(row), os.path.dirname(row.path)) as writer:
                titles.rename(writer, name)
        else:
            names.give(row.id, titles.checked_name(name))

    def can_write(self, row: Row) -> bool:
        return self.source_of(row).can_write(row.path)

    def require_writable(self, row: Row, verb: str) -> None:
        if not self.can_write(row):
            raise XcshError(
                f"xcsh only reads this session of {row.agent}'s, and will not {verb} it: {row.path}"
            )
