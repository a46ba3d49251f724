"""What other processes are doing with sessions. Without Linux's /proc, nothing is known of them."""

import contextlib
import os
import stat
import time
from collections.abc import Iterator
from typing import NamedTuple

from xcsh import files

_START_FIELD = 19  # of /proc/PID/stat, counted from the one after the name


class Agent(NamedTuple):
    name: str
    cwd: str
    started: float


def _other_processes() -> Iterator[str]:
    return (f"/proc/{pid}" for pid in files.names_in("/proc") if pid.isdigit() and int(pid) != os.getpid())


def files_open_for_writing() -> set[str]:
    found = set()
    for process in _other_processes():
        for fd in files.names_in(f"{process}/fd"):
            with contextlib.suppress(OSError):
                if os.lstat(f"{process}/fd/{fd}").st_mode & stat.S_IWUSR:
                    found.add(os.readlink(f"{process}/fd/{fd}"))
    return found


def agents(by_process_name: dict[str, str]) -> list[Agent]:
    """The agents at work. pi holds no file open and hides its arguments, so this is all that shows it."""
    found = []
    for process in _other_processes():
        with contextlib.suppress(OSError):
            if name := by_process_name.get(files.read_text(f"{process}/comm").strip()):
                cwd = os.readlink(f"{process}/cwd").removesuffix(" (deleted)")
                found.append(Agent(name, cwd, _start_time(process)))
    return found


def _start_time(process: str) -> float:
    ticks = int(files.read_text(f"{process}/stat").rpartition(")")[2].split()[_START_FIELD])
    uptime = float(files.read_text("/proc/uptime").split()[0])
    return time.time() - uptime + ticks / os.sysconf("SC_CLK_TCK")


def is_being_written(path: str, agents: list[Agent]) -> bool:
    """Whether one of a project's agents seems to have this session open.

    Each has one, most likely the last that it wrote to since it started.
    """
    written = os.stat(path).st_mtime
    if all(written < agent.started for agent in agents):
        return False
    with os.scandir(os.path.dirname(path)) as entries:
        sessions = [entry for entry in entries if entry.name.endswith(".jsonl") and entry.is_file()]
    return sum(entry.stat().st_mtime > written for entry in sessions) < len(agents)
