"""How worker threads reach the main thread, which alone touches sessions and screens."""

import os
from collections import deque
from collections.abc import Callable


class Inbox:
    """Front ends select on it beside their input, and drain it when it is readable."""

    def __init__(self) -> None:
        self._calls: deque[Callable[[], object]] = deque()
        self._reader, self._writer = os.pipe()
        os.set_blocking(self._reader, False)

    def fileno(self) -> int:
        return self._reader

    def post(self, call: Callable[[], object]) -> None:
        self._calls.append(call)
        os.write(self._writer, b".")

    def drain(self) -> None:
        """Runs what is waiting now, so that a fast stream cannot keep the keys out."""
        try:
            waiting = len(os.read(self._reader, 4096))
        except BlockingIOError:
            return
        for _ in range(waiting):
            self._calls.popleft()()
