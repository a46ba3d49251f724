"""The picker without its screen: a query, its hits, a selection, and what can be done to a row."""

from __future__ import annotations

import time
from itertools import islice

from xcsh import paths
from xcsh.catalog.query import Query
from xcsh.catalog.row import UNCOUNTED
from xcsh.catalog.search import Hit, search
from xcsh.errors import XcshError, describe
from xcsh.session import locks
from xcsh.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterator

    from xcsh.catalog.listing import Catalog
    from xcsh.catalog.row import Row
    from xcsh.catalog.stores import Project
    from xcsh.runtime.live import LiveSession

_STAND_INS = 40
_FIRST_FRAME_SECONDS = 0.015
_RELIST_SECONDS = 0.15


def _nothing(row: Row) -> bool:
    """The filter of a query that cannot be read."""
    return False


class Finder:
    """Loading and searching go on in `work`, a slice at a time. `only` limits the rows to some candidates.

    `purpose` is what Enter does: `resume`, `open`, `pick`, or the command whose target was ambiguous.
    """

    def __init__(
        self,
        catalog: Catalog,
        project: Project,
        *,
        everywhere: bool = False,
        only: list[Row] | None = None,
        live: LiveSession | None = None,
        purpose: str = "resume",
    ) -> None:
        self.catalog, self.project, self.live = catalog, project, live
        catalog.niceness = 10
        self.everywhere = everywhere or only is not None
        self.only = only
        self.current = live.session.path if live else ""
        self.purpose = purpose
        self.hits: list[Hit] = []
        self.index = 0
        self.notice = ""
        self.rows: list[Row] = []
        self.query = Query("")
        self._held = ""  # the path that the selection stays on
        self._trashed: list[str] = []
        self._stand_ins: list[Row] | None = None
        self._search: Iterator[Hit | None] | None = None
        self._found: list[Hit] = []
        self._searched = 0
        self._load: Generator[None, None, None] | None = None
        self._indexing: Generator[None, None, None] | None = None
        self._listed_at = 0.0
        self.reload()

    @property
    def loading(self) -> bool:
        return self._load is not None

    @property
    def busy(self) -> bool:
        return bool(self._load or self._search or self._indexing)

    @property
    def heading(self) -> str:
        place = "matches" if self.only else paths.tilde(self.scope.cwd) if self.scope else "all projects"
        title = "Resume" if self.allows("pin") else f"xcsh {self.purpose}"
        parts = (title, one_line(place), f"{len(self.hits)} of {len(self.rows)}", self._activity())
        return " · ".join(filter(None, parts))

    def allows(self, action: str) -> bool:
        """Nothing may take the place of a command that is waiting for its target."""
        if action in ("open", "rename", "pin", "delete", "undo"):
            return self.purpose in ("resume", "open") or (self.purpose == "pick" and action != "open")
        return True

    def empty_notice(self, how_to_widen: str) -> str:
        if self.query.filters == [_nothing]:
            return ""
        text = "Nothing matches." if self.rows else "No sessions found."
        return f"{text} {how_to_widen} looks in all projects." if self.scope else text

    def mark(self, row: Row) -> str:
        return "current" if row.path == self.current else "open elsewhere" if locks.is_held(row.path) else ""

    def _activity(self) -> str:
        if self._load or (self._indexing and self.catalog.progress < 1):
            return f"{'reading' if self._load else 'indexing'} {self.catalog.progress:.0%}"
        if self._search and self.query.in_tools:
            return f"searching {self._searched / max(len(self.rows), 1):.0%}"
        if self._search and self.query.terms:
            return "searching"
        return "allowing a typo" if self.hits and self.hits[0].corrected else ""

    @property
    def selected(self) -> Row | None:
        return self.hits[self.index].row if self.hits else None

    @property
    def scope(self) -> Project | None:
        return None if self.everywhere or self.query.names_folder else self.project

    def close(self) -> None:
        for task in filter(None, (self._load, self._indexing)):
            task.close()
        self._load = self._indexing = None

    def reload(self) -> None:
        self.close()
        folders = {row.cwd for row in self.only or ()}
        self._load = self.catalog.refreshing(folders or self.scope)
        self._search, self._stand_ins, self._listed_at = None, None, 0.0

    def toggle_scope(self) -> None:
        self._hold()
        self.everywhere, self.only = not self.everywhere or bool(self.only), None
        self.reload()

    def set_query(self, text: str) -> None:
        scope, self.notice, self._held, self.index = self.scope, "", "", 0
        try:
            self.query = Query(text, typing=True)
        except (OSError, XcshError) as error:
            self.notice, self.query = describe(error), Query("")
            self.query.filters.append(_nothing)
        self.hits = []
        if self.scope is not scope:
            self.reload()
        else:
            self._start_search()
            self.hits = self._found

    def move(self, distance: int) -> None:
        self.index = max(0, min(self.index + distance, len(self.hits) - 1))
        self._hold()

    def _hold(self) -> None:
        self._held = self.selected.path if self.selected else ""

    def begin(self) -> None:
        """Do just enough for a first frame; or, if this project has no row to show, find that out."""
        deadline = 0.0
        while self.loading and not self.catalog.has_much_to_read and not 0 < deadline < time.monotonic():
            self._load_step()
            deadline = deadline or time.monotonic() + _FIRST_FRAME_SECONDS
        if self.loading:
            self._list()
        while self.loading and not self.rows:
            self.work(_FIRST_FRAME_SECONDS)

    def work(self, seconds: float, enough: int = 0) -> None:
        """Go on for about that long, or until there are `enough` hits or all that there will be."""
        deadline = 0.0
        while self.busy:
            answered = not self._search or (self.hits is self._found and len(self.hits) >= enough)
            if enough and answered and not self.loading:
                return
            if 0 < deadline < time.monotonic():
                if self._load and not self._search and self._listed_at < deadline - _RELIST_SECONDS:
                    self._list()
                return
            if self._search:
                self._search_step()
            elif self._load:
                self._load_step()
            elif self._indexing and next(self._indexing, False) is False:
                self._indexing = None
            # The first step of loading lists the stores, and stopping after it would show nothing.
            deadline = deadline or time.monotonic() + seconds

    def _load_step(self) -> None:
        if self._load and next(self._load, False) is False:
            self._load = None
            self._list()
            self._indexing = self.catalog.indexing(self.rows)

    def _list(self) -> None:
        self._listed_at = time.monotonic()
        self.rows = self.catalog.sessions(self.scope)
        if self.only:
            wanted = {row.path for row in self.only}
            self.rows = [row for row in self.rows if row.path in wanted]
        elif self.loading:
            self._add_stand_ins()
        if not (self.loading and self.query.in_tools):
            self._start_search()
            self._search_step()

    def _add_stand_ins(self) -> None:
        """While a first index is built, the newest sessions show from their heads alone."""
        from xcsh.catalog.recent import heads, newest_first

        if self._stand_ins is None:
            unread = newest_first(self.catalog.unread)[: _STAND_INS * 8]
            self._stand_ins = list(
                islice(heads(self.catalog.stores, unread, self.scope, 1 << 16), _STAND_INS)
            )
        known = {row.path for row in self.rows if row.count != UNCOUNTED}
        waiting = {row.path: row for row in self._stand_ins if row.path not in known}
        self.rows = self.catalog.ordered(
            [row for row in self.rows if row.path not in waiting] + [*waiting.values()]
        )

    def _start_search(self) -> None:
        self._found, self._searched = [], 0
        self._search = search(self.rows, self.query, self.catalog.index, self._count_searched)

    def _count_searched(self) -> None:
        self._searched += 1

    def _search_step(self) -> None:
        assert self._search
        for hit in self._search:
            if hit is None:
                break
            self._found.append(hit)
            if self.query.in_tools or not len(self._found) % 1024:
                break
        else:
            self._search = None
        # A reload's hits replace the old ones only when whole, so that rows do not blink.
        if self.hits is not self._found and (self._search is None or not self.hits):
            kept = min(self.index, max(len(self._found) - 1, 0)) if self._held else 0
            self.hits = self._found
            self.index = next((i for i, hit in enumerate(self.hits) if hit.row.path == self._held), kept)

    def _act(self, action: Callable[[], str]) -> None:
        self._hold()
        self.close()
        try:
            self.notice = action()
        except (OSError, XcshError) as error:
            self.notice = describe(error)
        self.reload()

    def rename(self, row: Row, name: str) -> None:
        from xcsh.session.titles import rename, rename_file

        def action() -> str:
            if self.live and row.path == self.current and self.live.writer.persist:
                rename(self.live.writer, name)
                self.live.history_rewritten(redraw=False)
            else:
                rename_file(row.path, name)
            return "Renamed."

        self._act(action)

    def toggle_pin(self, row: Row) -> None:
        from xcsh.catalog import pins

        def action() -> str:
            pins.set_pinned(row.id, row.path, row.id not in self.catalog.pinned)
            self.catalog.pinned = pins.load()
            return "Pinned." if row.id in self.catalog.pinned else "Unpinned."

        self._act(action)

    def delete(self, row: Row, how_to_undo: str) -> None:
        from xcsh.catalog import trash

        def action() -> str:
            if row.path == self.current:
                raise XcshError("This is the live session; switch to another before deleting it.")
            self._trashed.append(trash.delete(row))
            self.catalog.forget(row.path)
            self.hits = [hit for hit in self.hits if hit.row is not row]  # now, however slow the next search
            self.move(0)
            return f"Moved to the trash; {how_to_undo}: {row.name}"

        self._act(action)

    def undo(self) -> None:
        from xcsh.catalog import trash

        def action() -> str:
            if not self._trashed:
                return "Nothing to undo here; xcsh restore brings back older ones."
            self._held = trash.restore(self._trashed.pop())
            return "Restored."

        self._act(action)
