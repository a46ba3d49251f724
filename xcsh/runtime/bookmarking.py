"""Making the live session this terminal's."""

from collections.abc import Callable
from itertools import islice

from xcsh.catalog import bookmarks
from xcsh.runtime.live import LiveSession


def bookmark(live: LiveSession) -> None:
    bookmarks.write(live.cwd, live.session.path, fresh=live.session.stamp is None)


def once_spoken_in(live: LiveSession) -> Callable[[], None]:
    """For after each save. It bookmarks at the first new message, and after a move to another file."""
    marked, entries_at_opening = "", len(live.session.entries)

    def on_saved() -> None:
        nonlocal marked
        session = live.session
        if session.stamp and marked != session.path:
            added = islice(session.entries.values(), entries_at_opening, None)
            if any(entry.kind == "message" for entry in added):
                marked = session.path
                bookmark(live)

    return on_saved
