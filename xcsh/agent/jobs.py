"""The jobs that commands leave in the background: they run for as long as xcsh does, and no longer."""

import contextlib
import os
import select
import signal
import time

_POLL_SECONDS = 0.2
_SECONDS_TO_END = 1


class Jobs:
    def __init__(self) -> None:
        self._lines: dict[int, str] = {}  # each process group, with the command that started it

    def adopt(self, group: int, pipe: int, line: str) -> None:
        """Take over what is left of a command that has ended, and `pipe`, which is its output."""
        import threading  # start-up is spared it

        if _is_running(group):
            self._lines[group] = line
        threading.Thread(target=self._watch, args=[group, pipe], daemon=True).start()

    def _watch(self, group: int, pipe: int) -> None:
        """Read the output away, since a job dies of a closed pipe and hangs on a full one."""
        open_pipes = [pipe]
        while open_pipes or group in self._lines:
            if select.select(open_pipes, [], [], _POLL_SECONDS)[0] and not os.read(pipe, 1 << 16):
                os.close(open_pipes.pop())
            if not _is_running(group):  # its number may now go to a stranger
                self._lines.pop(group, None)

    def end(self) -> list[str]:
        """Stop them all, by force if asking does not do it. Returns the commands that had started them."""
        running = {group: line for group, line in self._lines.copy().items() if _is_running(group)}
        for group in running:
            _send(group, signal.SIGTERM)
        deadline = time.monotonic() + _SECONDS_TO_END
        while any(map(_is_running, running)) and time.monotonic() < deadline:
            time.sleep(0.01)
        for group in running:
            _send(group, signal.SIGKILL)
        self._lines.clear()
        return list(running.values())


def _is_running(group: int) -> bool:
    try:
        os.killpg(group, 0)
    except OSError:
        return False
    return True


def _send(group: int, number: int) -> None:
    with contextlib.suppress(OSError):  # it has ended already
        os.killpg(group, number)
