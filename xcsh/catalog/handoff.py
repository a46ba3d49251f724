"""Giving a session back to the agent that owns it."""

from __future__ import annotations

import os
import sys

from xcsh import files, paths
from xcsh.catalog import scan
from xcsh.errors import LockedError, XcshError
from xcsh.session import dialects, locks, strays
from xcsh.session.dialects import DIALECTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn


class HandOff:
    """Everything is checked when it is made, so that a refusal leaves the user where they were."""

    def __init__(
        self, path: str, store_owner: str, commands: dict[str, list[str]], *, ours: bool = False
    ) -> None:
        row = scan.required(path, store_owner)
        if not ours and locks.is_held(path):
            raise LockedError
        choices = [commands.get(row.agent) or DIALECTS[row.agent].resume_command]
        if row.agent == "xcsh" and "xcsh" not in commands:  # without the TypeScript xcsh, pi reads these too
            choices.append(commands.get("pi") or DIALECTS["pi"].resume_command)
        found = next(((command, program) for command in choices if (program := _which(command[0]))), None)
        if not found:
            raise XcshError(
                f"Cannot hand off: no {choices[0][0]}{' other than this one' * (choices[0][0] == 'xcsh')} "
                f"is on PATH; install it, or set handoff.{row.agent} in config.toml."
            )
        command, self.program = found
        _check_safe(path, os.path.basename(command[0]), is_omp=row.agent == "omp")
        self.arguments = [word.replace("{path}", path) for word in command]
        self.environment: dict[str, str] = {}
        if row.agent == "omp":
            self._choose_profile(dialects.omp_profile(path), command)
        if not ours:
            strays.gather(path)
        self.cwd = row.cwd if paths.can_enter(row.cwd) else ""

    def _choose_profile(self, profile: str, command: list[str]) -> None:
        """Each of oh-my-pi's profiles has its own accounts, and a session belongs on those of its own."""
        inherited = os.environ.get("OMP_PROFILE") or os.environ.get("PI_PROFILE") or "default"
        if not profile or profile == inherited == "default":
            return
        self.environment["OMP_PROFILE"] = profile  # for a command such as `sh -c`, which passes no flag on
        if "{path}" in command and not any(word.startswith("--profile") for word in command):
            self.arguments += ["--profile", profile]

    def execute(self) -> NoReturn:
        import signal

        if self.cwd:
            os.chdir(self.cwd)
        else:
            print("The session's folder is gone; opening it here.", file=sys.stderr, flush=True)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would pass that on
        # Should a wrapper script lead back to this program, it finds its own process id there and stops.
        ours = {"PWD": paths.cwd(), "XCSH_HANDOFF": str(os.getpid())}
        os.execve(self.program, self.arguments, os.environ | self.environment | ours)


def _which(name: str) -> str:
    """The first program of this name that is not this one. A relative PATH entry is not trusted."""
    name = os.path.expanduser(name)
    folders = (
        [paths.cwd()] if "/" in name else [folder for folder in os.get_exec_path() if folder.startswith("/")]
    )
    for path in (os.path.join(folder, name) for folder in folders):
        if os.path.isfile(path) and os.access(path, os.X_OK):
            start = files.read_bytes(path, 2048) if os.access(path, os.R_OK) else b""
            if b"xcsh.cli.main" not in start:
                return path
    return ""


def _check_safe(path: str, program: str, *, is_omp: bool) -> None:
    """pi 0.73 and the TypeScript xcsh replace a file whose first record is not a header."""
    start = files.read_bytes(path, 4096)
    if start.startswith(b"\xef\xbb\xbf"):
        raise XcshError(
            "The file starts with a byte order mark, which agents refuse or erase; open a fork of it."
        )
    if is_omp and program in ("pi", "xcsh"):
        raise XcshError(
            f"{program} could erase this oh-my-pi session; set handoff.omp to oh-my-pi, or fork it."
        )
