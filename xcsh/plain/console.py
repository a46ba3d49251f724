"""Lines in and out, with no escape codes. The terminal, or Emacs, does the editing."""

import contextlib
import os
import select
import signal
from collections.abc import Callable, Iterable, Iterator
from typing import TextIO

from xcsh import terminal
from xcsh.plain.keyboard import Keyboard, LineCutError
from xcsh.runtime.inbox import Inbox
from xcsh.text import clean
from xcsh.view import cells
from xcsh.view.cells import Line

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
    import threading  # start-up is spared it

    timer = threading.Timer(_SILENT_SECONDS, announce)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


class Console:
    def __init__(self, inbox: Inbox, output: TextIO) -> None:
        self._inbox, self._output = inbox, output
        self.keyboard = Keyboard()
        self._mid_line = False
        self._reader_left = False

    @property
    def columns(self) -> int:
        return max(terminal.size(self._output.fileno())[0] - 1, 10)

    def write(self, text: str) -> None:
        if text := terminal.steady(clean(text)):
            if not write_if_read(self._output, text):
                self._reader_left = True
            self._mid_line = not text.endswith("\n")

    def end_line(self) -> None:
        if self._mid_line:
            self.write("\n")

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
            if os.isatty(0):
                self._mid_line = True  # the terminal has shown ^C
                self.keyboard.discard()
            raise
        return any(fd in ready for fd in inputs)

    def read(self, prompt: str, until: Callable[[], bool] = lambda: False) -> str | None:
        """A line or a whole paste; None at the end of input, or once `until` holds. The inbox runs too."""
        self.keyboard.listen()
        while True:
            if prompt:
                self.end_line()
                self.write(prompt)
            if self._reader_left:  # nobody would see what further lines do
                raise SystemExit(128 + signal.SIGPIPE)
            while not self.keyboard.is_ready:
                if until():
                    return None
                if self._serve([0]):
                    self.keyboard.fill()
            if os.isatty(0) and not self.keyboard.ended:  # the terminal has shown the newline
                self._mid_line = False
            try:
                return self.keyboard.take()
            except LineCutError as error:
                self.print(str(error))

    def run_program(self, command: list[str]) -> int:
        import subprocess  # start-up is spared it

        self.end_line()
        self.keyboard.give_back()
        handler = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is the program's meanwhile
        try:
            return subprocess.call(
                command, stdin=None if os.isatty(0) else subprocess.DEVNULL, stdout=self._output
            )
        finally:
            signal.signal(signal.SIGINT, handler)
