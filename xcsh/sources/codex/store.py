"""Where Codex keeps its sessions. A session is a thread, and each of its files is a rollout."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from xcsh import files, paths
from xcsh.errors import XcshError
from xcsh.fields import Record, mapping, string
from xcsh.session import records
from xcsh.sources import homes

ACTIVE, ARCHIVE = "sessions", "archived_sessions"
_PREFIX = "rollout-"
_SUFFIXES = (".jsonl", records.ZSTANDARD)
_THREAD_IN_NAME = slice(28, 64)  # the UUID after `rollout-2000-01-01T00-00-00-`
_DATE_LEVELS = 3  # year, month and day
_WHOLE_LINE_WITH_ID = rb'(?m)^(.*?"id"\s*:\s*"([^"\n]+)".*\})\s*?$'


class Rollout(NamedTuple):
    """A file, and what its name says. An undo starts a further one for the same thread."""

    thread: str
    id: str  # the thread's own for its first file
    path: str

    @classmethod
    def at(cls, path: str) -> "Rollout | None":
        name = path.rpartition("/")[2]
        if not name.startswith(_PREFIX) or not name.endswith(_SUFFIXES):
            return None
        thread = name[_THREAD_IN_NAME]
        return cls(thread, name.partition("_")[2].partition(".")[0] or thread, path)

    def age_order(self) -> tuple[bool, str]:
        """The ids of later files rise with the time. The time in a name is local, and may fall."""
        return self.id != self.thread, self.id


class Store:
    """One look at a Codex home. Each part is listed or read when it is first wanted."""

    def __init__(self, home: str, *, loose_in: str = "") -> None:
        """`loose_in` is one more folder to look in, for files that were copied out of their store."""
        self._home, self._loose_in = home, loose_in
        self._active, self._archive = (os.path.realpath(f"{home}/{name}") for name in (ACTIVE, ARCHIVE))

    def holds(self, path: str) -> bool:
        return paths.within(path, self._active) or self.has_archived(path)

    def has_archived(self, path: str) -> bool:
        return paths.within(path, self._archive)

    @cached_property
    def threads(self) -> dict[str, list[str]]:
        """The paths of each thread's files. This is done for the whole store, so it does no more."""
        threads: dict[str, list[str]] = {}
        for root in filter(None, (self._archive, self._active, self._loose_in)):
            for folder, names in _listings(root, _DATE_LEVELS):
                for name in names:
                    if name.startswith(_PREFIX) and name.endswith(_SUFFIXES):
                        threads.setdefault(name[_THREAD_IN_NAME], []).append(f"{folder}/{name}")
        return threads

    def rollouts_of(self, thread: str) -> list[Rollout]:
        """Oldest first. Of twins, an active file wins over an archived one, and a plain over a packed one."""
        packed_first = sorted(self.threads.get(thread, []), key=lambda path: path.endswith(".jsonl"))
        by_id = {rollout.id: rollout for rollout in map(Rollout.at, packed_first) if rollout}
        return sorted(by_id.values(), key=Rollout.age_order)

    def rollout(self, rollout_id: str) -> Rollout | None:
        thread = rollout_id if rollout_id in self.threads else self._threads_by_later_id.get(rollout_id, "")
        return next((rollout for rollout in self.rollouts_of(thread) if rollout.id == rollout_id), None)

    @cached_property
    def _threads_by_later_id(self) -> dict[str, str]:
        named = (Rollout.at(path) for same in self.threads.values() for path in same)
        return {rollout.id: rollout.thread for rollout in named if rollout}

    def current(self, thread: str) -> str:
        """The path of the file in which a thread goes on."""
        same = self.threads[thread]
        return same[0] if len(same) == 1 else self.rollouts_of(thread)[-1].path

    def known_to_be_outside(self, cwd: str) -> set[str]:
        """The threads that Codex's database has in other folders. It can lag behind, so it is only a hint."""
        folder = os.environ.get("CODEX_SQLITE_HOME") or self._home
        database = f"{folder}/state_5.sqlite"
        if not os.path.exists(f"{database}-shm"):  # Codex has closed it, and it may be far behind
            return set()
        from xcsh.sources import databases  # it loads SQLite

        try:
            with databases.reading(database, {"threads"}) as query:
                (row,) = query("SELECT group_concat(id) AS ids FROM threads WHERE cwd != ?", cwd)
        except (OSError, XcshError):
            return set()
        return set(string(row["ids"]).split(","))

    @cached_property
    def title_lines(self) -> dict[str, bytes]:
        """The last line for each thread. Few of them are ever wanted, so none is parsed yet."""
        try:
            index = files.read_bytes(f"{self._home}/session_index.jsonl")
        except OSError:
            return {}
        return {id.decode(errors="replace"): line for line, id in re.findall(_WHOLE_LINE_WITH_ID, index)}

    def title(self, thread: str) -> str:
        record = records.parse(self.title_lines.get(thread, b"")) or {}
        return string(record.get("thread_name"))


def meta_in(first: Record) -> Record:
    """What a file's first record says of the session. In the oldest files it has no wrapping."""
    if first.get("type") == "session_meta":
        return mapping(first.get("payload"))
    is_oldest = "type" not in first and {"id", "timestamp", "instructions"} <= first.keys()
    return first if is_oldest else {}


def store_of(path: str) -> Store:
    """The store in use, or else the one that the file seems to lie in, such as a backup."""
    store, folder = Store(homes.codex_home()), os.path.dirname(path)
    if store.holds(path):
        return store
    above = (path.rpartition(f"/{name}/")[0] for name in (ARCHIVE, ACTIVE))
    return Store(next(filter(None, above), folder), loose_in=folder)


def _listings(folder: str, levels: int) -> Iterator[tuple[str, list[str]]]:
    names = files.names_in(folder)
    yield folder, names
    if levels:
        for name in sorted(filter(str.isdigit, names)):
            yield from _listings(f"{folder}/{name}", levels - 1)
