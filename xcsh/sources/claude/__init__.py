"""Claude Code: one JSONL file for each session, named for its id, in a folder named for its project."""

import os
from collections.abc import Container, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from xcsh import files
from xcsh.fields import Record
from xcsh.sources import homes, jsonl
from xcsh.sources.claude import store
from xcsh.sources.source import Found, Launch, files_in, found_file, unfinished_by_its_end
from xcsh.sources.summary import Row
from xcsh.sources.tally import head_row

if TYPE_CHECKING:
    from xcsh.sources.claude.reader import Reader

_PLAIN_CWD = rb'(?s)(?>.*?"cwd":)"([^"\\]*)","sessionId":'  # the first, if it is a line's own


class ClaudeSource(jsonl.JsonlSource):
    agents = ("claude",)
    command = ("claude", "--resume", "{id}")

    @cached_property
    def _projects(self) -> str:
        return homes.claude_projects()

    def _reader(self, path: str) -> "Reader":
        from xcsh.sources.claude.reader import Reader  # only a changed file is read

        return Reader(path, is_in_store=store.holds(self._projects, path))

    def find(self, usual_for: str = "", id_start: str = "") -> Iterator[Found]:
        start = id_start.lower()

        def is_wanted(name: str) -> bool:
            is_session = name.endswith(".jsonl") and not name.startswith((".", store.SUB_AGENT))
            return is_session and name.lower().startswith(start)

        names = files.names_in(self._projects)
        if names and usual_for:
            usual = store.folder_name_start(usual_for)
            names = [name for name in names if name[: store.FOLDER_NAME_LIMIT] == usual]
        for folder in (f"{self._projects}/{name}" for name in names):
            real = os.path.realpath(folder) if os.path.islink(folder) else folder
            for path, status in files_in(real, is_wanted):
                yield found_file(self, path, status)

    def recognises(self, path: str) -> bool:
        if store.holds(self._projects, path):
            return path.endswith(".jsonl") and os.path.isfile(path)
        return self._reader(path).has_a_turn()

    def entries(self, path: str) -> Iterator[Record]:
        return self._reader(path).whole()

    def skim(self, path: str) -> Iterator[Record]:
        return self._reader(path).in_brief()

    def head(self, path: str, name_within: int = 0) -> Row:
        opening = self._reader(path).opening(name_within)
        return head_row(path, opening) if opening else super().head(path)

    def ends_unfinished(self, found: Found) -> bool:
        return unfinished_by_its_end(found, self._reader(found.path).ending)

    def lies_outside(self, path: str, folders: Container[str]) -> bool:
        return jsonl.plainly_outside(path, _PLAIN_CWD, folders, within=1 << 13)

    def launches(self, row: Row, configured: dict[str, list[str]]) -> list[Launch]:
        """Claude Code finds a session by id only in its store, and only if the id is a UUID."""
        if configured.get(row.agent) or (store.holds(self._projects, row.path) and store.is_uuid(row.id)):
            return super().launches(row, configured)
        return [Launch(["claude", "--resume", "{path}"])]
