"""urwid's raw screen: drawing, decoding keys, resizing and Ctrl+Z. The only module that imports urwid."""

from __future__ import annotations

import os
import select
import termios
import time
from typing import TYPE_CHECKING, Any

import urwid
from urwid.display import raw

from xcsh import terminal
from xcsh.ui.display import Paste
from xcsh.view.cells import STYLES

if TYPE_CHECKING:
    from xcsh.ui.display import Frame

_ENTER_SCREEN, _LEAVE_SCREEN = "\x1b[?1049h", "\x1b[?1049l"
_ESCAPE_SECONDS = 0.025
_IN_PASTE = {"enter": "\n", "tab": "\t"}


class _Screen(raw.Screen):
    typed_early = b""
    has_screen = True  # the first frame has already taken it

    def write(self, data: str) -> None:
        if _ENTER_SCREEN in data or _LEAVE_SCREEN in data:
            enter, leave = terminal.screen_switches(self.get_cols_rows()[1])
            entering = _ENTER_SCREEN in data
            data = data.replace(_ENTER_SCREEN, "" if self.has_screen else enter).replace(_LEAVE_SCREEN, leave)
            self.has_screen = entering
        super().write(terminal.without_queries(data))

    def get_available_raw_input(self) -> list[int]:
        early, self.typed_early = self.typed_early, b""
        return [*early, *super().get_available_raw_input()]


class Driver:
    def __init__(self, fd: int) -> None:
        self._fd = fd
        self._pasted: list[str] | None = None
        self._last_unmarked_paste = 0.0
        urwid.set_encoding(terminal.encoding())
        tty = open(fd, "w", 1 << 16, terminal.encoding(), "replace", closefd=False)  # noqa: SIM115
        self._screen = screen = _Screen(tty, tty, terminal.marks_pastes(), False, in_band_resize=False)
        # Stating these keeps urwid from asking the terminal, which GNU screen and Emacs would print.
        screen.set_terminal_properties(colors=16 if terminal.has_colour() else 1, underline_styles=False)
        for name, (_, _, look) in STYLES.items():
            screen.register_palette_entry(name, look, "default", look.partition(",")[2] or None)
        screen.set_input_timeouts(max_wait=0, complete_wait=_ESCAPE_SECONDS)

    def start(self, found_as: list[Any]) -> None:
        screen = self._screen
        # Starting would throw away what has been typed so far.
        while select.select([self._fd], [], [], 0)[0] and (typed := os.read(self._fd, 1 << 16)):
            screen.typed_early += typed
        termios.tcsetattr(self._fd, termios.TCSANOW, found_as)
        screen.start()
        # Ctrl+S would freeze the screen, and Ctrl+C as a signal could land in the middle of a write.
        screen.tty_signal_keys("undefined", start="undefined", stop="undefined", keep=True)

    def stop(self) -> bool:
        started = self._screen.started
        self._screen.stop()
        return started

    def size(self) -> tuple[int, int]:
        columns, rows = self._screen.get_cols_rows()
        return (columns, rows) if columns and rows else terminal.size(self._fd)

    def descriptors(self) -> list[Any]:
        return self._screen.get_input_descriptors()

    def clear(self) -> None:
        self._screen.clear()

    def draw(self, frame: Frame) -> None:
        lines, cursor = frame
        columns, rows = self.size()
        markup: list[Any] = [span for line in lines[:rows] for span in (*line, ("", "\n")) if span[1]]
        canvas = urwid.CompositeCanvas(urwid.Text(markup or "", wrap="clip").render((columns,)))
        canvas.pad_trim_top_bottom(0, rows - canvas.rows())
        canvas.cursor = cursor
        self._screen.draw_screen((columns, rows), canvas)

    @property
    def in_paste(self) -> bool:
        return self._pasted is not None

    def read(self) -> list[str]:
        typed_early = bool(self._screen.typed_early)
        try:
            events = self._screen.get_input(False) + self._rest_of_sequence()
        except (urwid.InputClosedError, OSError):
            raise SystemExit(129) from None
        keys = [key for key in events if isinstance(key, str) and key != "window resize"]
        if not terminal.marks_pastes() and not typed_early and self._looks_pasted(keys):
            keys = ["begin paste", *keys, "end paste"]
        return self._with_pastes_joined(keys)

    def _rest_of_sequence(self) -> list[Any]:
        """A lone Esc is known for one only after a pause, and no descriptor would wake the loop for it."""
        events: list[Any] = []
        while self._screen._partial_codes:
            select.select([self._fd], [], [], _ESCAPE_SECONDS)
            events += self._screen.get_input(False)
        return events

    def _looks_pasted(self, keys: list[str]) -> bool:
        """Nobody types text, Enter and more text within one read."""
        if not keys or not all(len(key) == 1 or key in _IN_PASTE for key in keys):
            return False
        goes_on = time.monotonic() - self._last_unmarked_paste < _ESCAPE_SECONDS
        if goes_on or ("enter" in keys[1:-1] and keys[0] != "/"):
            self._last_unmarked_paste = time.monotonic()
            return True
        return False

    def _with_pastes_joined(self, keys: list[str]) -> list[str]:
        joined: list[str] = []
        for key in keys:
            if key == "begin paste":
                self._pasted = []
            elif self._pasted is None:
                joined.append(key)
            elif key == "end paste":
                joined.append(Paste("".join(self._pasted)))
                self._pasted = None
            else:
                self._pasted.append(key if len(key) == 1 else _IN_PASTE.get(key, ""))
        return joined
