"""urwid's raw screen and key decoder. The only module that imports urwid."""

import os
import select
import time
from typing import Any

import urwid
from urwid.display import escape, raw

from xcsh import terminal
from xcsh.ui.frames import Frame, Paste
from xcsh.view.cells import STYLES

_ESCAPE_SECONDS = 0.025
_IN_PASTE = {"enter": "\n", "tab": "\t"}


class _Screen(raw.Screen):
    def write(self, data: str) -> None:
        """The display switches screens itself, and a second switch would blink."""
        super().write(data.replace("\x1b[?1049h", "").replace("\x1b[?1049l", ""))


class Driver:
    def __init__(self, fd: int) -> None:
        self._fd = fd
        self._pasted: list[str] | None = None
        self._last_unmarked_paste = 0.0
        urwid.set_encoding(terminal.encoding())
        # With the terminal as its input, urwid would throw away the keys typed so far, and send queries
        # that GNU screen and Emacs print.
        no_input = open(os.devnull)  # noqa: SIM115
        output = open(fd, "w", 1 << 16, terminal.encoding(), "replace", closefd=False)  # noqa: SIM115
        self.screen = screen = _Screen(
            no_input, output, terminal.marks_pastes(), install_signal_handlers=False
        )
        screen.set_terminal_properties(colors=16 if terminal.has_colour() else 1, underline_styles=False)
        for name, (_, _, look) in STYLES.items():
            screen.register_palette_entry(name, look, "default", look.partition(",")[2] or None)

    def draw(self, frame: Frame, columns: int, rows: int) -> None:
        lines, cursor = frame
        markup: list[Any] = [span for line in lines for span in (*line, ("", "\n")) if span[1]]
        canvas = urwid.CompositeCanvas(urwid.Text(markup or "", wrap="clip").render((columns,)))
        canvas.pad_trim_top_bottom(0, rows - canvas.rows())
        canvas.cursor = cursor
        self.screen.draw_screen((columns, rows), canvas)

    @property
    def in_paste(self) -> bool:
        return self._pasted is not None

    def read(self, *, typed_ahead: bool = False) -> list[str]:
        events: list[Any] = []
        codes = more = self._codes(0)
        while codes:
            decoded, used = escape.decode_input(codes, more_available=bool(more))
            events += decoded
            # What is left starts a sequence, or is a lone Esc, which is known for one only after a pause.
            more = self._codes(_ESCAPE_SECONDS) if codes[used:] else []
            codes = codes[used:] + more
        keys = [key for key in events if isinstance(key, str)]
        if not terminal.marks_pastes() and not typed_ahead and self._looks_pasted(keys):
            keys = ["begin paste", *keys, "end paste"]
        return self._with_pastes_joined(keys)

    def _codes(self, seconds: float) -> list[int]:
        if not select.select([self._fd], [], [], seconds)[0]:
            return []
        try:
            if typed := os.read(self._fd, 4096):
                return list(typed)
        except OSError:
            pass
        raise SystemExit(129)  # the terminal has closed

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
            elif key.endswith("end paste"):  # a pasted Esc just before it reads as Meta
                joined.append(Paste("".join(self._pasted)))
                self._pasted = None
            else:
                self._pasted.append(key if len(key) == 1 else _IN_PASTE.get(key, ""))
        return joined
