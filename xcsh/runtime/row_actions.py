"""What the picker can do to a row, whichever front end shows it."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from xcsh.catalog import pins
from xcsh.catalog.installed import program_for
from xcsh.errors import XcshError, describe
from xcsh.runtime.finder import Finder
from xcsh.session import locks
from xcsh.sources.summary import Row
from xcsh.text import count, one_line

if TYPE_CHECKING:  # the picker alone needs no live session, and its first rows no trash
    from xcsh.catalog.trash import Deletion
    from xcsh.runtime.live import LiveSession

_CHANGES = ("open", "carry", "rename", "pin", "delete", "undo", "mark", "mark_all")
_SEARCH_SECONDS = 5


class RowActions:
    """`purpose` is what Enter does: `resume`, `open`, `pick`, or the command whose target was ambiguous."""

    def __init__(
        self,
        finder: Finder,
        purpose: str = "resume",
        live: LiveSession | None = None,
        commands: dict[str, list[str]] | None = None,
    ) -> None:
        self.finder, self.purpose, self._live = finder, purpose, live
        self._catalog = finder.catalog
        self._current = live.session.path if live else ""
        self._program_for = cache(lambda agent: program_for(self._catalog.stores, agent, commands or {}))
        self._batches: list[list[str]] = []  # what each undo brings back
        self.marked: dict[str, Row] = {}  # by path

    @property
    def heading(self) -> str:
        title = "Resume" if self.allows("pin") else f"xcsh {self.purpose}"
        if self.marked:  # before the folder, which may fill the line
            title += f" · {len(self.marked)} marked"
        return f"{title} · {self.finder.summary}"

    def allows(self, action: str) -> bool:
        """Nothing may take the place of a command that is waiting for its target."""
        if action in _CHANGES:
            return self.purpose in ("resume", "open") or (
                self.purpose == "pick" and action not in ("open", "carry")
            )
        return True

    def meanings(self, row: Row) -> dict[str, str]:
        """What Enter and the key for opening would really do with this row."""
        program, stores = self._program_for(row.agent), self._catalog.stores
        opens = f"open in {program}" if program and (stores.can_write(row) or stores.is_foreign(row)) else ""
        if self.purpose not in ("resume", "open"):
            return {"accept": "choose" if self.purpose == "pick" else self.purpose}
        if stores.is_foreign(row):
            return {"accept": opens or "read"}
        if self.purpose == "open":
            return {"accept": opens or "open"}
        return {"accept": "resume", "open": opens} if opens else {"accept": "resume"}

    def marks(self, row: Row) -> list[str]:
        """What is true of a row now, beyond what its file says."""
        marks = []
        if row.path == self._current:
            marks.append("current")
        elif locks.is_held(row.path):
            marks.append("open elsewhere")
        if row.id in self._catalog.pinned:
            marks.append("pinned")
        return marks

    def rename(self, row: Row, name: str) -> None:
        def action() -> str:
            if self._live and row.path == self._current and self._live.writer.persist:
                from xcsh.session import titles

                titles.rename(self._live.writer, name)
                self._live.history_rewritten(redraw=False)
            else:
                self._catalog.stores.rename(row, name)
            return "Renamed."

        self._act(action)

    def toggle_marks(self, rows: list[Row]) -> None:
        for row in rows:
            if not self.marked.pop(row.path, None):
                self.marked[row.path] = row

    def mark_all(self) -> None:
        """Mark every row that is listed; or, if they all are marked, start again with none."""
        listed = self._listed()
        self.marked = {} if listed.keys() <= self.marked.keys() else self.marked | listed

    def _listed(self) -> dict[str, Row]:
        self.finder.work(_SEARCH_SECONDS)
        return {hit.row.path: hit.row for hit in self.finder.page(0, self.finder.count)}

    def toggle_pin(self, row: Row) -> None:
        self._act(lambda: f"{self._toggle_pins([row])}.")

    def pin_marked(self) -> None:
        def action() -> str:
            done = self._toggle_pins(list(self.marked.values()))
            how_many, self.marked = len(self.marked), {}
            return f"{done} {count(how_many, 'session')}."

        self._act(action)

    def _toggle_pins(self, rows: list[Row]) -> str:
        pinning = any(row.id not in self._catalog.pinned for row in rows)
        pins.set_all_pinned({row.id: row.path for row in rows}, pinning)
        self._catalog.pinned = pins.load()
        return "Pinned" if pinning else "Unpinned"

    def delete(self, row: Row, how_to_undo: str) -> None:
        def action() -> str:
            if row.path == self._current:
                raise XcshError("This is the live session; switch to another before deleting it.")
            self._run(self._deletion_of([row]))
            self.finder.drop(row)
            return f"Moved to the trash; {how_to_undo}: {row.name}"

        self._act(action)

    def question_before_deleting(self) -> str:
        """What to ask before `delete_marked`. Marks outlast a search, so some may be out of sight."""
        hidden = len(self.marked.keys() - self._listed().keys())
        return f"Trash {len(self.marked)} marked" + (f", {hidden} not listed here?" if hidden else "?")

    def delete_marked(self, how_to_undo: str) -> None:
        def action() -> str:
            stores = self._catalog.stores
            others = [row for row in self.marked.values() if row.path != self._current]
            still_there = [row for row in others if not stores.can_write(row) or os.path.exists(row.path)]
            deletion = self._deletion_of(still_there)
            try:
                self._run(deletion)
                rest = "The live session stays." if self._current in self.marked else ""
                self.marked = {}
            except (OSError, XcshError) as error:
                rest = f"Stopped: {describe(error)}"
            moved = f"Moved {len(deletion.deleted)} to the trash; {how_to_undo}."
            return f"{moved if deletion.deleted else 'Nothing was deleted.'} {rest} {deletion.left_alone}"

        self._act(action)

    def _deletion_of(self, rows: list[Row]) -> Deletion:
        from xcsh.catalog import trash

        return trash.Deletion(self._catalog.stores, rows)

    def _run(self, deletion: Deletion) -> None:
        try:
            deletion.run()
        finally:
            if deletion.trashed:
                self._batches.append(deletion.trashed)
                self._catalog.forget(row.path for row in deletion.deleted)
            for row in deletion.deleted:
                self.marked.pop(row.path, None)

    def undo(self) -> None:
        from xcsh.catalog import trash

        def action() -> str:
            if not self._batches:
                return "Nothing to undo here; xcsh restore brings back older ones."
            restored, failure = trash.restore_all(self._batches.pop())
            if restored:
                self.finder.hold(restored[0])
            if len(restored) == 1 and not failure:
                return "Restored."
            return f"Restored {count(len(restored), 'session')}. {failure}"

        self._act(action)

    def _act(self, action: Callable[[], str]) -> None:
        self.finder.hold()
        self.finder.close()
        try:
            self.finder.notice = one_line(action())
        except (OSError, XcshError) as error:
            self.finder.notice = describe(error)
        self.finder.reload()
