"""Resolving many targets with one look at the stores, where `targets.resolve` takes one for each."""

from bisect import bisect_left

from xcsh import paths
from xcsh.catalog import targets
from xcsh.catalog.scopes import Project
from xcsh.catalog.sessions import SHORTEST_ID, Catalog
from xcsh.catalog.stores import Stores
from xcsh.sources.summary import Row
from xcsh.text import as_name, fold


class ManyTargets:
    """Knows the paths, ids and short ids that lists print, and passes any other target on."""

    def __init__(self, stores: Stores, project: Project) -> None:
        self._stores, self._project = stores, project
        rows = [row for row in Catalog(stores).refresh(project).rows() if row.id]
        self._rows = sorted(rows, key=lambda row: fold(row.id))
        self._ids = [fold(row.id) for row in self._rows]
        self._by_path = {row.path: row for row in rows}
        self._names_here = {as_name(row.title) for row in rows if row.cwd in project}

    def resolve(self, target: str) -> list[Row]:
        """Never empty. A list may have come from any project, so this one's copy of an id does not win."""
        return self._known(target) or targets.resolve(self._stores, self._project, target)

    def _known(self, target: str) -> list[Row]:
        if targets.looks_like_a_path(target):
            row = self._by_path.get(paths.absolute(target))
            return [row] if row else []
        start = fold(target)
        starting = self._rows[bisect_left(self._ids, start) : bisect_left(self._ids, start + "\uffff")]
        if exact := [row for row in starting if fold(row.id) == start]:
            return exact
        if len(target) < SHORTEST_ID or as_name(target) in self._names_here:
            return []
        return [row for row in starting if row.messages]
