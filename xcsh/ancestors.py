"""The terminal behind a process that has none on its own streams, such as an agent's hook."""

import os
import sys
from collections.abc import Iterator
from typing import NamedTuple

from xcsh import files, terminal


class Process(NamedTuple):
    pid: int
    device: str  # of its terminal; empty if it has none


def calling_terminal() -> terminal.Identity | None:
    """The terminal of whoever ran this process, unless that was itself run by an agent's tool.

    Agents detach both their hooks and their tools, each into a process session of its own. So a hook is
    at most one session away from the terminal, and the hook of an agent within an agent is two.
    """
    detached: set[int] = set()
    for pid, device in _from_proc() if sys.platform == "linux" else _from_ps():
        if device:
            return terminal.on_device(device, pid) if len(detached - {os.getsid(pid)}) <= 1 else None
        detached.add(os.getsid(pid))
    if os.getsid(0) in (os.getpid(), os.getppid()):
        return None  # the hook of a shared server, whose variables name the terminal that first started it
    return terminal.identify()


def _from_proc() -> Iterator[Process]:
    pid = os.getpid()
    while pid > 1:
        streams = (os.path.realpath(f"/proc/{pid}/fd/{fd}") for fd in (0, 1, 2))
        try:
            device = next(filter(_is_a_terminal, streams), "")
        except PermissionError:  # another user's, such as sshd
            return
        yield Process(pid, device)
        _state, parent, *_ = files.read_text(f"/proc/{pid}/stat").rpartition(")")[2].split()
        pid = int(parent)


def _is_a_terminal(path: str) -> bool:
    return path.startswith(("/dev/pts/", "/dev/tty")) and path not in ("/dev/tty", "/dev/pts/ptmx")


def _from_ps() -> Iterator[Process]:
    import subprocess  # a fifth of the time that a mark takes, and Linux needs none

    pid = os.getpid()
    while pid > 1:
        parent, name = subprocess.check_output(["ps", "-o", "ppid=,tty=", "-p", str(pid)], text=True).split()
        yield Process(pid, "" if name.startswith(("?", "-")) else f"/dev/{name}")
        pid = int(parent)
