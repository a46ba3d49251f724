"""Keys and headers as `models.json` gives them: a command, a variable, or the value itself."""

import os
import re
from collections.abc import Collection

from xcsh.errors import XcshError

KEY_VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "OPENROUTER_API_KEY")
_REFERENCE = r"\$(?:(?P<name>\w+)|\{(?P<braced>\w+)\}|(?P<escaped>[$!]))"
_COMMAND_SECONDS = 60
_UNATTENDED_SECONDS = 5


def resolve(value: str, *, run: bool = True) -> str:
    """What `!command`, `$NAME` or a variable's bare name stands for. Anything else stands for itself."""
    if value.startswith("!"):
        return _output(value[1:]) if run else value
    if "$" in value:
        return re.sub(_REFERENCE, _referred_to, value).strip()
    return os.environ.get(value, value).strip()


def _referred_to(reference: re.Match[str]) -> str:
    return reference["escaped"] or os.environ.get(reference["name"] or reference["braced"], "")


def outputs_unattended(commands: Collection[str]) -> list[str]:
    """What each `!command` gives without the terminal and without a long wait, or "" if it fails."""
    if not commands:
        return []
    from concurrent.futures import ThreadPoolExecutor  # too slow for start-up

    def attempt(command: str) -> str:
        try:
            return _output(command.removeprefix("!"), unattended=True)
        except XcshError:
            return ""

    with ThreadPoolExecutor(len(commands)) as pool:
        return list(pool.map(attempt, commands))


def _output(command: str, *, unattended: bool = False) -> str:
    from subprocess import DEVNULL, SubprocessError, check_output  # too slow for start-up

    try:
        output = check_output(
            command,
            shell=True,
            stdin=DEVNULL,
            stderr=DEVNULL,
            timeout=_UNATTENDED_SECONDS if unattended else _COMMAND_SECONDS,
            start_new_session=unattended,
        )
    except SubprocessError:  # its text would quote the command, which may hold the key
        raise XcshError("The command that gives the key failed; try it in a shell.") from None
    return output.decode(errors="replace").strip()
