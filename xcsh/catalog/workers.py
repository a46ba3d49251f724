"""Spreading jobs over the other cores."""

import marshal
import os
import select
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

MOST_JOBS = 256  # a job is handed out as one byte
_WAIT_SECONDS = 0.004  # then the caller gets a turn, to read keys or draw
_LENGTH_BYTES = 8


def count() -> int:
    return min(os.cpu_count() or 1, 8)


def _can_fork() -> bool:
    threading = sys.modules.get("threading")
    is_alone = not threading or threading.active_count() == 1  # forking is unsafe beside a thread
    return count() > 1 and is_alone


def spread(jobs: Sequence[Job], work: Callable[[Job], Iterator[None]], *, niceness: int) -> Iterator[int]:
    """Run jobs in child processes. Every few milliseconds it yields how many more steps they have taken.

    A job may not get done: the work must be something that the caller can check and finish itself.
    """
    if not _can_fork():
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
                os.close(done)  # so that it stops after its step, should the parent be killed
                _serve(todo, finish, lambda number: work(jobs[number]), niceness)
            children.append(pid)
        os.close(finish)
        while True:
            if not select.select([done], [], [], _WAIT_SECONDS)[0]:
                yield 0
            elif steps := os.read(done, MOST_JOBS):
                yield len(steps)
            else:
                break
    finally:
        os.close(todo)
        os.close(done)
        _end(children)


def _serve(todo: int, finish: int, work: Callable[[int], Iterator[None]], niceness: int) -> None:
    try:
        os.nice(niceness)
        while job := os.read(todo, 1):
            for _ in work(job[0]):
                os.write(finish, job)
    finally:
        os._exit(0)


def in_order(jobs: Sequence[Job], work: Callable[[Job], Iterator[Result | None]]) -> Iterator[Result | None]:
    """The result of each job in turn, with None between while it is waited for. Closing it ends the work.

    `work` yields None between its steps, and then one result of built-in types. The jobs are dealt out
    to child processes like cards. Those of a child that has died, or never started, are done here.
    """
    hands = min(count(), len(jobs))
    pipes: list[int] = []
    children: list[int] = []
    try:
        for hand in range(hands):
            results, answers = os.pipe()
            pipes.append(results)
            if _can_fork():
                with suppress(OSError):
                    if not (pid := os.fork()):
                        _answer(jobs[hand::hands], work, answers, pipes)
                    children.append(pid)
            os.close(answers)
        for number, job in enumerate(jobs):
            results = pipes[number % hands]
            while not select.select([results], [], [], _WAIT_SECONDS)[0]:
                yield None
            if message := _receive(results):
                yield marshal.loads(message)
            else:
                yield from work(job)
    finally:
        _end(children)
        for results in pipes:
            os.close(results)


def _answer(
    jobs: Sequence[Job], work: Callable[[Job], Iterator[Any]], answers: int, pipes: list[int]
) -> None:
    try:
        for results in pipes:
            os.close(results)  # so that it stops after its job, should the parent be killed
        with open(answers, "wb") as pipe:
            for job in jobs:
                *_, result = work(job)
                message = marshal.dumps(result)
                pipe.write(len(message).to_bytes(_LENGTH_BYTES) + message)
                pipe.flush()
    finally:
        os._exit(0)


def _receive(pipe: int) -> bytes:
    """The next message, or nothing if the child ended before it was whole."""
    length = int.from_bytes(os.read(pipe, _LENGTH_BYTES))
    message = bytearray()
    while len(message) < length:
        if not (part := os.read(pipe, length - len(message))):
            return b""
        message += part
    return bytes(message)


def _end(children: list[int]) -> None:
    for pid in children:
        os.kill(pid, signal.SIGKILL)
    for pid in children:
        os.waitpid(pid, 0)
