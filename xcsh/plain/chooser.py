"""Line mode for a command that only has to be given a session."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, TextIO

from xcsh.plain.console import Console
from xcsh.runtime.host import Host, Place

if TYPE_CHECKING:  # the lists alone need neither
    from xcsh.runtime.row_actions import RowActions
    from xcsh.session.tree import Session


class LineChooser(Host):
    def __init__(self, output: TextIO) -> None:
        super().__init__(can_ask=os.isatty(0))
        self.console = Console(self.inbox, output)

    def choose(self, title: str, options: Sequence[str], selected: int = 0) -> int | None:
        from xcsh.plain import lists  # with the snippets, it takes 2 ms to load

        return lists.choose(self.console, title, options, selected)

    def pick(self, rows: "RowActions") -> str:
        from xcsh.plain import lists

        return lists.pick(self.console, rows)

    def read(self, session: "Session", title: str, place: Place, accept: str) -> bool:
        from xcsh.plain import reader  # it takes 5 ms to load, which the first rows are spared

        return reader.read_only(self.console, session, title, place, accept)

    def say(self, text: str, style: str = "note") -> None:
        self.console.print(text)

    def close(self) -> None:
        self.console.keyboard.give_back()
        try:
            self.console.end_line()
        except OSError:
            pass  # the terminal has closed
