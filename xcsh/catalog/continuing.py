"""What `--continue` means in this terminal: the session that it has bookmarked, or else a guess."""

import os
from typing import NamedTuple

from xcsh import paths
from xcsh.catalog import bookmarks, claims, targets
from xcsh.catalog.scopes import Project
from xcsh.catalog.stores import Stores
from xcsh.errors import XcshError
from xcsh.session import locks, processes
from xcsh.sources.pi import layout
from xcsh.sources.summary import Row
from xcsh.text import age

ASKING_INSTEAD = "This terminal has no session here, and the newest is open elsewhere."
NOTHING_SAID = "this terminal last began a new one, and nothing was said in it."


class Followed(NamedTuple):
    """Where a bookmark leads."""

    row: Row | None  # None for a new session in which nothing was said
    inherited_at: str = ""

    @property
    def why(self) -> str:
        if self.inherited_at:
            return f"Continuing the session that pane {self.inherited_at} had before tmux was restarted."
        return "Continuing this terminal's last session."


class OpenElsewhereError(XcshError):
    """The newest session is no guess to make, since somebody is at work in it."""

    def __init__(self, row: Row) -> None:
        where = "another xcsh" if locks.is_held(row.path) else row.agent
        super().__init__(f'Session "{row.id}" is open in {where}; use --fork {row.id}')


def follow_bookmark(stores: Stores, project: Project) -> Followed | None:
    """None if this terminal has no bookmark here, or its session is gone."""
    bookmark = bookmarks.read(project, layout.bookmark_folders()) or bookmarks.inherited(project.cwd)
    if not bookmark or stores.session_dir not in ("", os.path.dirname(bookmark.path)):
        return None
    if bookmark.fresh and not os.path.exists(bookmark.path):
        return Followed(None)
    try:
        if os.path.isabs(bookmark.path):
            row = stores.row_at(bookmark.path, name_within=0)
        else:
            row, *others = targets.resolve(stores, project, bookmark.path)
            if others:
                return None
    except (OSError, XcshError):
        return None
    if stores.is_foreign(row) and not row.messages:  # its agent would refuse to resume it
        return Followed(None)
    return Followed(row, bookmark.inherited_at)


def why_guessed(row: Row) -> str:
    return f"Continuing the project's newest session ({age(row.modified)}): this terminal has none here."


def is_open_elsewhere(row: Row) -> bool:
    if locks.is_held(row.path) or not claims.claimed().isdisjoint((row.path, row.id)):
        return True
    if row.agent not in layout.PROCESS_NAMES.values():
        return False
    running = processes.agents(layout.PROCESS_NAMES)
    here = [agent for agent in running if agent.name == row.agent and agent.cwd == paths.resolved(row.cwd)]
    return bool(here) and processes.is_being_written(row.path, here)
