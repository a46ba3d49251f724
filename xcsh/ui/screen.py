"""urwid's raw screen, with a workaround for each way in which it fails one of our terminals."""

import os
import re
import time
from collections.abc import Callable, Sequence
from typing import Any

import urwid
from urwid.display import raw

from xcsh import terminal
from xcsh.ui.tty import Tty
from xcsh.view.cells import STYLES

_BEGIN, _END = b"\x1b[200~", b"\x1b[201~"
_ESC, _CTRL_C = b"\x1b", b"\x03"
_ESC_SECONDS = 0.025
_SEQUENCE_SECONDS = 2.0  # a slow link can pause inside a character or an escape sequence
_COMMAND_TYPED_AHEAD = re.compile(r"/[a-z]+\s")  # and not a path
_AS_TEXT = {"enter": "\n", "tab": "\t"}


class Paste(str):
    """Text that is never taken for keys. Its own value is that of no key."""

    text: str

    def __new__(cls, text: str) -> "Paste":
        paste = super().__new__(cls, "paste")
        paste.text = text.replace("\r\n", "\n").replace("\r", "\n")
        return paste


class Blind(str):
    """A key from before the first frame, among others that may well be a paste. A prompt takes it as text."""

    @property
    def text(self) -> str:
        return self if len(self) == 1 else _AS_TEXT.get(self, "")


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
        self._unmarked_paste_at = 0.0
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

    def with_unmarked_paste(self, keys: list[Any]) -> list[Any]:
        """Some terminals send a paste as if it were typed. But nobody types several lines within one read."""
        if terminal.marks_pastes() or not is_text(keys):
            return keys
        goes_on = time.monotonic() - self._unmarked_paste_at < _ESC_SECONDS
        if not (goes_on or could_be_a_paste(keys)):
            return keys
        self._unmarked_paste_at = time.monotonic()
        return [Paste("".join(_AS_TEXT.get(key, key) for key in keys))]


def is_text(keys: list[Any]) -> bool:
    return bool(keys) and all(isinstance(key, str) and (len(key) == 1 or key in _AS_TEXT) for key in keys)


def could_be_a_paste(keys: list[Any]) -> bool:
    """Whether keys that came at once, and would do harm as keys, had better be text."""
    if len(keys) < 2 or _COMMAND_TYPED_AHEAD.match("".join(_AS_TEXT.get(key, str(key)) for key in keys)):
        return False
    opens_a_row = str(keys[0]).isdecimal() and keys[1] != "enter"
    return opens_a_row or "enter" in keys[1:-1]
