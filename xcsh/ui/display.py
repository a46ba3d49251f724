"""The terminal, and the loop that shows a view in it.

urwid takes longer to import than all else together, so the first frame is written directly.
Views only make lines, so that frame and urwid's are the same, and nothing flickers when urwid takes over.
"""

from __future__ import annotations

import gc
import os
import select
import termios
import time
from collections import deque

from xcsh import terminal
from xcsh.view import cells

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from xcsh.runtime.inbox import Inbox
    from xcsh.ui.driver import Driver
    from xcsh.view.cells import Line

    Frame = tuple[list[Line], tuple[int, int] | None]  # the lines, and the cursor's column and row

_FRAME_SECONDS = 0.03


class Paste(str):
    """Text that is never taken for keys."""


class View:
    done = False

    def render(self, columns: int, rows: int) -> Frame:
        raise NotImplementedError

    def press(self, key: str) -> None:
        raise NotImplementedError

    def work(self) -> bool:
        """Do a slice of background work, and say whether more is left."""
        return False


class Display:
    """Uses the terminal itself, so that stdout is free for `$(xcsh pick)`."""

    def __init__(self, inbox: Inbox, redraw_keys: list[str]) -> None:
        self._inbox, self._redraw_keys = inbox, redraw_keys
        self._fd = -1
        self._found_as: list[Any] = []
        self._driver: Driver | None = None
        self._keys: deque[str] = deque()

    def run(self, view: View) -> None:
        """Until the view is done. A view may run another in answer to a key."""
        if self._driver is None:
            self._take_terminal(view)
        assert self._driver
        driver, stale, urgent, drawn_at = self._driver, True, True, 0.0
        self._keys += driver.read()
        while not view.done:
            if self._keys:
                key = self._keys.popleft()
                driver.clear() if key in self._redraw_keys else view.press(key)
                stale = urgent = True
                continue
            busy = view.work()
            # A key is answered at once; a stream or a search is drawn at a steady rate.
            due = 0.0 if urgent else max(0.0, drawn_at + _FRAME_SECONDS - time.monotonic())
            if stale and not due:
                driver.draw(self._frame(view, *driver.size()))
                stale, urgent, drawn_at = False, False, time.monotonic()
            timeout = 0.0 if busy else due if stale else None
            ready = select.select([*driver.descriptors(), self._inbox], [], [], timeout)[0]
            if self._inbox in ready:
                self._inbox.drain()
            if any(source is not self._inbox for source in ready):
                self._keys += driver.read()
            stale = stale or busy or (bool(ready) and not driver.in_paste)

    @staticmethod
    def _frame(view: View, columns: int, rows: int) -> Frame:
        lines, cursor = view.render(columns, rows)
        lines = [
            [(style, terminal.steady(t)) for style, t in cells.clip_line(line, columns)]
            for line in lines[:rows]
        ]
        return lines, cursor and (min(cursor[0], columns - 1), min(cursor[1], rows - 1))

    def _take_terminal(self, view: View) -> None:
        self._fd = (
            os.open(os.ttyname(0), os.O_RDWR | os.O_NOCTTY)
            if os.access(os.ttyname(0), os.W_OK)
            else os.dup(0)
        )
        self._found_as = termios.tcgetattr(self._fd)
        mode = list(self._found_as)
        mode[3] &= ~(termios.ECHO | termios.ICANON | termios.ISIG)
        termios.tcsetattr(self._fd, termios.TCSANOW, mode)
        columns, rows = terminal.size(self._fd)
        lines, cursor = self._frame(view, columns, rows)
        frame = terminal.screen_switches(rows)[0] + "\x1b[H\x1b[J"
        for number, line in enumerate(lines, 1):
            line = (
                cells.clip_line(line, columns - 1) if number == rows else line
            )  # the last cell would scroll
            frame += f"\x1b[{number};1H{cells.render(line, styled=True)}"
        column, row = cursor or (0, 0)
        self._write(f"{frame}\x1b[{row + 1};{column + 1}H")
        from xcsh.ui.driver import Driver

        self._driver = Driver(self._fd)
        self._driver.start(self._found_as)
        gc.freeze()  # off since start-up; what is loaded by now stays to the end
        gc.enable()

    def _write(self, text: str) -> None:
        with open(self._fd, "w", encoding=terminal.encoding(), errors="replace", closefd=False) as output:
            output.write(text)

    def close(self) -> None:
        if not self._found_as:
            return
        try:
            if not (self._driver and self._driver.stop()):
                self._write(terminal.screen_switches(0)[1])
            termios.tcsetattr(self._fd, termios.TCSANOW, self._found_as)
        except (OSError, termios.error):
            pass  # the terminal has closed
        self._found_as = []
