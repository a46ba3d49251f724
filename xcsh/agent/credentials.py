"""Keys and headers as `models.json` gives them: a command, a variable, or the value itself."""

import os
import re

from xcsh.errors import XcshError

KEY_VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "OPENROUTER_API_KEY")
_REFERENCE = r"\$(?:(?P<name>\w+)|\{(?P<braced>\w+)\}|(?P<escaped>[$!]))"
_COMMAND_SECONDS = 60


def resolve(value: str, *, run: bool = True) -> str:
    """What `!command`, `$NAME` or a variable's bare name stands for. Anything else stands for itself."""
    if value.startswith("!"):
        return _output(value[1:]) if run else value
    if "$" in value:
        return re.sub(_REFERENCE, _referred_to, value).strip()
    return os.environ.get(value, value).strip()


def _referred_to(reference: re.Match[str]) -> str:
    return reference["escaped"] or os.environ.get(reference["name"] or reference["braced"], "")


def _output(command: str) -> str:
    from subprocess import DEVNULL, SubprocessError, check_output  # too slow for start-up

    try:
        output = check_output(command, shell=True, stdin=DEVNULL, stderr=DEVNULL, timeout=_COMMAND_SECONDS)
    except SubprocessError:  # its text would quote the command, which may hold the key
        raise XcshError("The command that gives the key failed; try it in a shell.") from None
    return output.decode(errors="replace").strip()
