"""The terminal, and the loop that shows a view in it.

urwid takes longer to import than all else together, so the first frame is written directly.
Views only make lines, so that frame and urwid's are the same, and nothing flickers when urwid takes over.
"""

from __future__ import annotations

import gc
import os
import select
import signal
import termios
import time
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from xcsh import terminal
from xcsh.runtime.inbox import Inbox
from xcsh.ui.frames import Frame
from xcsh.view import cells

if TYPE_CHECKING:
    from xcsh.ui.driver import Driver

_FRAME_SECONDS = 0.03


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
        driver = self._driver or self._start(view)
        stale, urgent, busy, drawn_at = True, True, False, 0.0
        while not view.done:
            if self._keys:
                key = self._keys.popleft()
                driver.screen.clear() if key in self._redraw_keys else view.press(key)
                stale = urgent = True
                continue
            was_busy, busy = busy, view.work()
            # A key and the end of a search are drawn at once; progress at a steady rate.
            urgent = urgent or (was_busy and not busy)
            due = 0.0 if urgent else max(0.0, drawn_at + _FRAME_SECONDS - time.monotonic())
            if stale and not due:
                size = terminal.size(self._fd)
                driver.draw(self._frame(view, *size), *size)
                stale, urgent, drawn_at = False, False, time.monotonic()
            timeout = 0.0 if busy else due if stale else None
            ready = select.select([self._fd, self._inbox.fileno()], [], [], timeout)[0]
            if self._inbox.fileno() in ready:
                self._inbox.drain()
            if self._fd in ready:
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

    def _start(self, view: View) -> Driver:
        name = os.ttyname(0)
        self._fd = os.open(name, os.O_RDWR | os.O_NOCTTY) if os.access(name, os.W_OK) else os.dup(0)
        self._on_signal(signal.SIGWINCH, self._resized)
        self._on_signal(signal.SIGTSTP, self._suspend)
        self._take_terminal()
        columns, rows = terminal.size(self._fd)
        lines, cursor = self._frame(view, columns, rows)
        if len(lines) == rows:
            lines[-1] = cells.clip_line(lines[-1], columns - 1)  # the last cell would scroll
        frame = [f"\x1b[{n};1H{cells.render(line, styled=True)}" for n, line in enumerate(lines, 1)]
        column, row = cursor or (0, 0)
        self._write(f"{''.join(frame)}\x1b[{row + 1};{column + 1}H")
        from xcsh.ui.driver import Driver

        driver = self._driver = Driver(self._fd)
        driver.screen.start()
        self._keys += driver.read(typed_ahead=True)
        gc.freeze()  # off since start-up; what is loaded by now stays to the end
        gc.enable()
        return driver

    def _on_signal(self, number: int, call: Callable[[], None]) -> None:
        """The loop makes the call, since a handler could land in the middle of a frame."""
        pid = os.getpid()  # a forked worker inherits the handler, and the inbox's pipe with it
        if signal.getsignal(number) != signal.SIG_IGN:  # as shells set Ctrl+Z inside `$(...)`
            signal.signal(number, lambda *_: self._inbox.post(call) if os.getpid() == pid else None)

    def _resized(self) -> None:
        if self._driver:
            self._driver.screen.clear()

    def _suspend(self) -> None:
        assert self._driver
        self.give_back()
        handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, handler)
        self._take_terminal()
        self._driver.screen.start()

    def _take_terminal(self) -> None:
        self._found_as, mode = termios.tcgetattr(self._fd), termios.tcgetattr(self._fd)
        mode[0] &= ~termios.IXON  # Ctrl+S would freeze the screen
        mode[3] &= ~(termios.ECHO | termios.ICANON | termios.IEXTEN)
        mode[6][termios.VMIN], mode[6][termios.VTIME] = 1, 0
        # As a signal, Ctrl+C could land in the middle of a write.
        mode[6][termios.VINTR] = os.fpathconf(self._fd, "PC_VDISABLE")
        termios.tcsetattr(self._fd, termios.TCSANOW, mode)  # any other way discards what was typed
        self._write(terminal.screen_switches(terminal.size(self._fd)[1])[0] + "\x1b[H\x1b[J")

    def _write(self, text: str) -> None:
        with open(self._fd, "w", encoding=terminal.encoding(), errors="replace", closefd=False) as output:
            output.write(text)

    def give_back(self) -> None:
        found_as, self._found_as = self._found_as, []
        if not found_as:
            return
        try:
            if self._driver:
                self._driver.screen.stop()
            self._write(terminal.screen_switches(0)[1])
            termios.tcsetattr(self._fd, termios.TCSANOW, found_as)
        except (OSError, termios.error):
            pass  # the terminal has closed
