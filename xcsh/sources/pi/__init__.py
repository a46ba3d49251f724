"""pi, oh-my-pi and the TypeScript xcsh, whose format is also ours, and the only one that we write."""

import os
from codecs import BOM_UTF8
from collections.abc import Callable, Container, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, BinaryIO

from xcsh import files, paths
from xcsh.errors import NotASessionError
from xcsh.fields import Record
from xcsh.session import naming, records
from xcsh.sources import jsonl
from xcsh.sources.pi import layout, resume, scan
from xcsh.sources.source import Found, Launch, Source, files_in, found_file, unfinished_by_its_end
from xcsh.sources.summary import UNCOUNTED, Row, Summary, row_from_header

if TYPE_CHECKING:  # as in any source, what reads a whole session is loaded only once one is read
    from xcsh.session.tree import Session

_TIME_LENGTH = len("2026-01-31T09-30-00-000")


class PiSource(Source):
    """`session_dir` is one flat folder that replaces all the stores."""

    agents = layout.AGENTS

    def __init__(self, session_dir: str = "") -> None:
        self._session_dir = session_dir

    @cached_property
    def _roots(self) -> dict[str, str]:
        return layout.store_roots()

    def in_project_folder(self, path: str) -> bool:
        return not self._session_dir and layout.root_of(path) in self._roots

    def folder_for(self, cwd: str) -> str:
        """Where a new session of this project goes."""
        name = os.fsencode(layout.folder_name(cwd))[-255:].decode(errors="ignore")
        return self._session_dir or os.path.realpath(paths.home(".xcsh/agent/sessions", name))

    def find(self, usual_for: str = "", id_start: str = "") -> Iterator[Found]:
        def is_wanted(name: str) -> bool:
            if not name.endswith((".jsonl", records.PACKED)) or name.startswith((".", "__advisor")):
                return False
            return not id_start or _id_may_start(name, id_start.lower())

        for folder in self._folders(usual_for):
            store_agent = self._roots.get(os.path.dirname(folder), "")
            for path, status in files_in(folder, is_wanted):
                yield found_file(self, path, status, store_agent)

    def places(self) -> list[str]:
        return [self._session_dir] if self._session_dir else [*self._roots, *layout.flat_folders(paths.cwd())]

    def _folders(self, usual_for: str) -> list[str]:
        if self._session_dir:
            return [self._session_dir]
        found = layout.flat_folders(usual_for or paths.cwd())
        for root in self._roots:
            names = (
                {layout.folder_name(usual_for, a) for a in self.agents} if usual_for else files.names_in(root)
            )
            for folder in (f"{root}/{name}" for name in names):
                found.append(os.path.realpath(folder) if os.path.islink(folder) else folder)
        return found

    def recognises(self, path: str) -> bool:
        try:
            with records.opened(path, scan.PREFIX) as file:
                return bool(records.read_header(file, path))
        except (OSError, NotASessionError):
            return False

    def entries(self, path: str) -> Iterator[Record]:
        from xcsh.session.versions import entries_after

        return self._read(path, entries_after)

    def summary(self, path: str) -> Summary:
        from xcsh.sources.pi.skim import skim

        with records.opened(path) as file:
            header, slot = self._read_header(file, path)
            tally = skim(header, records.lines(file, path), _unwanted(header, slot))
        return tally.summary(path)

    def entries_holding(self, path: str, words: list[str]) -> Iterator[Record]:
        if not jsonl.may_hold([path], words):
            return iter(())
        from xcsh.sources.pi.skim import entries_holding

        return self._read(path, lambda header, lines: entries_holding(header, lines, words))

    def _read(
        self, path: str, read: Callable[[Record, Iterator[bytes]], Iterator[Record]]
    ) -> Iterator[Record]:
        with records.opened(path) as file:
            header, slot = self._read_header(file, path)
            yield header
            unwanted = _unwanted(header, slot)
            entries = read(header, records.lines(file, path))
            yield from (entry for entry in entries if entry.get("type") not in unwanted)

    def _read_header(self, file: BinaryIO, path: str) -> tuple[Record, Record | None]:
        """With what a row needs added to the header."""
        has_bom = file.read(len(BOM_UTF8)) == BOM_UTF8
        file.seek(0)
        header, slot = records.read_header(file, path)
        agent, title = self._agent_of(header, slot, path), naming.title(header, slot, None)
        return {**header, "agent": agent, "title": title, "hasBom": has_bom}, slot

    def _agent_of(self, header: Record, slot: Record | None, path: str) -> str:
        return layout.agent_of(header, slot, self._roots.get(layout.root_of(path), ""))

    def head(self, path: str, name_within: int = 0) -> Row:
        with records.opened(path, scan.PREFIX) as file:
            header, slot = self._read_header(file, path)
            first = scan.first_prompt(file)
            if naming.fixed_title(header, slot) is None and self.can_write(path):
                header["title"] = naming.title(header, slot, scan.last_name(file, name_within))
            return row_from_header(path, header)._replace(
                first=first or "",
                messages=0 if first is None else UNCOUNTED,
                modified=os.fstat(file.fileno()).st_mtime,
            )

    def ends_unfinished(self, found: Found) -> bool:
        if found.path.endswith(records.PACKED):
            return super().ends_unfinished(found)
        return unfinished_by_its_end(found, lambda within: jsonl.tail(found.path, within))

    def lies_outside(self, path: str, folders: Container[str]) -> bool:
        return jsonl.plainly_outside(path, scan.PLAIN_CWD, folders)

    def load(self, row: Row) -> "Session":
        from xcsh.session.load import load
        from xcsh.sources.pi.owners import owner

        return load(
            row.path, lambda read: owner(self._agent_of(read.header, read.slot, read.path), read.path)
        )

    def can_write(self, path: str) -> bool:
        return not path.endswith(records.PACKED)

    def commands(self, agent: str, configured: dict[str, list[str]]) -> list[list[str]]:
        return resume.commands(agent, configured)

    def launches(self, row: Row, configured: dict[str, list[str]]) -> list[Launch]:
        if not self.can_write(row.path):
            return []
        return resume.launches(
            row, configured, self._profiles.of(row.path) if row.agent == layout.OMP else ""
        )

    @cached_property
    def _profiles(self) -> layout.OmpProfiles:
        return layout.OmpProfiles()


def _unwanted(header: Record, slot: Record | None) -> tuple[str, ...]:
    """The types of entry that do not count in this file."""
    return () if naming.fixed_title(header, slot) is None else ("session_info",)


def _id_may_start(file_name: str, start: str) -> bool:
    """The usual name is a time, `Z_` and the id."""
    time, _, rest = file_name.partition("Z_")
    return len(time) != _TIME_LENGTH or not time[:4].isdigit() or rest.lower().startswith(start)
