"""Deleting to the trash, restoring from it, and emptying it. Each can be run again after a crash.

A deleted session has a folder TIME-NUMBER, and those of one TIME are a batch. Version 0.1 gave no NUMBER.
"""

import contextlib
import os
import re
import shutil
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from xcsh import files, paths, trees
from xcsh.catalog import claims
from xcsh.catalog.stores import Stores
from xcsh.errors import XcshError, describe
from xcsh.session import artifacts, locks, moving, processes, strays
from xcsh.sources.pi import PiSource, layout
from xcsh.sources.source import WHOLE_FILE
from xcsh.sources.summary import Row
from xcsh.text import count, first_line

_TRASHED = "session.jsonl"
_FOLDER_NAME = r"[0-9]{19}(-[0-9]+)?"


class Batch(NamedTuple):
    """The sessions that were deleted together, by their paths in the trash."""

    deleted: float
    rows: list[Row]


class Contents(NamedTuple):
    """The folders that xcsh has made in the trash, and what they hold."""

    folders: list[str]
    sessions: int
    size: int


class Deletion:
    """One batch on its way to the trash. If a session may be open, it stops before it starts."""

    def __init__(self, stores: Stores, rows: list[Row]) -> None:
        self.rows = [row for row in rows if stores.can_write(row)]
        self._read_only = Counter(row.agent for row in rows if not stores.can_write(row))
        self.trashed: list[str] = []  # where the first so many of `rows` are now
        if not self.rows and len(rows) == 1:
            stores.require_writable(rows[0], "delete")
        _refuse_if_one_is_known_to_be_open(self.rows)
        locks.refuse_if_open(*(row.path for row in self.rows))
        _refuse_if_an_agent_has_one(self.rows)

    @property
    def left_alone(self) -> str:
        """A sentence on the sessions that are not ours to delete, if there are any."""
        counts = [f"{count(number, 'session')} of {agent}" for agent, number in self._read_only.items()]
        return f"Left alone, since xcsh only reads them: {', '.join(counts)}." if counts else ""

    @property
    def deleted(self) -> list[Row]:
        return self.rows[: len(self.trashed)]

    def run(self) -> None:
        """Move the sessions. However it ends, the caller takes those `deleted` out of the cache."""
        if not self.rows:
            return
        strays.gather_all([row.path for row in self.rows])
        trash, agent_dirs = _trash(), layout.agent_dirs()
        with files.FolderLock(trash):
            # Later than every other batch, even if the clock has been set back.
            moment = max([time.time_ns(), *(_moment(name) + 1 for name in files.names_in(trash))])
            for number, row in enumerate(self.rows):
                self._move(row.path, f"{trash}/{moment}-{number:06}/{_TRASHED}", agent_dirs)
        for folder in {os.path.dirname(row.path) for row in self.rows}:
            files.sweep_drafts(folder)  # they hold copies of sessions

    def _move(self, path: str, trashed: str, agent_dirs: Iterable[str]) -> None:
        with locks.held(path):
            try:
                files.publish(_origin_file(trashed), [os.fsencode(path)])
                moving.move(path, trashed, artifacts.folder_of(path, agent_dirs))
            except BaseException:
                if os.path.exists(path) and not _only_in_trash(path, trashed):
                    shutil.rmtree(os.path.dirname(trashed), ignore_errors=True)
                raise
            finally:
                if os.path.exists(trashed):
                    self.trashed.append(trashed)


def _refuse_if_one_is_known_to_be_open(rows: list[Row]) -> None:
    """Go by locks, hand-offs and hooks, which also know a session that has not been written to since."""
    claimed = claims.claimed()
    for row in rows:
        is_held = locks.is_held(row.path)
        if is_held or row.path in claimed or row.id in claimed:
            where = "another xcsh" if is_held else row.agent
            # Its path would push the reason off the picker's one line.
            raise XcshError(f'"{first_line(row.name, 30)}" is open in {where}; close it there first.')


def _refuse_if_an_agent_has_one(rows: list[Row]) -> None:
    agents = processes.agents(layout.PROCESS_NAMES)
    neighbours = defaultdict(list)
    for row in rows:
        neighbours[row.agent, row.cwd, os.path.dirname(row.path)].append(row.path)
    for (name, cwd, _), session_paths in neighbours.items():
        if here := [agent for agent in agents if agent.name == name and agent.cwd == paths.resolved(cwd)]:
            newest = max(session_paths, key=os.path.getmtime)  # if that is not open, no older one is
            if processes.is_being_written(newest, here):
                raise XcshError(f"{name} is running and seems to have {newest} open; quit it first.")


def _only_in_trash(path: str, trashed: str) -> bool:
    """The file at the old path may be a stray by now, and not the session."""
    return os.path.exists(trashed) and not files.same_bytes(path, trashed)


def _trash() -> str:
    return paths.user_dir("data", "trash")


def _moment(folder_name: str) -> int:
    """When a folder's batch was deleted, in nanoseconds; 0 if the name is not one of ours."""
    return int(folder_name.partition("-")[0]) if re.fullmatch(_FOLDER_NAME, folder_name) else 0


def _origin_file(trashed: str) -> str:
    return os.path.join(os.path.dirname(trashed), "origin")


def origin(trashed: str) -> str:
    """The path that a deleted session had."""
    return paths.upgraded(os.fsdecode(files.read_bytes(_origin_file(trashed))))


def batches() -> Iterator[Batch]:
    """What is in the trash, the last deleted first. A batch is read only when it is wanted."""
    trash, source = _trash(), PiSource()
    for moment, names in groupby(sorted(filter(_moment, files.names_in(trash)), reverse=True), _moment):
        rows = []
        for name in names:
            with contextlib.suppress(OSError, XcshError):
                rows.append(source.head(os.path.join(trash, name, _TRASHED), WHOLE_FILE))
        if rows:
            yield Batch(moment / 1e9, rows)


def sessions() -> list[Row]:
    return [row for batch in batches() for row in batch.rows]


def restore(trashed: str) -> str:
    """Bring a session back, and return where it now is: at its old path, or a free one beside it."""
    folder = os.path.dirname(trashed)
    with files.FolderLock(os.path.dirname(folder)):  # or a purge could take half of it
        path = origin(trashed)
        with locks.held(trashed):
            strays.join(path, trashed)
            path = moving.move(trashed, path, trashed.removesuffix(".jsonl"))
        files.discard(_origin_file(trashed))
        with contextlib.suppress(OSError):  # something that is not ours to delete is in it
            os.rmdir(folder)
    return path


def restore_all(trashed: list[str]) -> tuple[list[str], str]:
    """Bring back all that can come. Returns their paths, and a sentence on the rest if there are any."""
    restored, reasons = [], []
    for path in trashed:
        try:
            restored.append(restore(path))
        except (OSError, XcshError) as error:
            reasons.append(describe(error))
    if not reasons:
        return restored, ""
    return restored, f"Could not restore {count(len(reasons), 'session')}: {reasons[0]}"


def contents() -> Contents:
    trash = _trash()
    named = [os.path.join(trash, name) for name in files.names_in(trash) if _moment(name)]
    folders = [folder for folder in named if os.path.isdir(folder) and not os.path.islink(folder)]
    held = sum(os.path.lexists(f"{folder}/{_TRASHED}") for folder in folders)
    return Contents(folders, held, sum(map(trees.size, folders)))


def purge(seen: Contents) -> None:
    """Remove for good what the user has been shown, and so nothing that was deleted since."""
    with files.FolderLock(_trash()):
        for folder in seen.folders:
            if os.path.isdir(folder) and not os.path.islink(folder):
                files.discard(f"{folder}/{_TRASHED}")  # first, so that none is left without its artifacts
                shutil.rmtree(folder)
