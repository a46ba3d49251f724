"""Crush: a database in each project, and one file that lists the projects."""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress

from xcsh import files, paths
from xcsh.errors import XcshError
from xcsh.fields import integer, records, string
from xcsh.session.records import parse
from xcsh.sources import homes
from xcsh.sources.database_source import DatabaseSource, Listed, Stored, checksum, rows_watched
from xcsh.sources.databases import Address, Query
from xcsh.sources.source import Found, Launch
from xcsh.sources.summary import Row

_USUAL_FOLDER = ".crush"

_WANTED = "FROM sessions AS listed WHERE coalesce(parent_session_id, '') = '' AND instr(lower(id), ?) = 1"
# Times are whole seconds, so the reply that may still be growing is part of the stamp.
_CHANGES = """
    (SELECT max(rowid) || ' ' || count(*) FROM messages WHERE session_id = listed.id) AS extent,
    (SELECT parts FROM messages WHERE session_id = listed.id AND role = 'assistant'
     ORDER BY rowid DESC LIMIT 1) AS last_reply,
    (SELECT max(updated_at) FROM (
        SELECT updated_at FROM messages WHERE session_id = listed.id ORDER BY rowid DESC LIMIT {watched}
    )) AS last_update
"""


class CrushSource(DatabaseSource):
    agents = ("crush",)
    command = ("crush", "--session", "{id}")
    tables = ("sessions", "messages")
    layouts = ({"sessions", "messages", "goose_db_version"},)

    def __init__(self) -> None:
        super().__init__()
        self._projects: dict[str, str] | None = None  # each database's project

    def databases(self) -> dict[str, str]:
        if self._projects is None:
            self._projects = {}
            with suppress(OSError, XcshError):  # `find` names it
                self._projects = _read_projects()
        return self._projects

    def find(self, usual_for: str = "", id_start: str = "") -> Iterable[Found]:
        try:
            self._projects = _read_projects()
        except (OSError, XcshError) as error:
            return [self.unreadable(homes.crush_projects(), error)]
        return [
            found
            for database, project in self._projects.items()
            if not usual_for or paths.are_one_folder(project, usual_for)
            for found in self.found_in(database, usual_for, id_start)
        ]

    def listing(self, query: Query, database: str, id_start: str, *, stamped: bool) -> Iterator[Listed]:
        (count,) = query("SELECT count(*) AS sessions FROM sessions")
        cwd = self._project_of(database)
        watched = rows_watched(count["sessions"] * len(self.databases()))
        changes = _CHANGES.format(watched=watched) if stamped else "NULL"
        for row in query(f"SELECT *, {changes} {_WANTED}", id_start):
            yield Listed(row["id"], cwd, integer(row.get("updated_at")), checksum((cwd, row)))

    def _project_of(self, database: str) -> str:
        project, folder = os.path.split(os.path.dirname(database))
        return self.databases().get(database) or (project if folder == _USUAL_FOLDER else "")

    def stored(self, query: Query, address: Address, *, in_brief: bool) -> Stored | None:
        from xcsh.sources.crush import messages  # a list of sessions that have not changed reads none

        return messages.stored(query, address.id, self._project_of(address.database), in_brief=in_brief)

    def opened(self, path: str, *, in_brief: bool = False) -> AbstractContextManager[Stored]:
        if path == homes.crush_projects():
            _read_projects()  # says why it cannot be read
        return super().opened(path, in_brief=in_brief)

    def launches(self, row: Row, configured: dict[str, list[str]]) -> list[Launch]:
        folder = os.path.dirname(Address.of(row.path).database)
        if configured.get(row.agent) or folder == paths.resolved(f"{row.cwd}/{_USUAL_FOLDER}"):
            return super().launches(row, configured)
        return [Launch([*self.command, "--data-dir", folder])]


def _read_projects() -> dict[str, str]:
    """Each project's folder, by the path of its database."""
    try:
        listed = parse(files.read_bytes(homes.crush_projects()))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    if listed is None:
        raise XcshError(
            f"{homes.crush_projects()} holds no JSON object, so Crush's sessions cannot be found."
        )
    projects: dict[str, str] = {}
    for project in records(listed.get("projects")):
        cwd = string(project.get("path"))
        database = os.path.join(cwd, string(project.get("data_dir")) or _USUAL_FOLDER, "crush.db")
        if os.path.isabs(database) and os.path.exists(database):
            projects.setdefault(os.path.realpath(database), cwd)
    return projects
