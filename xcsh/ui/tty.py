"""Taking the terminal and giving it back. It needs no urwid, so a first frame can come before that."""

import os
import select
import termios
from typing import Any, NamedTuple

from xcsh import terminal
from xcsh.view import cells
from xcsh.view.cells import Line

_MARK_PASTES, _STOP_MARKING = "\x1b[?2004h", "\x1b[?2004l"
_INPUT_FLAGS, _LOCAL_FLAGS, _CHARACTERS = 0, 3, 6  # in what `tcgetattr` gives


class Frame(NamedTuple):
    lines: list[Line]
    cursor: tuple[int, int] = (0, 0)  # column and row


class Tty:
    """Uses the terminal itself, so that stdout is free for `$(xcsh pick)`."""

    def __init__(self) -> None:
        name = os.ttyname(0)
        self.fd = os.open(name, os.O_RDWR | os.O_NOCTTY) if os.access(name, os.W_OK) else os.dup(0)
        self._found_as: list[Any] = []

    @property
    def size(self) -> tuple[int, int]:
        return terminal.size(self.fd)

    def take(self, frame: Frame | None = None) -> None:
        self._found_as, mode = termios.tcgetattr(self.fd), termios.tcgetattr(self.fd)
        mode[_INPUT_FLAGS] &= ~termios.IXON  # Ctrl+S would freeze the screen
        mode[_LOCAL_FLAGS] &= ~(termios.ECHO | termios.ICANON | termios.IEXTEN)
        mode[_CHARACTERS][termios.VMIN], mode[_CHARACTERS][termios.VTIME] = 1, 0
        # As a signal, Ctrl+C could land in the middle of a write.
        mode[_CHARACTERS][termios.VINTR] = os.fpathconf(self.fd, "PC_VDISABLE")
        termios.tcsetattr(self.fd, termios.TCSANOW, mode)  # any other way discards what was typed
        enter, _ = terminal.screen_switches(self.size[1])
        marking = _MARK_PASTES if terminal.marks_pastes() else ""
        self.write(f"{enter}\x1b[H\x1b[J{self._painted(frame) if frame else ''}{marking}")

    def _painted(self, frame: Frame) -> str:
        columns, rows = self.size
        painted = ""
        for row, line in enumerate(frame.lines[:rows], 1):
            room = columns - 1 if row == rows else columns  # the last cell would scroll
            painted += f"\x1b[{row};1H{cells.render(fitted(line, room), styled=True)}"
        column, row = frame.cursor
        return f"{painted}\x1b[{row + 1};{column + 1}H"

    def waiting_input(self, seconds: float = 0) -> bytes:
        return os.read(self.fd, 1 << 16) if select.select([self.fd], [], [], seconds)[0] else b""

    def write(self, text: str) -> None:
        with open(self.fd, "w", encoding=terminal.encoding(), errors="replace", closefd=False) as output:
            output.write(text)

    def give_back(self) -> None:
        found_as, self._found_as = self._found_as, []
        if not found_as:
            return
        try:
            _, leave = terminal.screen_switches(0)
            self.write(_STOP_MARKING + leave if terminal.marks_pastes() else leave)
            termios.tcsetattr(self.fd, termios.TCSANOW, found_as)
        except (OSError, termios.error):
            pass  # the terminal has closed


def fitted(line: Line, columns: int) -> Line:
    """The line as this terminal can draw it."""
    return [(style, terminal.steady(text)) for style, text in cells.clip_line(line, columns) if text]
