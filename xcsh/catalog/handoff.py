"""Giving a session back to the agent that owns it."""

import os
import signal
import sys
from typing import NoReturn

from xcsh import paths, terminal
from xcsh.catalog import bookmarks, claims
from xcsh.catalog.installed import not_installed, which
from xcsh.catalog.stores import Stores
from xcsh.errors import LockedError, XcshError
from xcsh.session import locks, strays
from xcsh.sources.summary import Row
from xcsh.text import one_line


class HandOff:
    """Everything is checked when it is made, so that a refusal leaves the user where they were."""

    def __init__(
        self, stores: Stores, row: Row, configured: dict[str, list[str]], *, is_live: bool = False
    ) -> None:
        if not is_live and locks.is_held(row.path):
            raise LockedError
        source = stores.source_of(row)
        # What makes a file unsafe to hand over may have come into it since it was listed.
        launches = source.launches(source.head(row.path) if stores.can_write(row) else row, configured)
        if not launches:
            raise XcshError(
                f"{row.agent} cannot open {row.path} as it is; xcsh --fork continues it in a copy."
            )
        runnable = [(launch, program) for launch in launches if (program := which(launch.command[0]))]
        if not runnable:
            raise not_installed(row.agent, launches[0].command[0])
        launch, self.program = runnable[0]
        self.row = row
        self.is_guess = False  # then the agent's hook bookmarks it, once something is said
        self.arguments = launch.arguments_for(row)
        self.environment = dict(launch.environment)
        self.cwd = row.cwd if paths.can_enter(row.cwd) else ""
        self.notes: list[str] = []  # for the user, before the agent takes the terminal
        if not self.cwd:
            self.notes.append(
                f"The session's folder is {'gone' if row.cwd else 'not known'}; opening it here."
            )
        if not is_live and stores.can_write(row):
            strays.gather(row.path)

    def execute(self) -> NoReturn:
        if self.cwd:
            os.chdir(self.cwd)
        if identity := terminal.identify():
            claims.claim(identity, self.row.path)
            if not self.is_guess:
                bookmarks.mark(identity, paths.cwd(), self.row.path)
        for note in self.notes:
            print(one_line(note), file=sys.stderr, flush=True)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would pass that on
        # Should a wrapper script lead back to this program, it finds its own process id there and stops.
        ours = {"PWD": paths.cwd(), "XCSH_HANDOFF": str(os.getpid())}
        if self.is_guess:
            ours[bookmarks.GUESS_VARIABLE] = self.row.id
        os.execve(self.program, self.arguments, os.environ | self.environment | ours)
