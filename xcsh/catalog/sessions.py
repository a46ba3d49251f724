"""The full list: the cache, checked against the files at every use."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from itertools import pairwise
from typing import TypeVar

from xcsh import paths
from xcsh.catalog import pins
from xcsh.catalog.cache import Cache
from xcsh.catalog.database import CacheError, Database, as_blob, as_text, number_list, placeholders
from xcsh.catalog.query import Condition, Query
from xcsh.catalog.refresh import Refresh
from xcsh.catalog.scopes import EVERYWHERE, Project, Scope
from xcsh.catalog.selection import Selection, in_folders
from xcsh.catalog.stores import Stores
from xcsh.sources.summary import Row
from xcsh.text import count, fold

Answer = TypeVar("Answer")

SHORTEST_ID = 8
_MANY_SESSIONS = 500  # fewer are all checked in a few milliseconds
_FIRST_ROWS = 120
HAS_A_MESSAGE = Condition("messages != 0")
_IS_LISTED = Condition("messages != 0 AND NOT unlisted")
_HAS_A_PROBLEM = Condition("has_problem")
_NOWHERE: Scope = frozenset()


class Catalog:
    """Any method may raise CacheError, but for those that say that they recover."""

    def __init__(self, stores: Stores) -> None:
        self.stores = stores
        self.pinned = pins.load()
        self.cache = Cache(Database(paths.user_dir("cache", "sessions.db")))
        self._database = self.cache.database
        self._refresh: Refresh | None = None
        self._scope = _NOWHERE
        self._selection: Selection | None = None
        self._folders: list[bytes] | None = None

    @property
    def progress(self) -> float:
        return self._refresh.progress if self._refresh else 0.0

    @property
    def has_much_to_read(self) -> bool:
        return bool(self._refresh and self._refresh.is_long)

    @property
    def is_surveyed(self) -> bool:
        """Whether the sessions that are gone have been taken out."""
        return bool(self._refresh and self._refresh.survey.is_done)

    def check_first_rows(self, scope: Scope) -> bool:
        """Make the top of a long list true without a look at the rest. False if only `refresh` will do."""
        self._scope, self._refresh = scope, Refresh(self.cache, self.stores, scope, behind_a_screen=True)
        if not self._database.value("SELECT 1 FROM sessions LIMIT 1 OFFSET ?", _MANY_SESSIONS - 1):
            return False
        first = self.pinned_first(self.select(scope, Query("")))[:_FIRST_ROWS]
        return bool(first) and self._refresh.check_only(first)

    def refresh(self, scope: Scope) -> "Catalog":
        """Read whole what has changed in `scope`, and the heads of the rest. It recovers."""
        steps = self.refreshing(scope)
        for _ in steps:
            if self.has_much_to_read:
                self._finish_with_a_meter(steps)
        return self

    def _finish_with_a_meter(self, steps: Generator[None, None, None]) -> None:
        from xcsh.catalog.meter import Meter

        with closing(steps), closing(Meter()) as meter:
            for _ in steps:
                meter.show(self.progress)

    def refresh_heads(self) -> "Catalog":
        """Enough to know every session's id and folder. It recovers."""
        return self.refresh(_NOWHERE)

    def refreshing(self, scope: Scope, *, behind_a_screen: bool = False) -> Generator[None, None, None]:
        """As `refresh`, in short steps."""
        self._scope = scope
        while True:
            self._refresh = Refresh(self.cache, self.stores, scope, behind_a_screen=behind_a_screen)
            try:
                yield from self._refresh.steps()
                if not self._joined_strays():
                    return
            except CacheError as error:
                self._database.recover(error)
            finally:
                self.look_again()

    def _has_problems(self) -> bool:
        return bool(self._database.value("SELECT 1 FROM sessions WHERE has_problem"))

    def _joined_strays(self) -> bool:
        if not self._has_problems():
            return False
        from xcsh.catalog import rejoin  # it brings the trash and the writer, and is rarely needed

        return rejoin.rejoin(self._rows(EVERYWHERE, [_HAS_A_PROBLEM]), lambda: self._rows(EVERYWHERE, []))

    def look_again(self) -> None:
        """Forget what was looked up, since the cache has changed."""
        self._selection = self._folders = None
        self.cache.index.forget_word_lists()

    def recovering(self, ask: Callable[[], Answer]) -> Answer:
        """The answer, if need be from a cache that is filled anew."""
        while True:
            try:
                return ask()
            except CacheError as error:
                self.recover(error)

    def recover(self, error: CacheError) -> None:
        self._database.recover(error)
        self.refresh(self._scope)

    def forget(self, session_paths: Iterable[str]) -> None:
        """Take deleted sessions out of the cache now. A cache that cannot be corrected is removed."""
        try:
            self.cache.store([], map(as_blob, session_paths))
        except CacheError:
            self._database.remove()
        self.look_again()

    def folders(self) -> list[bytes]:
        if self._folders is None:
            self._folders = self._database.column("SELECT DISTINCT cwd FROM sessions")
        return self._folders

    def select(self, scope: Scope, query: Query, *more: Condition) -> Selection:
        """The sessions in scope that are listed and pass the query's filters."""
        conditions = [_IS_LISTED, *self._within(scope), *query.conditions, *more]
        conditions += [in_folders(self.folders(), test) for test in query.folder_tests]
        if query.only_pinned:
            conditions.append(self._is_pinned())
        if not self._selection or self._selection.conditions != tuple(conditions):
            self._selection = Selection(self._database, conditions)
        return self._selection

    def _within(self, scope: Scope) -> list[Condition]:
        conditions = []
        if self._refresh and self._refresh.survey.hidden:
            conditions.append(Condition(f"number NOT IN ({number_list(self._refresh.survey.hidden)})"))
        if agents := self.stores.agents:
            conditions.append(Condition(f"agent IN ('', {placeholders(agents)})", agents))
        if scope is not EVERYWHERE:
            conditions.append(in_folders(self.folders(), scope.__contains__))
        return conditions

    def _is_pinned(self) -> Condition:
        ids = tuple(fold(as_text(session_id)) for session_id in sorted(self.pinned))
        return Condition(f"id IN ({placeholders(ids)})", ids)

    def pinned_first(self, selection: Selection) -> list[int]:
        if not self.pinned:
            return selection.numbers
        pinned = selection.where(self._is_pinned())
        return sorted(selection.numbers, key=lambda number: number not in pinned)

    def rows(self, scope: Scope = EVERYWHERE, *conditions: Condition) -> list[Row]:
        """Every file in scope that meets the conditions: pinned first, then newest first. It recovers."""
        return self.recovering(lambda: self._rows(scope, conditions))

    def _rows(self, scope: Scope, conditions: Iterable[Condition]) -> list[Row]:
        numbers = self.pinned_first(Selection(self._database, [*self._within(scope), *conditions]))
        rows = self.cache.rows(numbers)
        return [rows[number] for number in numbers if number in rows]

    def sessions(self, scope: Scope = EVERYWHERE) -> list[Row]:
        """The rows that a list shows. It recovers."""
        return self.rows(scope, _IS_LISTED)

    def problems(self) -> list[str]:
        """A line for each file that could not be read. It recovers."""
        if not self.recovering(self._has_problems):
            return []
        return sorted({row.problem for row in self.rows(EVERYWHERE, _HAS_A_PROBLEM)})

    def count_nearby(self, project: Project) -> int:
        """How many sessions the other folders of the project's repository have. It recovers."""
        if not (repository := project.repository):
            return 0

        def ask() -> int:
            outside = in_folders(self.folders(), lambda cwd: cwd not in project)
            return len(self.select(repository, Query(""), outside).numbers)

        return self.recovering(ask)

    def none_found(self, project: Project) -> str:
        """Where the sessions are, for a list that has none. It recovers."""
        if nearby := self.count_nearby(project):
            elsewhere = f"{count(nearby, 'session')} elsewhere in this repository"
            return f"No sessions found here, but {elsewhere}; xcsh list --repo shows them."
        others = self.sessions()
        if not others:
            return "No sessions found"
        folders = {row.cwd for row in others}
        noun = "other folder" if any(map(project.has_subfolder, folders)) else "other project"
        elsewhere = f"{count(len(others), 'session')} in {count(len(folders), noun)}"
        return f"No sessions found here, but {elsewhere}; xcsh list --all shows them."

    def short_ids(self, rows: list[Row]) -> dict[str, str]:
        """For each id the shortest prefix, of 8 or more, that no other session's starts with."""
        ids = {row.id for row in rows}
        starts = {fold(as_text(session_id))[:SHORTEST_ID] for session_id in ids}
        everyone = Selection(self._database, self._within(EVERYWHERE))
        if len(starts) > 200:  # one look at all of them is quicker than so many look-ups
            others = everyone.select("id")
        else:
            others = [row for start in starts for row in everyone.select("id", id_starts_with(start))]
        ordered = sorted({other for (other,) in others})
        length = dict.fromkeys(ordered, SHORTEST_ID)
        for one, following in pairwise(ordered):
            while length[following] < len(following) and one.startswith(following[: length[following]]):
                length[following] += 1
            length[one] = max(length[one], length[following])
        return {own: own[: length.get(fold(as_text(own)), SHORTEST_ID)] for own in ids}


def id_starts_with(start: str) -> Condition:
    start = fold(as_text(start))
    return Condition("id >= ? AND id < ?", (start, start + "\uffff"))


def id_is(session_id: str) -> Condition:
    return Condition("id = ?", (fold(as_text(session_id)),))
