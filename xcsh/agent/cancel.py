"""How the main thread stops blocking work on another."""

import contextlib
import threading
from collections.abc import Callable, Iterator


class Cancel:
    def __init__(self) -> None:
        self.event = threading.Event()
        self._lock = threading.Lock()
        self._stop: Callable[[], object] | None = None

    def fire(self) -> None:
        with self._lock:
            self.event.set()
            if self._stop:
                with contextlib.suppress(OSError):
                    self._stop()

    @contextlib.contextmanager
    def by(self, stop: Callable[[], object]) -> Iterator[None]:
        """Within the block, `stop` is what frees the worker."""
        self._stop = stop
        if self.event.is_set():
            self.fire()
        try:
            yield
        finally:
            with self._lock:
                self._stop = None
