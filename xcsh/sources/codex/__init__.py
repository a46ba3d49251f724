"""Codex's sessions. Its files are the truth: its databases are made from them, and can lag behind."""

import os
import sys
import zlib
from collections.abc import Container, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from xcsh.errors import XcshError
from xcsh.fields import Record
from xcsh.session import records
from xcsh.sources import homes, jsonl
from xcsh.sources.codex.store import Rollout, Store, meta_in, store_of
from xcsh.sources.source import Found, Launch, Source, found_file, regular_status, unfinished_by_its_end
from xcsh.sources.summary import Row
from xcsh.sources.tally import head_row

if TYPE_CHECKING:
    from xcsh.sources.codex.rollouts import Thread

_PLAIN_CWD = (
    rb'\{"timestamp":"[^"]*",(?:"ordinal":\d+,)?"type":"session_meta","payload":\{[^{\n]*?"cwd":"([^"\\]*)"'
)
_ADDED_IN_READING = "command exited with code <<'eof'"  # by `items`, so no file has these words


class CodexSource(Source):
    agents = ("codex",)
    command = ("codex", "resume", "{id}")

    def __init__(self) -> None:
        self._last_look: Store | None = None

    @cached_property
    def _home(self) -> Store:
        """For asking where a path lies. A listing takes a fresh look."""
        return Store(homes.codex_home())

    def find(self, usual_for: str = "", id_start: str = "") -> Iterator[Found]:
        store = self._last_look = Store(homes.codex_home())
        elsewhere = store.known_to_be_outside(usual_for) if usual_for else set()
        start = id_start.lower()
        for thread in store.threads:
            if thread.startswith(start) and thread not in elsewhere:
                path = store.current(thread)
                if status := regular_status(path):
                    also = str(zlib.crc32(store.title_lines.get(thread, b"")))
                    if path.endswith(records.ZSTANDARD):
                        also += f" {sys.hexversion}"  # a later Python can read it
                    yield found_file(self, path, status, also)

    def _listed_store_of(self, path: str) -> Store:
        """A whole store is read file by file after a `find`, and must not be listed again for each."""
        rollout = Rollout.at(path)
        if rollout and self._last_look and path in self._last_look.threads.get(rollout.thread, []):
            return self._last_look
        return store_of(path)

    def recognises(self, path: str) -> bool:
        return bool(Rollout.at(path) and os.path.isfile(path)) or bool(meta_in(jsonl.first_record(path)))

    def entries(self, path: str) -> Iterator[Record]:
        return _thread(path, store_of(path)).entries()

    def skim(self, path: str) -> Iterator[Record]:
        return _thread(path, self._listed_store_of(path)).entries(in_brief=True)

    def entries_holding(self, path: str, words: list[str]) -> Iterator[Record]:
        thread = _thread(path, self._listed_store_of(path))
        stored = [word for word in words if not any(part in _ADDED_IN_READING for part in word.split())]
        if jsonl.may_hold(thread.paths, stored):
            yield from thread.entries()

    def head(self, path: str, name_within: int = 0) -> Row:
        store = self._listed_store_of(path)
        if (named := Rollout.at(path)) and store.holds(path) and path in store.threads.get(named.thread, []):
            path = store.current(named.thread)  # an undo may have left this file behind
        return head_row(path, _thread(path, store).opening())

    def ends_unfinished(self, found: Found) -> bool:
        from xcsh.sources.codex.rollouts import ending

        def entries_within(within: int) -> Iterator[Record]:
            if within >= found.size:  # its history may begin in another file
                return self.skim(found.path)
            return ending(found.path, within)

        if found.path.endswith(records.ZSTANDARD):
            return super().ends_unfinished(found)
        return unfinished_by_its_end(found, entries_within)

    def lies_outside(self, path: str, folders: Container[str]) -> bool:
        return jsonl.plainly_outside(path, _PLAIN_CWD, folders)

    def launches(self, row: Row, configured: dict[str, list[str]]) -> list[Launch]:
        if self._home.has_archived(row.path):
            raise XcshError(f"Codex has archived this session; run `codex unarchive {row.id}` first.")
        is_within_reach = self._home.holds(row.path) or row.agent in configured
        return super().launches(row, configured) if is_within_reach else []


def _thread(path: str, store: Store) -> "Thread":
    from xcsh.sources.codex.rollouts import Thread  # only a changed file is read

    return Thread(path, store)
