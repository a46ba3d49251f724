"""How the stores differ from the cache, found without reading any session."""

import json
import os
from collections.abc import Iterator
from itertools import islice

from xcsh.catalog.cache import Cache
from xcsh.catalog.database import as_blob, from_blob, number_list, placeholders
from xcsh.catalog.scopes import Scope
from xcsh.catalog.stores import Stores
from xcsh.sources.source import Found, file_stamp, found_again, regular_status
from xcsh.sources.summary import UNCOUNTED

_SESSIONS_A_STEP = 1000
_BETWEEN = "\1"  # a stamp and its path; no stamp holds it


class Survey:
    def __init__(self, cache: Cache, stores: Stores, scope: Scope, given_names: dict[str, str]) -> None:
        self._cache, self._database = cache, cache.database
        self._stores, self._scope, self._given_names = stores, scope, given_names
        self._found: dict[str, Found] = {}
        self._outdated: dict[str, str] = {}  # the cached stamps that no session has now, by path
        self._changed: list[str] = []
        self.hidden: list[int] = []  # cached sessions of stores that are not in use now
        self.is_done = False

    def steps(self) -> Iterator[None]:
        """Look at every session, and take those that are gone out of the cache."""
        sessions = self._stores.find()
        while some := list(islice(sessions, _SESSIONS_A_STEP)):
            self._found.update({session.path: session for session in some})
            if len(some) == _SESSIONS_A_STEP:
                yield
        self.compare()
        self._forget_or_hide(
            {path: stamp for path, stamp in self._outdated.items() if path not in self._found}
        )
        self._note_places("" if self.hidden else self._stores.places())
        self.is_done = True

    def compare(self) -> None:
        """As two sets of strings, which is three times as quick as row by row."""
        sql = "SELECT CAST(group_concat(stamp || ? || path, char(0)) AS BLOB) FROM sessions"
        joined = self._database.value(sql, _BETWEEN)
        cached = set(from_blob(joined).split("\0")) if joined else set()
        now = {f"{session.stamp}{_BETWEEN}{path}": path for path, session in self._found.items()}
        self._changed = [path for key, path in now.items() if key not in cached]
        outdated = (key.partition(_BETWEEN) for key in cached.difference(now))
        self._outdated = {path: stamp for stamp, _, path in outdated}

    def stale(self) -> list[Found]:
        """The sessions to read, newest first."""
        others = [*self._only_heads_in_scope(), *self._renamed(), *self._with_changed_bases()]
        paths = {*self._changed, *map(from_blob, others)}
        sessions = [self._found[path] for path in paths if path in self._found]
        return sorted(sessions, key=lambda session: (-session.modified, session.path))

    def unknown(self) -> set[str]:
        """The paths that the cache has never seen."""
        return set(self._changed) - self._outdated.keys()

    def stale_among(self, numbers: list[int]) -> list[Found] | None:
        """The sessions to read among just these. None if only a whole survey can tell."""
        if self._database.value("SELECT places FROM surveyed") != self._stores.places():
            return None
        sql = f"SELECT path, stamp, agent FROM sessions WHERE number IN ({number_list(numbers)})"
        cached = {from_blob(path): (stamp, agent) for path, stamp, agent in self._database.rows(sql)}
        stale, others = [], {}
        for path, (stamp, agent) in cached.items():
            if not (status := regular_status(path)):
                others[path] = stamp
            elif not stamp.startswith(file_stamp(status)):
                stale.append(found_again(self._stores.source_for(agent), path, status, stamp))
        is_all_known = others.keys() == self._stores.unchanged_in_databases(others) and not self._renamed()
        return stale if is_all_known else None

    def _note_places(self, places: str) -> None:
        """Where all that the cache holds was found, so that `stale_among` shows no other store's rows."""
        if self._database.value("SELECT places FROM surveyed") != places:
            self._database.run("REPLACE INTO surveyed (rowid, places) VALUES (1, ?)", places)

    def _forget_or_hide(self, absent: dict[str, str]) -> None:
        """A session that is unchanged lies in a store that is locked, or that other settings bring back."""
        hidden = self._stores.unchanged_in_databases(absent)
        hidden |= {path for path, stamp in absent.items() if _is_unchanged(path, stamp)}
        if gone := absent.keys() - hidden:
            self._cache.store([], map(as_blob, gone))
        if hidden:
            numbers = self._database.rows("SELECT path, number FROM sessions")
            self.hidden = [number for path, number in numbers if from_blob(path) in hidden]

    def _only_heads_in_scope(self) -> Iterator[bytes]:
        only_heads = f"FROM sessions INDEXED BY only_heads WHERE messages = {UNCOUNTED}"
        for cwd in self._database.column(f"SELECT DISTINCT cwd {only_heads}"):
            if from_blob(cwd) in self._scope:
                yield from self._database.column(f"SELECT path {only_heads} AND cwd = ?", cwd)

    def _with_changed_bases(self) -> Iterator[bytes]:
        """Only a reading shows which other files a fork begins in, so its own stamp cannot cover them."""
        for path, bases in self._database.rows("SELECT path, bases FROM sessions WHERE bases NOT NULL"):
            if not all(_is_unchanged(base, str(stamp)) for base, stamp in json.loads(bases).items()):
                yield path

    def _renamed(self) -> list[bytes]:
        """The sessions whose name, as xcsh keeps it for them, is not the one in the cache."""
        given = self._given_names
        columns = "SELECT path, id, given_name FROM sessions"
        sql = f"{columns} WHERE given_name != '' UNION {columns} WHERE id IN ({placeholders(given)})"
        return [path for path, id, name in self._database.rows(sql, *given) if given.get(id, "") != name]


def _is_unchanged(path: str, stamp: str) -> bool:
    try:
        return stamp.startswith(file_stamp(os.stat(path)))
    except (OSError, ValueError):
        return False
