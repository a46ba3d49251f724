"""What the picker can do to a row, whichever front end shows it."""

from collections.abc import Callable
from functools import cache

from xcsh.catalog import pins, trash
from xcsh.catalog.handoff import program_for
from xcsh.errors import XcshError, describe
from xcsh.runtime.finder import Finder
from xcsh.runtime.live import LiveSession
from xcsh.session import locks, titles
from xcsh.sources.summary import Row

_CHANGES = ("open", "carry", "rename", "pin", "delete", "undo")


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
        self._trashed: list[str] = []

    @property
    def heading(self) -> str:
        title = "Resume" if self.allows("pin") else f"xcsh {self.purpose}"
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
                titles.rename(self._live.writer, name)
                self._live.history_rewritten(redraw=False)
            else:
                self._catalog.stores.rename(row, name)
            return "Renamed."

        self._act(action)

    def toggle_pin(self, row: Row) -> None:
        def action() -> str:
            pins.set_pinned(row.id, row.path, row.id not in self._catalog.pinned)
            self._catalog.pinned = pins.load()
            return "Pinned." if row.id in self._catalog.pinned else "Unpinned."

        self._act(action)

    def delete(self, row: Row, how_to_undo: str) -> None:
        def action() -> str:
            if row.path == self._current:
                raise XcshError("This is the live session; switch to another before deleting it.")
            self._trashed.append(trash.delete(self._catalog.stores, row))
            self.finder.drop(row)
            self._catalog.forget([row.path])
            return f"Moved to the trash; {how_to_undo}: {row.name}"

        self._act(action)

    def undo(self) -> None:
        def action() -> str:
            if not self._trashed:
                return "Nothing to undo here; xcsh restore brings back older ones."
            self.finder.hold(trash.restore(self._trashed.pop()))
            return "Restored."

        self._act(action)

    def _act(self, action: Callable[[], str]) -> None:
        self.finder.hold()
        self.finder.close()
        try:
            self.finder.notice = action()
        except (OSError, XcshError) as error:
            self.finder.notice = describe(error)
        self.finder.reload()
