"""Where Codex keeps its sessions. A session is a thread, and each of its files is a rollout."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from xcsh import files, paths
from xcsh.fields import string
from xcsh.session import records

ACTIVE, ARCHIVE = "sessions", "archived_sessions"
_PREFIX = "rollout-"
_ID_STARTS_AT = len("rollout-2000-01-01T00-00-00-")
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
        if not name.startswith(_PREFIX) or not name.endswith((".jsonl", records.ZSTANDARD)):
            return None
        thread, _, own = name[_ID_STARTS_AT:].partition(".")[0].partition("_")
        return cls(thread, own or thread, path) if thread else None

    def age_order(self) -> tuple[bool, str]:
        """The ids of later files rise with the time. The time in a name is local, and may fall."""
        return self.id != self.thread, self.id


def configured_home() -> str:
    return os.path.realpath(os.environ.get("CODEX_HOME") or paths.home(".codex"))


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
    def rollouts(self) -> dict[str, Rollout]:
        """By id. Of twins, an active file wins over an archived one, and a plain one over a packed one."""
        folders = filter(None, (self._archive, self._active, self._loose_in))
        return {rollout.id: rollout for folder in folders for rollout in _rollouts_in(folder, _DATE_LEVELS)}

    @cached_property
    def threads(self) -> dict[str, list[Rollout]]:
        """The files of each thread. The last is the one in which it goes on."""
        threads: dict[str, list[Rollout]] = {}
        for rollout in self.rollouts.values():
            if same := threads.get(rollout.thread):
                same.append(rollout)
                same.sort(key=Rollout.age_order)
            else:
                threads[rollout.thread] = [rollout]
        return threads

    def current(self, path: str) -> str:
        """The file in which the thread of this one goes on."""
        rollout = Rollout.at(path)
        if not rollout or not self.holds(path) or rollout.thread not in self.threads:
            return path
        latest = self.threads[rollout.thread][-1]
        return latest.path if latest.age_order() > rollout.age_order() else path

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


def store_of(path: str) -> Store:
    """The store in use, or else the one that the file seems to lie in, such as a backup."""
    store, folder = Store(configured_home()), os.path.dirname(path)
    if store.holds(path):
        return store
    homes = (path.rpartition(f"/{name}/")[0] for name in (ARCHIVE, ACTIVE))
    return Store(next(filter(None, homes), folder), loose_in=folder)


def _rollouts_in(folder: str, levels: int) -> Iterator[Rollout]:
    for name in sorted(files.names_in(folder), reverse=True):  # a packed twin comes before the plain file
        if rollout := Rollout.at(f"{folder}/{name}"):
            yield rollout
        elif levels and name.isdigit():
            yield from _rollouts_in(f"{folder}/{name}", levels - 1)
