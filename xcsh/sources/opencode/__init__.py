"""opencode: its databases, and the JSON files that it kept before them, as one list."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext

from xcsh import files
from xcsh.sources import homes
from xcsh.sources.database_source import DatabaseSource, Listed, Stored, rows_watched
from xcsh.sources.databases import Address, Query
from xcsh.sources.opencode import storage, tables
from xcsh.sources.source import Found, Launch, found_file
from xcsh.sources.summary import Row


class OpencodeSource(DatabaseSource):
    agents = ("opencode",)
    command = ("opencode", "--session", "{id}")
    tables = tables.READABLE
    layouts = ({"session", "message", "part"}, {"session_v2", "session_message"})

    def databases(self) -> Iterable[str]:
        """Each release channel has its own."""
        folder = homes.opencode_data()
        names = [name for name in files.names_in(folder) if name.startswith("opencode")]
        others = [os.path.realpath(f"{folder}/{name}") for name in sorted(names) if name.endswith(".db")]
        return dict.fromkeys([homes.opencode_database(), *others])

    def listing(self, query: Query, database: str, id_start: str, *, stamped: bool) -> Iterable[Listed]:
        return tables.listing(query, database, id_start, stamped=stamped)

    def stored(self, query: Query, address: Address, *, in_brief: bool) -> Stored | None:
        from xcsh.sources.opencode import rows  # a list of sessions that have not changed reads none

        return rows.stored(query, address, in_brief=in_brief)

    def find(self, usual_for: str = "", id_start: str = "") -> Iterable[Found]:
        """One copy of each session: the one that was used last, and a database's before a file."""
        by_id: dict[str, Found] = {}
        for found in sorted(super().find(usual_for, id_start), key=lambda found: -found.modified):
            by_id.setdefault(found.path.rpartition("#")[2], found)
        in_files = dict(storage.session_files(f"{homes.opencode_data()}/storage"))
        watched = rows_watched(len(in_files) * storage.COST_IN_ROWS)
        for path in sorted(in_files, key=lambda path: -in_files[path].st_mtime):
            session_id = storage.id_of(path)
            if session_id not in by_id and session_id.lower().startswith(id_start.lower()):
                stamp = "" if usual_for else storage.messages_stamp(path, watched)
                by_id[session_id] = found_file(self, path, in_files[path], stamp)
        return by_id.values()

    def recognises(self, path: str) -> bool:
        return storage.is_session_file(path) or super().recognises(path)

    def opened(self, path: str, *, in_brief: bool = False) -> AbstractContextManager[Stored]:
        if not storage.is_session_file(path):
            return super().opened(path, in_brief=in_brief)
        from xcsh.sources.opencode import documents

        return nullcontext(documents.stored(path, in_brief=in_brief))

    def launches(self, row: Row, configured: dict[str, list[str]]) -> list[Launch]:
        """opencode looks in one database only, so it is told of any other."""
        launches = super().launches(row, configured)
        database, session_id = Address.of(row.path)
        if not session_id or database == homes.opencode_database():
            return launches
        return [launch._replace(environment=(("OPENCODE_DB", database),)) for launch in launches]
