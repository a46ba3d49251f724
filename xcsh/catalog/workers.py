"""Spreading jobs over the other cores."""

import os
import select
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Job = TypeVar("Job")

MOST_JOBS = 256  # a job is handed out as one byte


def count() -> int:
    return min(os.cpu_count() or 1, 8)


def spread(jobs: Sequence[Job], work: Callable[[Job], object], *, niceness: int) -> Iterator[int]:
    """Run jobs in child processes. Every few milliseconds it yields how many more have ended.

    A job may not get done: the work must be something that the caller can check and finish itself.
    """
    threading = sys.modules.get("threading")
    if count() < 2 or (threading and threading.active_count() > 1):  # forking is unsafe beside a thread
        return
    todo, offer = os.pipe()
    done, finish = os.pipe()
    os.write(offer, bytes(range(len(jobs))))
    os.close(offer)
    children = []
    try:
        for _ in range(min(count(), len(jobs))):
            try:
                pid = os.fork()
            except OSError:
                break
            if not pid:
                os.close(done)  # so that it stops after its job, should the parent be killed
                _serve(todo, finish, lambda number: work(jobs[number]), niceness)
            children.append(pid)
        os.close(finish)
        while True:
            if not select.select([done], [], [], 0.004)[0]:
                yield 0
            elif finished := os.read(done, MOST_JOBS):
                yield len(finished)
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
