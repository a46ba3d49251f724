"""Line mode's input: a line at a time, but a paste in one piece, and never a line that was cut short."""

import contextlib
import os
import select
import sys
import termios
from collections.abc import Iterator

from xcsh import terminal
from xcsh.errors import XcshError
from xcsh.text import clean

_PASTE_SECONDS = 0.02
_LONGEST_LINE = 4095 if sys.platform == "linux" else 1023  # bytes that the kernel's line editor keeps
_LOCAL_FLAGS, _CHARACTERS = 3, 6  # in what `tcgetattr` gives
_END_OF_INPUT = (b"\x04", b"\0")  # Ctrl+D with the kernel's editor off, and if it was typed just before


class LineCutError(XcshError):
    def __init__(self) -> None:
        super().__init__(
            f"Nothing was sent: this terminal cuts a line at {_LONGEST_LINE:,} bytes. /edit takes any length."
        )


class Keyboard:
    def __init__(self) -> None:
        self._is_terminal = os.isatty(0)
        self._typed = b""
        self._may_be_cut = False
        self._changes = contextlib.ExitStack()
        self._is_unedited = False
        self.ended = False

    def listen(self) -> None:
        """Emacs's shells edit a line themselves, so there the kernel's editor and its limit can go."""
        if self._is_terminal and not self._is_unedited and _emacs_edits():
            self.fill_if_waiting()
            self._changes.enter_context(_unedited())
            self._is_unedited = True

    def give_back(self) -> None:
        self._changes.close()
        self._is_unedited = False

    def fill_if_waiting(self) -> bool:
        """Returns whether something has been typed at a terminal that is not taken yet."""
        if self._is_terminal and not self.ended and select.select([0], [], [], 0)[0]:
            self.fill()
        return self._is_terminal and bool(self._typed)

    def fill(self) -> None:
        self._read()
        if self._is_terminal and not self.ended:
            self._may_be_cut = self._may_be_cut or not self._is_unedited
            with _unedited():  # or a paste's last line, which has no newline, would stay unseen
                while not self.ended and select.select([0], [], [], _PASTE_SECONDS)[0]:
                    self._read()

    def _read(self) -> None:
        try:
            data = os.read(0, 1 << 16)
        except OSError:
            data = b""
        self._typed += data
        self.ended = not data or (self._is_terminal and data.endswith(_END_OF_INPUT))

    @property
    def is_ready(self) -> bool:
        """A paste that stops in the middle of a line waits for Enter."""
        return self.ended or (self._typed.endswith(b"\n") if self._is_terminal else b"\n" in self._typed)

    def take(self) -> str | None:
        """A line, or all the lines of a paste; None at the end of input."""
        if not self._typed:
            return None
        if self._is_terminal:
            taken, may_be_cut = self._typed, self._may_be_cut
            self.discard()
            if may_be_cut and max(map(len, taken.split(b"\n"))) >= _LONGEST_LINE:
                raise LineCutError
        else:
            taken, _, self._typed = self._typed.partition(b"\n")
        return clean(taken.decode(terminal.encoding(), "replace")).rstrip("\n")

    def discard(self) -> None:
        self._typed, self._may_be_cut = b"", False


def _emacs_edits() -> bool:
    with contextlib.suppress(termios.error):
        return "INSIDE_EMACS" in os.environ and not termios.tcgetattr(0)[_LOCAL_FLAGS] & termios.ECHO
    return False


@contextlib.contextmanager
def _unedited() -> Iterator[None]:
    """Turn the kernel's line editor off. A terminal that has closed is left to the next read."""
    found_as = None
    try:
        with contextlib.suppress(termios.error):
            found_as, mode = termios.tcgetattr(0), termios.tcgetattr(0)
            mode[_LOCAL_FLAGS] &= ~termios.ICANON
            mode[_CHARACTERS][termios.VMIN], mode[_CHARACTERS][termios.VTIME] = 1, 0
            termios.tcsetattr(0, termios.TCSANOW, mode)
        yield
    finally:
        if found_as:
            with contextlib.suppress(termios.error):
                termios.tcsetattr(0, termios.TCSANOW, found_as)
