"""The screen of a session that is open for reading only."""

from typing import Any

from xcsh.keys import Keymap
from xcsh.ui import session_bars
from xcsh.ui.pages import Help, action_of
from xcsh.ui.reader import Reader
from xcsh.ui.widgets import View, stacked


class ReadingPage(View):
    """A session for reading only. It `goes_on` if left with Enter, whose meaning is `accept`."""

    def __init__(self, keymap: Keymap, reader: Reader, about: session_bars.About, accept: str) -> None:
        super().__init__()
        self._typing_keys, self._keymap = keymap, keymap.for_reading()
        self._reader, self._about, self._accept = reader, about, accept
        self._help: Help | None = None
        self.goes_on = False

    def press(self, key: str) -> None:
        action = action_of(self._typing_keys if self._reader.finding else self._keymap, key, "transcript")
        if self._help:
            self._help = self._help if self._help.stays_after(action) else None
        elif self._reader.press(key, action):
            pass
        elif action == "help":
            groups = self._keymap.help(
                "transcript", accept=self._accept, cancel="back to the list", interrupt="leave xcsh"
            )
            self._help = Help(self._keymap, "Keys of the reader", groups)
        elif action in ("accept", "cancel"):
            self.goes_on, self.done = action == "accept", True

    def work(self) -> float | None:
        self.changed()
        return self._reader.search_on()

    def prepare(self) -> None:
        self._reader.prepare_pages()

    def arranged(self, columns: int, rows: int) -> Any:
        reader = self._reader
        if self._help:
            return self._help.arranged(columns, rows)
        if rows <= 3:
            return reader
        heading = session_bars.reader_heading(self._about, reader.position, columns)
        if reader.finding:
            return stacked([heading], reader, (1, reader.finding))
        meanings = {"accept": self._accept, **session_bars.reader_meanings(reader.block, reader.reading)}
        return stacked(
            [heading], reader, [session_bars.reader_footer(reader.notice, meanings, self._keymap, columns)]
        )
