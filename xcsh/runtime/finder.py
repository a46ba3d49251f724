"""The picker without its screen: a query, its hits, and the one that is selected."""

import time
from collections.abc import Callable, Generator
from typing import TypeVar

from xcsh import paths
from xcsh.catalog.database import CacheError, as_blob, placeholders
from xcsh.catalog.hits import Hit
from xcsh.catalog.query import Condition, Query
from xcsh.catalog.repository import Repository
from xcsh.catalog.scopes import EVERYWHERE, Project, Scope, name_of, other_folder
from xcsh.catalog.search import Search
from xcsh.catalog.sessions import Catalog
from xcsh.errors import XcshError, describe
from xcsh.runtime.results import Results
from xcsh.sources.summary import Row, Said
from xcsh.text import one_line

Answer = TypeVar("Answer")

_FIRST_FRAME_SECONDS = 0.015
_RELIST_SECONDS = 0.15
_UNLIKELY_WORD = "qxq"
_NOTHING = Condition("0")  # what a query that cannot be read leaves


class Finder:
    """Loading and searching go on in `work`, a slice at a time. `only` limits the rows to some candidates."""

    def __init__(
        self, catalog: Catalog, project: Project, *, scope: Scope | None = None, only: list[Row] | None = None
    ) -> None:
        self.catalog, self.project = catalog, project
        self.repository = project.repository
        self._chosen = EVERYWHERE if only is not None else scope or project
        self.only = only
        self.query = Query("")
        self.index = 0
        self.total = 0  # of the sessions in scope
        self.notice = ""
        self.short_ids: dict[str, str] = {}  # of the hits that were asked for
        self._held = ""  # the path that the selection stays on
        self.shown: Results | None = None  # a new search, or a cache filled anew, replaces it
        self._running: Results | None = None  # takes the place of those shown once it can
        self._load: Generator[None, None, None] | None = None
        self._rehearsal: Results | None = None
        self._listed_at = 0.0
        self.reload()

    @property
    def scope(self) -> Scope:
        return EVERYWHERE if self.query.folder_tests and isinstance(self._chosen, Project) else self._chosen

    @property
    def next_scope(self) -> Scope:
        """The steps are the project, its repository if it has one, and all."""
        if isinstance(self._chosen, Project):
            return self.repository or EVERYWHERE
        return self.project if self._chosen is EVERYWHERE and not self.only else EVERYWHERE

    @property
    def loading(self) -> bool:
        return self._load is not None

    @property
    def busy(self) -> bool:
        return bool(self._load or self._running)

    @property
    def is_adding_hits(self) -> bool:
        """Whether the hits so far are the first of the final ones."""
        return not self.loading and self.shown is self._running

    @property
    def count(self) -> int:
        """Of the hits so far."""
        return len(self.shown.matches) if self.shown else 0

    @property
    def selected(self) -> Hit | None:
        return next(iter(self.page(self.index, self.index + 1)), None)

    @property
    def summary(self) -> str:
        """Where it looks, how much it has found, and what it is doing."""
        parts = (one_line(self._place()), f"{self.count} of {self.total}", self._activity())
        return " · ".join(filter(None, parts))

    def _place(self) -> str:
        if self.only:
            return "matches"
        if isinstance(self.scope, Repository):
            return f"repository {paths.tilde(self.scope.root)}"
        return name_of(EVERYWHERE) if self.scope is EVERYWHERE else paths.tilde(self.project.cwd)

    def where(self, row: Row) -> str:
        return other_folder(self.scope, self.project, row.cwd)

    def _activity(self) -> str:
        if self._load:
            return f"reading {self.catalog.progress:.0%}"
        if self._running and self.query.in_tools:
            return f"searching {self._running.search.files_read / max(self.total, 1):.0%}"
        if self._running and self.query.words:
            return "searching"
        return "allowing a typo" if self.shown and self.count and self.shown.search.allows_typos else ""

    def empty_notice(self, how_to_widen: str) -> str:
        if _NOTHING in self.query.conditions:
            return ""
        notice = "Nothing matches." if self.total else "No sessions found."
        if self.scope is not EVERYWHERE:
            notice += f" {how_to_widen} looks in {name_of(self.next_scope)}."
        if self.total and self.query.words and not self.query.in_tools:
            notice += " in:tools looks in commands and their output."
        return notice

    def page(self, start: int, stop: int) -> list[Hit]:
        return self._recovering(lambda: self._page(start, stop))

    def _page(self, start: int, stop: int) -> list[Hit]:
        if not (shown := self.shown):
            return []
        while wanted := [match for match in shown.matches[start:stop] if match not in shown.hits]:
            hits = shown.search.hits(wanted)
            shown.hits.update(hits)
            self.short_ids |= self.catalog.short_ids([hit.row for hit in hits.values()])
            for gone in set(wanted) - hits.keys():
                shown.matches.remove(gone)
        self.index = min(self.index, max(self.count - 1, 0))
        return [shown.hits[match] for match in shown.matches[start:stop]]

    def preview(self) -> list[Said]:
        """The messages around the selected hit, or else the last of its session."""

        def ask() -> list[Said]:
            return (
                self.shown.search.around(self.shown.matches[self.index]) if self.shown and self.count else []
            )

        return self._recovering(ask)

    def close(self) -> None:
        self._rehearsal = None
        if self._running:
            self._running.steps = None  # which ends the workers of a search in tools
            self._running = None
        if self._load:
            self._load.close()
            self._load = None

    def reload(self) -> None:
        self.close()
        folders = {row.cwd for row in self.only or ()}
        self._load = self.catalog.refreshing(folders or self.scope, behind_a_screen=True)
        self._running, self._listed_at = None, 0.0

    def step_scope(self) -> None:
        self._look_in(self.next_scope)

    def toggle_all(self) -> None:
        self._look_in(self.project if self._chosen is EVERYWHERE and not self.only else EVERYWHERE)

    def toggle_repository(self) -> None:
        if self.repository:
            self._look_in(self.project if isinstance(self._chosen, Repository) else self.repository)
        else:
            self.notice = "This folder is in no git repository."

    def _look_in(self, scope: Scope) -> None:
        self.hold()
        self._chosen, self.only = scope, None
        self.reload()

    def set_query(self, text: str) -> None:
        scope, self.notice, self._held, self.index = self.scope, "", "", 0
        try:
            self.query = Query(text, typing=True)
        except (OSError, XcshError) as error:
            self.notice, self.query = describe(error), Query("")
            self.query.conditions.append(_NOTHING)
        self.shown = self._rehearsal = None
        if self.scope is not scope:
            self.reload()
        else:
            self._recovering(self._start_search)

    def move(self, distance: int) -> None:
        self.index = max(0, min(self.index + distance, self.count - 1))
        self.hold()

    def hold(self, path: str = "") -> None:
        """Keep the selection on this session, or the one that it is on, when the rows change."""
        self._held = path or (self.selected.row.path if self.selected else "")

    def drop(self, row: Row) -> None:
        """Take a deleted row out now, however slow the next search is."""
        if shown := self.shown:
            shown.matches = [m for m in shown.matches if m not in shown.hits or shown.hits[m].row != row]
        self.move(0)

    def begin(self) -> None:
        """Do just enough for a first frame; or, if this project has no row to show, find that out."""
        if not self.only and self._recovering(lambda: self.catalog.check_first_rows(self.scope)):
            self._recovering(self._list)
            return
        while self.loading and not self.catalog.is_surveyed:
            self._recovering(self._load_step)
        deadline = time.monotonic() + _FIRST_FRAME_SECONDS
        while self.loading and not self.catalog.has_much_to_read and time.monotonic() < deadline:
            self._recovering(self._load_step)
        if self.loading:
            self._recovering(self._list)
        while self.loading and not self.total:
            self.work(_FIRST_FRAME_SECONDS)

    def turn_to_repository(self) -> None:
        """For a project without sessions: begin again with its repository's, if that has any."""
        if isinstance(self.scope, Project) and self.catalog.count_nearby(self.project):
            self.toggle_repository()
            self.begin()
            self.notice = "No sessions in this folder; these are from the rest of its repository."

    def work(self, seconds: float, enough: int = 0) -> None:
        """Go on for about that long, or until there are `enough` hits or all that there will be."""
        deadline = 0.0
        while self.busy and not (enough and self._has(enough)):
            may_search = not self.loading or self.catalog.is_surveyed  # or it could find what is gone
            if 0 < deadline < time.monotonic():
                if self._load and may_search and not self._running and self._is_due_a_list(deadline):
                    self._recovering(self._list)
                return
            self._recovering(self._search_step if self._running and may_search else self._load_step)
            deadline = deadline or time.monotonic() + seconds

    def rehearse(self) -> bool:
        """A step of an unseen search, which loads what the first key needs. False once it is over."""
        if not (self._rehearsal and self._rehearsal.steps):
            return False
        try:
            self._rehearsal.step()
        except CacheError:  # left to a search that is seen, since mending it changes the rows
            self._rehearsal = None
        return True

    def _is_due_a_list(self, now: float) -> bool:
        return self._listed_at < now - _RELIST_SECONDS

    def _has(self, enough: int) -> bool:
        return self.is_adding_hits and self.count >= enough

    def _load_step(self) -> None:
        if self._load and next(self._load, False) is False:
            self._load = None
            self._list()
            if self.query.is_empty:
                self._rehearsal = self._results_of(Query(_UNLIKELY_WORD))

    def _list(self) -> None:
        self._listed_at = time.monotonic()
        self.catalog.look_again()
        self.total = len(self.catalog.select(self.scope, Query(""), *self._candidates()).numbers)
        if not (self.loading and self.query.in_tools):
            self._start_search()
            self._search_step()

    def _candidates(self) -> list[Condition]:
        wanted = tuple(as_blob(row.path) for row in self.only or ())
        return [Condition(f"path IN ({placeholders(wanted)})", wanted)] if wanted else []

    def _start_search(self) -> None:
        self._running = self._results_of(self.query)

    def _results_of(self, query: Query) -> Results:
        return Results(
            Search(self.catalog, query, self.catalog.select(self.scope, query, *self._candidates()))
        )

    def _search_step(self) -> None:
        if not (running := self._running):
            return
        running.step()
        # A reload's hits replace the old ones only when whole, so that rows do not blink.
        if self.shown is not running and (running.steps is None or not self.count):
            self.shown = running
            self.index = self._place_of_held(running)
        if running.steps is None:
            self._running = None

    def _place_of_held(self, results: Results) -> int:
        if not self._held:
            return 0
        held = results.search.selection.where(Condition("path = ?", (as_blob(self._held),)))
        places = (place for place, match in enumerate(results.matches) if match.session in held)
        return next(places, min(self.index, max(len(results.matches) - 1, 0)))

    def _recovering(self, ask: Callable[[], Answer]) -> Answer:
        """A cache that is filled anew numbers its sessions anew, so the search starts again too."""
        while True:
            try:
                return ask()
            except CacheError as error:
                self.close()
                self.catalog.recover(error)
                self.shown = None
                self._recovering(self._list)
                self.work(float("inf"))
