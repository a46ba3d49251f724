"""A command that is still running."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from xcsh.text import clean, first_line
from xcsh.view import cells
from xcsh.view.cells import Line

if TYPE_CHECKING:  # it brings subprocess
    from xcsh.agent.shell import Command

_LAST_CHARACTERS = 4000


def running(command: Command, columns: int = 80, last: int = 5) -> list[Line]:
    """How long it has run, and the last lines that it has printed."""
    minutes, seconds = divmod(int(time.monotonic() - command.started) if command.started else 0, 60)
    elapsed = f"{minutes}m {seconds:02}s" if minutes else f"{seconds}s"
    lines: list[Line] = [[("note", f"running {elapsed} · "), ("code", first_line(command.line))]]
    if output := command.output[-_LAST_CHARACTERS:].rstrip():
        # A progress bar draws over its own line.
        printed = [line.rstrip("\r").rpartition("\r")[2] for line in output.split("\n")[-last:]]
        lines += [[("note", "  " + clean(line).replace("\n", " ").expandtabs(4))] for line in printed]
    return [cells.clip_line(line, columns) for line in lines]
