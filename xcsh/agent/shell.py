"""Running a command so that stopping it stops all that it started."""

import os
import select
import shutil
import signal
import subprocess
import time

from xcsh.agent.cancel import Cancel

OUTPUT_LIMIT = 50_000


class Command:
    """`output` may be read from another thread while it runs."""

    def __init__(self, line: str, cwd: str, timeout: float = 0) -> None:
        self.line, self.cwd, self.timeout = line, cwd, timeout
        self.status: int | None = None
        self.truncated = self.timed_out = False
        self._tail = b""

    @property
    def output(self) -> str:
        return self._tail.decode(errors="replace")

    def run(self, cancel: Cancel) -> None:
        process = subprocess.Popen(
            [shutil.which("bash") or "/bin/sh", "-c", self.line],
            cwd=self.cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        assert process.stdout
        pipe, deadline = process.stdout.fileno(), time.monotonic() + (self.timeout or float("inf"))

        def kill() -> None:
            os.killpg(process.pid, signal.SIGKILL)

        with process, cancel.by(kill):
            while process.poll() is None:
                if time.monotonic() > deadline:
                    self.timed_out = True
                    kill()
                    process.wait()
                elif select.select([pipe], [], [], 0.05)[0] and not self._read(pipe):
                    time.sleep(0.002)
            # Not to the end of the pipe: a job left in the background may hold it open for ever.
            for _ in range(32):
                if not (select.select([pipe], [], [], 0)[0] and self._read(pipe)):
                    break
        self.status = process.returncode

    def _read(self, pipe: int) -> bool:
        chunk = os.read(pipe, 1 << 16)
        self.truncated = self.truncated or len(self._tail) + len(chunk) > OUTPUT_LIMIT
        self._tail = (self._tail + chunk)[-OUTPUT_LIMIT:]
        return bool(chunk)
