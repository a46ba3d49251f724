"""Bringing the cache up to date with the files, in steps short enough to keep a screen alive."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from xcsh.catalog import names
from xcsh.catalog.cache import Cache, Reading
from xcsh.catalog.database import as_blob
from xcsh.catalog.index import SHARD_SIZE
from xcsh.catalog.scopes import EVERYWHERE, Scope
from xcsh.catalog.stores import Stores
from xcsh.catalog.survey import Survey
from xcsh.errors import XcshError, describe
from xcsh.sources.source import Found, summary_of
from xcsh.sources.summary import UNCOUNTED, Row, Summary

_SMALLEST_BATCH, _LARGEST_BATCH = 16 << 20, 200 << 20
_COST_OF_A_FILE = 64 << 10  # opening one takes about as long as reading this much
_SESSIONS_A_STEP = 16  # after so many, a worker tells of its progress
_FIRST_HEADS = 40
_NAME_WITHIN = 1 << 16
_TRY_AGAIN = "none"  # the stamp after a failure that may pass while the file stays as it is


class Refresh:
    """Sessions in `scope` are read whole, and stay so. Of the others the head is enough."""

    def __init__(self, cache: Cache, stores: Stores, scope: Scope, *, behind_a_screen: bool) -> None:
        self._cache, self._database = cache, cache.database
        self._stores, self._scope, self._behind_a_screen = stores, scope, behind_a_screen
        self._given_names = names.load()
        self.progress = 0.0
        self.is_long = False
        self.survey = Survey(cache, stores, scope, self._given_names)

    def check_only(self, numbers: list[int]) -> bool:
        """Bring just these sessions up to date. False if that takes a whole refresh."""
        stale = self.survey.stale_among(numbers)
        if stale is None or sum(session.size for session in stale) > _SMALLEST_BATCH:
            return False
        for _ in self._read(stale, self._cache.store):
            pass
        return True

    def steps(self) -> Iterator[None]:
        yield from self.survey.steps()
        batches = _batches(self.survey.stale())
        if len(batches) > 1:
            self.is_long = True
            if self._behind_a_screen:
                self._store_first_heads(batches)
                yield  # a screen starts sooner without the workers beside it
            yield from self._read_in_workers(batches)
            self.survey.compare()
            batches = _batches(self.survey.stale())  # what they could not do
        done = self.progress
        for number, batch in enumerate(batches, 1):
            yield from self._read(batch, self._cache.store)
            self.progress = done + (1 - done) * number / len(batches)
        if self._cache.index.unlisted_shards():
            with self._database.writing():
                self._cache.index.list_words()

    def _store_first_heads(self, batches: list[list[Found]]) -> None:
        """While a large store is read for the first time, its newest sessions show from their heads."""
        from xcsh.catalog import recent

        paths = self.survey.unknown()
        unknown = [session for batch in batches for session in batch if session.path in paths]
        stamp_of = {session.path: session.stamp for session in unknown}
        rows = islice(recent.heads(unknown[: _FIRST_HEADS * 8], self._scope, _NAME_WITHIN), _FIRST_HEADS)
        self._cache.store([self._as_reading(_head_alone(row), stamp_of[row.path]) for row in rows])

    def _read_in_workers(self, batches: list[list[Found]]) -> Iterator[None]:
        from xcsh.catalog import workers

        if not self._database.is_shared:
            return

        reserved = self._cache.reserve([session.path for batch in batches for session in batch])

        def work(batch: list[Found]) -> Iterator[None]:
            each_session = self._read(batch, partial(self._cache.store_beside_others, reserved=reserved))
            return islice(each_session, 0, None, _SESSIONS_A_STEP)

        self._database.close()
        done, total = 0, sum(len(batch[::_SESSIONS_A_STEP]) for batch in batches)
        niceness = 10 if self._behind_a_screen else 0  # so that keys come first
        for steps in workers.spread(batches, work, niceness=niceness):
            done += steps
            self.progress = done / total
            yield

    def _read(self, batch: list[Found], store: Callable[[list[Reading]], None]) -> Iterator[None]:
        readings: list[Reading] = []
        size = 0
        for session in batch:
            readings.append(self._reading(session))
            size += readings[-1].size
            if size > SHARD_SIZE or session is batch[-1]:
                store(readings)
                readings, size = [], 0
            yield

    def _reading(self, session: Found) -> Reading:
        try:
            return self._as_reading(self._summary(session), session.stamp)
        except FileNotFoundError:
            return self._as_reading(Summary(Row(session.path), []), _TRY_AGAIN)
        except (OSError, XcshError) as error:
            stamp = _TRY_AGAIN if isinstance(error, OSError) else session.stamp
            return self._as_reading(Summary(Row(session.path, problem=describe(error)), []), stamp)

    def _summary(self, session: Found) -> Summary:
        source, path = session.source, session.path
        sql = "SELECT shard FROM sessions WHERE path = ?"
        if self._scope is not EVERYWHERE and not self._database.value(sql, as_blob(path)):
            row = source.head(path)
            if row.messages and row.cwd not in self._scope:
                return _head_alone(row)
        return summary_of(session)

    def _as_reading(self, summary: Summary, stamp: str) -> Reading:
        row = summary.row
        given_name = self._given_names.get(names.key(row.id), "")
        can_write = bool(row.id) and self._stores.can_write(row)
        if given_name and not can_write:  # or its own file has its name
            summary = summary._replace(row=row._replace(title=given_name))
        return Reading.of(summary, stamp, given_name, is_removable=can_write)


def _head_alone(row: Row) -> Summary:
    return Summary(row._replace(messages=UNCOUNTED), [])


def _batches(sessions: list[Found]) -> list[list[Found]]:
    """Each is read and then stored in one step, so an interrupted first reading loses little."""
    costs = [session.size + _COST_OF_A_FILE for session in sessions]
    if sum(costs) <= _SMALLEST_BATCH:  # as is usual, and then the workers need not be loaded
        return [sessions] if sessions else []
    from xcsh.catalog import workers

    for_each_worker = min(2 * sum(costs) // (3 * workers.count()), _LARGEST_BATCH)
    size = max(_SMALLEST_BATCH, for_each_worker, sum(costs) // (workers.MOST_JOBS - workers.count()))
    batches: list[list[Found]] = []
    room = 0
    for session, cost in zip(sessions, costs, strict=True):
        if room <= 0:
            batches.append([])
            # The first ones differ in size, so that the workers come to want the lock in turn.
            room = size * min(len(batches), workers.count()) // workers.count()
        batches[-1].append(session)
        room -= cost
    return batches
