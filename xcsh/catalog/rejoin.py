"""Finding the session, moved or deleted, that each stray file in the stores belongs to."""

import contextlib
import os
from collections.abc import Callable

from xcsh.catalog import trash
from xcsh.errors import XcshError
from xcsh.session import locks, strays
from xcsh.sources.summary import Row


def rejoin(unreadable: list[Row], all_rows: Callable[[], list[Row]]) -> bool:
    """Join the strays among `unreadable` to their sessions, and say whether any file has changed."""
    changed = False
    for stray in [row.path for row in unreadable if strays.is_stray(row.path)]:
        with contextlib.suppress(OSError, XcshError):  # it stays, and is tried again at the next listing
            changed |= _join_moved(stray, all_rows()) or _join_deleted(stray)
    return changed


def _join_moved(stray: str, rows: list[Row]) -> bool:
    name = os.path.basename(stray)
    for row in rows:
        if (
            row.id
            and row.path.endswith(".jsonl")
            and (name.endswith(f"_{row.id}.jsonl") or name == os.path.basename(row.path))
        ):
            with locks.held(row.path):
                if strays.join(stray, row.path):
                    return True
    return False


def _join_deleted(stray: str) -> bool:
    """A session in which its user went on talking was not done with, so it comes back."""
    for row in trash.sessions():
        if trash.origin(row.path) == stray and strays.continues(stray, row.path):
            trash.restore(row.path)
            return True
    return False
