"""The full list: the cache, checked against the files at every use."""

from __future__ import annotations

import os

from xcsh import files, paths
from xcsh.catalog import cache, pins, sealed
from xcsh.catalog.cache import SHARDS, shard_of
from xcsh.catalog.index import Index
from xcsh.catalog.row import UNCOUNTED, Row, key_of
from xcsh.text import count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Generator, Iterator

    from xcsh.catalog.stores import Project, Stores

_WORTH_WORKERS = 24 << 20
_COST_OF_A_FILE = 64 << 10  # opening one takes about as long as reading this much


class Catalog:
    def __init__(self, stores: Stores) -> None:
        self.stores = stores
        self.rows: dict[str, Row] = {}
        self.pinned = pins.load()
        self.progress = 1.0
        self.has_much_to_read = False
        self.niceness = 0  # of worker processes; a screen sets it, so that keys come first
        self.unread: dict[str, os.stat_result] = {}  # the files that the last refresh found changed
        self._folder = paths.user_dir("cache", "sessions")
        self.index = Index(self._folder)
        self._shards: list[dict[str, Row]] = []
        self._ids: list[str] = []

    def refresh(self, scope: Container[str] | None) -> Catalog:
        for _ in self.refreshing(scope):
            pass
        return self

    def refreshing(self, scope: Container[str] | None) -> Generator[None, None, None]:
        """Bring `rows` up to date, in short steps.

        Sessions whose cwd is in `scope` (None: all) are read whole; of the others the head is enough.
        """
        found = self.stores.files()
        self._shards = self._shards or [cache.load(self._folder, number) for number in range(SHARDS)]
        known = {path: row for shard in self._shards for path, row in shard.items()}
        self.rows, self._ids = {path: known[path] for path in found if path in known}, []
        stale: dict[int, list[str]] = {}
        if len(known) > len(self.rows):  # the rest is gone, or in a store that is not in use now
            stale = {shard_of(path): [] for path in known if path not in found and not os.path.exists(path)}
        cost = dict.fromkeys(stale, 0)
        for path, status in found.items():
            row = known.get(path)
            if not _fresh(row, status, scope):
                number = shard_of(path)
                stale.setdefault(number, []).append(path)
                unread = 0 if scope == () else status.st_size - (row.resume[0] if row and row.resume else 0)
                cost[number] = cost.get(number, 0) + _COST_OF_A_FILE + unread
        self.unread = {path: found[path] for group in stale.values() for path in group}
        if stale:
            yield from self._update_all(stale, cost, found, scope)
        if self.problems():
            from xcsh.catalog.rejoin import rejoin

            if rejoin(self.rows.values()):
                yield from self.refreshing(scope)

    def _update_all(
        self,
        stale: dict[int, list[str]],
        cost: dict[int, int],
        found: dict[str, os.stat_result],
        scope: Container[str] | None,
    ) -> Iterator[None]:
        from xcsh.catalog.workers import spread

        def update(number: int) -> Iterator[None]:
            return self._update(number, {path: found[path] for path in stale[number]}, found, scope)

        def finish(number: int) -> Iterator[None]:
            yield from update(number)
            self.rows.update({path: row for path, row in self._shards[number].items() if path in found})
            self._ids = []
            waiting.remove(number)
            self.progress = 1 - sum(cost[other] for other in waiting) / total
            yield

        sealed.sweep(self._folder)
        waiting = sorted(stale, key=cost.__getitem__, reverse=True)
        total = sum(cost.values()) or 1
        self.progress, self.has_much_to_read = 0.0, total > _WORTH_WORKERS
        if self.has_much_to_read:
            yield  # a screen starts sooner without the workers beside it
            # The workers only warm the cache. What they could not save is still stale, and is read here.
            for number in spread(list(waiting), lambda number: list(update(number)), niceness=self.niceness):
                if number is None:
                    yield
                else:
                    self._shards[number] = cache.load(self._folder, number)
                    yield from finish(number)
        while waiting:
            yield from finish(waiting[-1])

    def _update(
        self,
        number: int,
        stale: dict[str, os.stat_result],
        found: Container[str],
        scope: Container[str] | None,
    ) -> Iterator[None]:
        from xcsh.catalog import scan

        before = self._shards[number]
        shard = {path: row for path, row in before.items() if path in found or os.path.exists(path)}
        for path, status in stale.items():
            old, owner = shard.get(path), self.stores.owner(path)
            if _fresh(old, status, scope):
                continue
            if scope is None or (old and old.resume):
                shard[path] = scan.summarise(path, owner, old)
            else:
                row = scan.head(path, owner)
                shard[path] = scan.summarise(path, owner) if row.count and row.cwd in scope else row
            yield
        if withdrawn := {old.key for path, old in before.items() if _withdrawn(old, shard.get(path))}:
            self.index.forget(withdrawn)
        if shard != before and cache.save(self._folder, number, shard.values()):
            saved = cache.load(self._folder, number)  # so that the text need not stay in memory
            for path, row in shard.items():
                if (twin := saved.get(path)) and (twin.stamp, twin.count) == (row.stamp, row.count):
                    shard[path] = twin
        self._shards[number] = shard

    def indexing(self, rows: list[Row]) -> Generator[None, None, None]:
        """Make searching these rows quick, in short steps."""
        for share in self.index.covering(
            rows, [row for shard in self._shards for row in shard.values()], self.niceness
        ):
            self.progress = share
            yield
        self.progress = 1.0

    def forget(self, path: str) -> None:
        """Take a deleted session's text out of the cache now."""
        number = shard_of(path)
        shard = cache.load(self._folder, number)
        if row := shard.pop(path, None):
            self.index.forget({row.key})
            cache.save(self._folder, number, shard.values())
        sealed.sweep(self._folder, older_than=0)
        self.rows.pop(path, None)
        if self._shards:
            self._shards[number].pop(path, None)

    def sessions(self, project: Project | None) -> list[Row]:
        """Those with a message: pinned first, then newest first."""
        rows = [row for row in self.rows.values() if row.count]
        if project:
            here = {cwd for cwd in {row.cwd for row in rows} if cwd in project}
            rows = [row for row in rows if row.cwd in here]
        return self.ordered(rows)

    def ordered(self, rows: list[Row]) -> list[Row]:
        rows.sort(key=lambda row: row.modified, reverse=True)
        if self.pinned:
            rows.sort(key=lambda row: row.id not in self.pinned)
        return rows

    def none_found(self) -> str:
        others = self.sessions(None)
        projects = count(len({row.cwd for row in others}), "other project")
        hint = f" here, but {count(len(others), 'session')} in {projects}; xcsh list --all shows them."
        return "No sessions found" + (hint if others else "")

    def problems(self) -> list[str]:
        return [row.problem for row in self.rows.values() if row.problem]

    def short_id(self, session_id: str) -> str:
        """The shortest prefix, of 8 or more, that no other session's id starts with."""
        from bisect import bisect_left, bisect_right

        ids = self._ids = self._ids or sorted([row.id.lower() for row in self.rows.values()])
        own = session_id.lower()
        before, after = bisect_left(ids, own), bisect_right(ids, own)
        length = 8
        for neighbour in ids[max(before - 1, 0) : before] + ids[after : after + 1]:
            while length < len(own) and neighbour.startswith(own[:length]):
                length += 1
        return session_id[:length]


def _fresh(row: Row | None, status: os.stat_result, scope: Container[str] | None) -> bool:
    if row is None or row.stamp != files.stamp(status):
        return False
    return row.count != UNCOUNTED or (scope is not None and row.cwd not in scope)


def _withdrawn(old: Row, new: Row | None) -> bool:
    """Whether text that the cache held is no longer in the file."""
    return old is not new and old.text_size > 0 and (not new or key_of(new.text(0, old.text_size)) != old.key)
