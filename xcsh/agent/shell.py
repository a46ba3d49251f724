"""Running a command so that stopping it stops all that it started."""

import codecs
import os
import select
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from typing import NamedTuple

from xcsh.agent.cancel import Cancel
from xcsh.agent.jobs import Jobs

OUTPUT_LIMIT = 50_000  # characters


class Workplace(NamedTuple):
    """What commands and tools need from the session that they work for."""

    cwd: str
    without_keys: Callable[[str], str]
    jobs: Jobs


class Command:
    """One shell command. `output` and `started` may be read from another thread while it runs."""

    def __init__(self, line: str, place: Workplace, timeout: float = 0) -> None:
        self.line, self._place, self._timeout = line, place, timeout
        self.output = ""  # the end of what it has printed so far, without keys
        self.started = 0.0  # by `time.monotonic`
        self.status: int | None = None
        self.truncated = self.timed_out = False
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def run(self, cancel: Cancel) -> None:
        self.started = time.monotonic()
        process = subprocess.Popen(
            [shutil.which("bash") or "/bin/sh", "-c", self.line],
            cwd=self._place.cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        assert process.stdout
        pipe = process.stdout.fileno()

        def kill() -> None:
            os.killpg(process.pid, signal.SIGKILL)

        with process, cancel.by(kill):
            while process.poll() is None:
                if 0 < self._timeout < time.monotonic() - self.started:
                    self.timed_out = True
                    kill()
                    process.wait()
                elif select.select([pipe], [], [], 0.05)[0] and not self._read(pipe):
                    time.sleep(0.002)
            # Not to the end of the pipe: a job left in the background may hold it open for ever.
            for _ in range(32):
                if not (select.select([pipe], [], [], 0)[0] and self._read(pipe)):
                    break
            if not (self.timed_out or cancel.event.is_set()):
                self._place.jobs.adopt(process.pid, os.dup(pipe), self.line)
        self.status = process.returncode

    def _read(self, pipe: int) -> bool:
        chunk = os.read(pipe, 1 << 16)
        # Keys go before the cut, which could leave a half that nothing would recognise.
        text = self._place.without_keys(self.output + self._decoder.decode(chunk, final=not chunk))
        self.truncated = self.truncated or len(text) > OUTPUT_LIMIT
        self.output = text[-OUTPUT_LIMIT:]
        return bool(chunk)
