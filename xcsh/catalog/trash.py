"""Deleting to the trash, and restoring from it. Each can be run again after a crash."""

import contextlib
import os
import shutil
import time

from xcsh import files, paths
from xcsh.catalog.stores import Stores
from xcsh.errors import XcshError
from xcsh.session import artifacts, locks, moving, processes, strays
from xcsh.sources.pi import PiSource, layout
from xcsh.sources.source import WHOLE_FILE
from xcsh.sources.summary import Row

_TRASHED = "session.jsonl"


def check_deletable(stores: Stores, rows: list[Row]) -> None:
    """Raise if any session is not ours to delete, or may be open, so that a batch stops before it starts."""
    for row in rows:
        stores.require_writable(row, "delete")
    locks.refuse_if_any_open([row.path for row in rows])
    agents = processes.agents(layout.PROCESS_NAMES)
    for row in rows:
        here = [agent for agent in agents if agent.name == row.agent and agent.cwd == paths.resolved(row.cwd)]
        if here and processes.is_being_written(row.path, here):
            raise XcshError(f"{row.agent} is running and seems to have {row.path} open; quit it first.")


def delete(stores: Stores, row: Row) -> str:
    """Move a session to the trash, and return its path there. The caller takes it out of the cache."""
    check_deletable(stores, [row])
    strays.gather(row.path)
    trashed = os.path.join(paths.user_dir("data", "trash"), str(time.time_ns()), _TRASHED)
    with locks.held(row.path):
        try:
            files.publish(_origin_file(trashed), [os.fsencode(row.path)])
            moving.move(row.path, trashed, artifacts.folder_of(row.path, layout.agent_dirs()))
        except BaseException:
            if os.path.exists(row.path) and not _only_in_trash(row.path, trashed):
                shutil.rmtree(os.path.dirname(trashed), ignore_errors=True)
            raise
    files.sweep_drafts(os.path.dirname(row.path))  # they hold copies of sessions
    return trashed


def _only_in_trash(path: str, trashed: str) -> bool:
    """The file at the old path may be a stray by now, and not the session."""
    return os.path.exists(trashed) and not files.same_bytes(path, trashed)


def _origin_file(trashed: str) -> str:
    return os.path.join(os.path.dirname(trashed), "origin")


def origin(trashed: str) -> str:
    """The path that a deleted session had."""
    return paths.upgraded(os.fsdecode(files.read_bytes(_origin_file(trashed))))


def sessions() -> list[Row]:
    """What is in the trash, the last deleted first."""
    folder = paths.user_dir("data", "trash")
    source, rows = PiSource(), []
    for name in sorted(files.names_in(folder), reverse=True):
        with contextlib.suppress(OSError, XcshError):
            rows.append(source.head(os.path.join(folder, name, _TRASHED), WHOLE_FILE))
    return rows


def restore(trashed: str) -> str:
    """Bring a session back, and return where it now is: at its old path, or a free one beside it."""
    path = origin(trashed)
    with locks.held(trashed):
        strays.join(path, trashed)
        path = moving.move(trashed, path, trashed.removesuffix(".jsonl"))
    files.discard(_origin_file(trashed))
    with contextlib.suppress(OSError):  # something that is not ours to delete is in it
        os.rmdir(os.path.dirname(trashed))
    return path
