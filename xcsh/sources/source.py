"""What xcsh asks of an agent's store. Three methods make a source; the rest have a default."""

import os
import re
import stat
import time
from collections.abc import Callable, Container, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple, Protocol

from xcsh.fields import Record, mapping
from xcsh.sources.summary import Row, Summary, awaits_a_reply

if TYPE_CHECKING:  # see Source.load
    from xcsh.session.tree import Session

WHOLE_FILE = 1 << 62
_READ_AT_A_GLANCE = 1 << 18
_UNSETTLED = "unsettled"


class Launch(NamedTuple):
    """A way to continue a session in its own agent."""

    command: list[str]  # may hold {id} and {path}
    environment: tuple[tuple[str, str], ...] = ()

    def arguments_for(self, row: Row) -> list[str]:
        values = {"{id}": row.id, "{path}": row.path}
        return [_filled(word, values) if "{" in word else word for word in self.command]


def _filled(word: str, values: dict[str, str]) -> str:
    return values.get(word) or re.sub(r"\{(id|path)\}", lambda field: values[field[0]], word)


class Source(Protocol):
    agents: tuple[str, ...]
    command: tuple[str, ...] = ()  # resumes a session in its own agent; may hold {id} and {path}

    def find(self, usual_for: str = "", id_start: str = "") -> "Iterable[Found]":
        """Every session of the store.

        The arguments are hints. With them it may leave out the sessions that do not lie where that
        project's usually do, and those whose name shows that their id starts otherwise.
        What is found with `usual_for` is not for the cache, and need have no true stamp.
        It never raises: a store that cannot be listed is given as one session that cannot be read.
        """

    def recognises(self, path: str) -> bool:
        """Whether this source reads the path, in a store or outside one."""

    def entries(self, path: str) -> Iterator[Record]:
        """A header, and then every entry, in pi's version 3 form. The last entry is the leaf.

        The header also has `agent`, and `title` if there is one. Raises OSError or XcshError if the
        session cannot be read.
        """

    def commands(self, agent: str, configured: dict[str, list[str]]) -> list[list[str]]:
        """The commands that resume an agent's sessions, best first. `configured` has the user's, by agent."""
        return [configured.get(agent) or list(self.command)]

    def launches(self, row: Row, configured: dict[str, list[str]]) -> list[Launch]:
        """The same for one session. Raises XcshError if its agent cannot be given it."""
        return [Launch(command) for command in self.commands(row.agent, configured)]

    def head(self, path: str, name_within: int = 0) -> Row:
        """A row with at least the id, folder, agent and first prompt, and whether there is any message.

        A name that the agent appends need only be looked for in the last `name_within` bytes.
        """
        return self.summary(path).row

    def ends_unfinished(self, found: "Found") -> bool:
        """What `Row.unfinished` would say, at a glance. Unless a source does better, a long one gets no."""
        return found.size <= _READ_AT_A_GLANCE and summary_of(found).row.unfinished

    def lies_outside(self, path: str, folders: Container[str]) -> bool:
        """True only if a glance shows that the session belongs to none of these folders."""
        return False

    def summary(self, path: str) -> Summary:
        from xcsh.sources.tally import summarise  # a warm list reads no session

        return summarise(path, self.skim(path))

    def skim(self, path: str) -> Iterator[Record]:
        """As `entries`, but it may leave out whatever makes no difference to `summarise`."""
        return self.entries(path)

    def entries_holding(self, path: str, words: list[str]) -> Iterator[Record]:
        """At least the entries that hold any of these folded words; or none, if one of them is nowhere."""
        return self.entries(path)

    def load(self, row: Row) -> "Session":
        from xcsh.session.load import from_entries  # a list loads no session, and is spared 1.5 ms
        from xcsh.session.owner import Owner

        return from_entries(self.entries(row.path), row.path, Owner(row.agent))

    def can_write(self, path: str) -> bool:
        """Whether xcsh may append to the session, move it or delete it."""
        return False


class Found(NamedTuple):
    """A session that has been seen, but not read."""

    source: Source
    path: str
    stamp: str  # in ASCII; changes whenever anything that a reading gives does
    modified: float
    size: int


def summary_of(found: Found) -> Summary:
    summary = found.source.summary(found.path)
    return summary._replace(row=summary.row._replace(size=found.size))


def unfinished_by_its_end(found: Found, entries_within: Callable[[int], Iterable[Record]]) -> bool:
    """For `Source.ends_unfinished`. `entries_within` gives the entries in so many last bytes of the file."""
    within = 1 << 13
    while True:
        messages = [entry for entry in entries_within(within) if entry.get("type") == "message"]
        if len(messages) > 1 or within >= found.size:  # the first may lack its start
            return bool(messages) and awaits_a_reply(mapping(messages[-1].get("message")))
        within *= 4


def files_in(folder: str, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, os.stat_result]]:
    """The real path and the status of each regular file whose name is wanted."""
    try:
        fd = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    except (OSError, ValueError):
        return
    try:
        with os.scandir(fd) as entries:  # by descriptor, a stat does not walk the whole path again
            for entry in entries:
                try:
                    if is_wanted(name := entry.name) and entry.is_file():
                        path = f"{folder}/{name}"
                        yield os.path.realpath(path) if entry.is_symlink() else path, entry.stat()
                except OSError:
                    continue
    finally:
        os.close(fd)


def regular_status(path: str) -> os.stat_result | None:
    """None unless there is a regular file at the path."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def found_file(source: Source, path: str, status: os.stat_result, also: str = "") -> Found:
    """A session that is one file. `also` is whatever else its reading depends on."""
    return Found(source, path, file_stamp(status) + also, status.st_mtime, status.st_size)


def found_again(source: Source, path: str, status: os.stat_result, old_stamp: str) -> Found:
    """A file that has changed, on the guess that the rest of its stamp has not. `find` will tell."""
    return found_file(source, path, status, re.sub(r"^\d+ \d+ \d+ ", "", old_stamp))


def is_settled(stamp: str) -> bool:
    """Whether a file's stamp stays the same for as long as the file does."""
    return not stamp.startswith(_UNSETTLED)


def file_stamp(status: os.stat_result) -> str:
    """Changes whenever the file does. Unlike the mtime, nobody can set the ctime back."""
    changed, now = status.st_ctime_ns, time.time_ns()
    tick = 20_000_000 if changed % 1_000_000_000 else 2_000_000_000
    if 0 <= now - changed < tick:  # a second write within this tick of the clock would leave the same ctime
        return f"{_UNSETTLED} {now} "
    return f"{status.st_ino} {status.st_size} {changed} "
