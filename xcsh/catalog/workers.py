"""Spreading numbered jobs over the other cores."""

from __future__ import annotations

import os
import select
import signal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator


def spread(jobs: list[int], work: Callable[[int], object], *, niceness: int) -> Iterator[int | None]:
    """Run jobs (0 to 255) in child processes. Yields each as it ends, and None while waiting.

    A job may not get done: the work must be something that the caller can check and finish itself.
    """
    cores = min(os.cpu_count() or 1, 8)
    threading = sys.modules.get("threading")
    if cores < 2 or (threading and threading.active_count() > 1):  # forking is unsafe beside a thread
        return
    todo, offer = os.pipe()
    done, finish = os.pipe()
    os.write(offer, bytes(jobs))
    os.close(offer)
    children = []
    try:
        for _ in range(min(cores, len(jobs))):
            try:
                pid = os.fork()
            except OSError:
                break
            if not pid:
                os.close(done)  # so that it stops after its job, should the parent be killed
                _serve(todo, finish, work, niceness)
            children.append(pid)
        os.close(finish)
        while True:
            if not select.select([done], [], [], 0.004)[0]:
                yield None
            elif finished := os.read(done, 256):
                yield from finished
            else:
                break
    finally:
        os.close(todo)
        os.close(done)
        for pid in children:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def _serve(todo: int, finish: int, work: Callable[[int], object], niceness: int) -> None:
    try:
        os.nice(niceness)
        while job := os.read(todo, 1):
            work(job[0])
            os.write(finish, job)
    finally:
        os._exit(0)
