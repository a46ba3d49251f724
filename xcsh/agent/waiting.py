"""Telling the user what a request is waiting for, once it has been quiet for a while."""

import threading
import time
from collections.abc import Callable
from typing import Self

_FIRST_NOTICE_SECONDS: float = 3
_REMINDER_SECONDS: float = 30


class Waiting:
    """Watches the blocking work of a `with` block from a thread of its own."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._changed = threading.Condition()
        self._ended = False
        self.now_for("the model")

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        with self._changed:
            self._ended = True
            self._changed.notify()

    def now_for(self, what: str) -> None:
        """Something happened, and the wait for `what` begins."""
        with self._changed:
            self._what, self._since = what, time.monotonic()
            self._notice_due = self._since + _FIRST_NOTICE_SECONDS

    def _watch(self) -> None:
        with self._changed:
            while not self._ended:
                now = time.monotonic()
                if now >= self._notice_due:
                    self._say(f"Waiting for {self._what} ({now - self._since:.0f} s so far).")
                    self._notice_due = now + _REMINDER_SECONDS
                # No longer than this, since a new wait may begin meanwhile.
                self._changed.wait(min(self._notice_due - now, _FIRST_NOTICE_SECONDS))
