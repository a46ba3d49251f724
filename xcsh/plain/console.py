"""Lines in and out, with no escape codes. The terminal, or Emacs, does the editing."""

import contextlib
import os
import select
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import TextIO

from xcsh import terminal
from xcsh.runtime.inbox import Inbox
from xcsh.text import clean
from xcsh.view import cells
from xcsh.view.cells import Line

_PASTE_SECONDS = 0.02
_SILENT_SECONDS = 2


def write_if_read(output: TextIO, text: str) -> bool:
    """Write, and return whether the reader is still there. One that has left, like `head`, ends no turn."""
    try:
        output.write(text)
        output.flush()
    except BrokenPipeError:
        with open(os.devnull, "w") as nowhere:  # or what is still buffered would fail again on the way out
            os.dup2(nowhere.fileno(), output.fileno())
        return False
    return True


@contextlib.contextmanager
def if_slow(announce: Callable[[], object]) -> Iterator[None]:
    """Call `announce`, on another thread, if the block lasts long enough for the user to wonder."""
    timer = threading.Timer(_SILENT_SECONDS, announce)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


class Console:
    def __init__(self, inbox: Inbox, output: TextIO) -> None:
        self._inbox, self._output = inbox, output
        self._typed = b""
        self._mid_line = False
        self._reader_left = False
        self.ended = False

    @property
    def columns(self) -> int:
        return max(terminal.size(self._output.fileno())[0] - 1, 10)

    def write(self, text: str) -> None:
        if text := terminal.steady(clean(text)):
            if not write_if_read(self._output, text):
                self._reader_left = True
            self._mid_line = not text.endswith("\n")

    def end_line(self) -> None:
        self.write("\n" * self._mid_line)

    def print(self, text: str) -> None:
        self.end_line()
        self.write(text + "\n")

    def show(self, lines: Iterable[Line]) -> None:
        if texts := [cells.render(line, styled=False) for line in lines]:
            self.print("\n".join(texts))

    def wait(self, done: Callable[[], bool]) -> None:
        while not done():
            self._serve([])

    def _serve(self, inputs: list[int]) -> bool:
        """Wait for the inbox or an input, and run the inbox. Returns whether an input is ready."""
        try:
            ready = select.select([*inputs, self._inbox.fileno()], [], [])[0]
            # Ctrl+C waits for the calls to end: it could cut a write short, or lose a call.
            held: list[object] = []
            handler = signal.signal(signal.SIGINT, lambda *caught: held.append(caught))
            try:
                self._inbox.drain()
            finally:
                signal.signal(signal.SIGINT, handler)
            if held:
                signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            self._mid_line = self._mid_line or os.isatty(0)  # the terminal has shown ^C
            raise
        return any(fd in ready for fd in inputs)

    def read(self, prompt: str, until: Callable[[], bool] = lambda: False) -> str | None:
        """A line; or None, at the end of input or once `until` holds. The inbox runs meanwhile."""
        if prompt:
            self.end_line()
            self.write(prompt)
        if self._reader_left:  # nobody would see what further lines do
            raise SystemExit(128 + signal.SIGPIPE)
        while b"\n" not in self._typed and not self.ended:
            if until():
                return None
            if self._serve([0]):
                self._fill()
        line, newline, self._typed = self._typed.partition(b"\n")
        if not (line or newline):
            return None
        self._mid_line = self._mid_line and not os.isatty(0)
        return clean(line.decode(terminal.encoding(), "replace"))

    def rest_of_paste(self) -> str:
        """Lines that came together with the one just read."""
        while not self.ended and select.select([0], [], [], _PASTE_SECONDS)[0]:
            self._fill()
        rest, self._typed = self._typed, b""
        return clean(rest.decode(terminal.encoding(), "replace"))

    def _fill(self) -> None:
        try:
            data = os.read(0, 1 << 16)
        except OSError:
            data = b""
        self._typed += data
        self.ended = not data
