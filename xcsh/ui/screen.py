"""urwid's raw screen, with a workaround for each way in which it fails one of our terminals."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import urwid
from urwid.display import raw

from xcsh import terminal
from xcsh.ui.pastes import Paste
from xcsh.ui.tty import Tty
from xcsh.view.cells import STYLES

_BEGIN, _END = b"\x1b[200~", b"\x1b[201~"
_ESC, _CTRL_C = b"\x1b", b"\x03"
_ESC_SECONDS = 0.025
_SEQUENCE_SECONDS = 2.0  # a slow link can pause inside a character or an escape sequence


class _Input:
    """On starting, urwid discards what was typed, and sends queries that GNU screen and Emacs print.

    It does neither if its input is no terminal, so meanwhile this one is not.
    """

    def __init__(self, fd: int) -> None:
        self._fd, self._nothing = fd, os.open(os.devnull, os.O_RDONLY)
        self.is_hidden = True

    def fileno(self) -> int:
        return self._nothing if self.is_hidden else self._fd


class Screen(raw.Screen):
    def __init__(self, tty: Tty) -> None:
        self._tty, self._input = tty, _Input(tty.fd)
        self._pasted: bytearray | None = None
        self._last_was_esc = False
        urwid.set_encoding(terminal.encoding())
        output = open(tty.fd, "w", 1 << 16, terminal.encoding(), "replace", closefd=False)  # noqa: SIM115
        super().__init__(self._input, output, bracketed_paste_mode=False, install_signal_handlers=False)
        self.set_terminal_properties(colors=16 if terminal.has_colour() else 1, underline_styles=False)
        for name, (_, _, look) in STYLES.items():
            self.register_palette_entry(name, look, "default", look.partition(",")[2] or None)

    def start(self, *args: Any, **kwargs: Any) -> Any:
        self._input.is_hidden = True
        try:
            return super().start(*args, **kwargs)
        finally:
            self._input.is_hidden = False

    def write(self, data: str) -> None:
        """The first frame has switched screens already, and a second switch would blink."""
        super().write(data.replace("\x1b[?1049h", "").replace("\x1b[?1049l", ""))

    def get_cols_rows(self) -> tuple[int, int]:
        """Emacs can report 0x0."""
        return self._tty.size

    def parse_input(  # type: ignore[override]
        self,
        event_loop: Any,
        callback: Callable[[list[Any], list[int]], object],
        codes: Sequence[int],
        wait_for_more: bool = True,
    ) -> None:
        """Takes pastes out first. urwid would give one as keys, and miss an end marker that comes slowly."""
        data = bytes(codes)
        if self._last_was_esc and data.startswith(_BEGIN.removeprefix(_ESC)):
            data = _ESC + data  # the marker paused just where it looks like the Esc key
        if data:
            self._last_was_esc = data.endswith(_ESC) and self._pasted is None
        while True:
            if self._pasted is not None:
                data = self._take_pasted(self._pasted, data, callback)
            keys, begins, data = data.partition(_BEGIN)
            self.set_input_timeouts(complete_wait=_ESC_SECONDS if keys.endswith(_ESC) else _SEQUENCE_SECONDS)
            super().parse_input(event_loop, callback, list(keys), wait_for_more and not begins)
            if not begins:
                return
            self._pasted = bytearray()

    def _take_pasted(
        self, pasted: bytearray, data: bytes, callback: Callable[[list[Any], list[int]], object]
    ) -> bytes:
        """Returns what follows the paste. Ctrl+C by itself ends one whose end never came."""
        searched = max(0, len(pasted) - len(_END))
        pasted += _END if data == _CTRL_C else data
        if (end := pasted.find(_END, searched)) < 0:
            return b""
        self._pasted = None
        callback([Paste(pasted[:end].decode(terminal.encoding(), "replace"))], [])
        return bytes(pasted[end + len(_END) :])
