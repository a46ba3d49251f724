"""The commands that hand a session to pi, oh-my-pi or the TypeScript xcsh."""

import os

from xcsh.errors import XcshError
from xcsh.sources.pi.layout import OMP, PI, XCSH
from xcsh.sources.source import Launch
from xcsh.sources.summary import Row

_COMMANDS = {
    XCSH: ["xcsh", "--resume", "{path}"],
    PI: ["pi", "--session", "{path}"],
    OMP: ["omp", "--resume", "{path}"],
}


def commands(agent: str, configured: dict[str, list[str]]) -> list[list[str]]:
    known = _COMMANDS | configured
    if agent == XCSH and XCSH not in configured:  # without the TypeScript xcsh, pi reads these too
        return [known[XCSH], known[PI]]
    return [known[agent]]


def launches(row: Row, configured: dict[str, list[str]], profile: str) -> list[Launch]:
    """`profile` is that of a session of oh-my-pi."""
    best, *others = commands(row.agent, configured)
    _refuse_what_would_erase(row, best[0])
    if row.agent == OMP:
        return [_on_its_profile(best, profile)]
    return [Launch(best), *map(Launch, others)]


def _on_its_profile(command: list[str], profile: str) -> Launch:
    """Each of oh-my-pi's profiles has its own accounts, and a session belongs on those of its own."""
    inherited = os.environ.get("OMP_PROFILE") or os.environ.get("PI_PROFILE") or "default"
    if not profile or profile == inherited == "default":
        return Launch(command)
    if "{path}" in command and not any(word.startswith("--profile") for word in command):
        command = [*command, "--profile", profile]
    return Launch(command, (("OMP_PROFILE", profile),))  # a command such as `sh -c` passes no flag on


def _refuse_what_would_erase(row: Row, command: str) -> None:
    """pi 0.73 and the TypeScript xcsh replace a file whose first record is not a header."""
    if row.has_bom:
        raise XcshError(
            "The file starts with a byte order mark, which agents refuse or erase; open a fork of it."
        )
    if row.agent == OMP and (program := os.path.basename(command)) in (PI, XCSH):
        raise XcshError(
            f"{program} could erase this oh-my-pi session; set handoff.omp to oh-my-pi, or fork it."
        )
