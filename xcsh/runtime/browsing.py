"""The slash commands that move through the transcript, as the actions that the screen has keys for."""

from typing import NamedTuple

from xcsh.errors import XcshError

STEPS = ("match", "prompt", "code", "block", "page")
_ACTIONS = {
    "/next": "next_match",
    "/prev": "previous_match",
    **{f"/next {step}": f"next_{step}" for step in STEPS},
    **{f"/prev {step}": f"previous_{step}" for step in STEPS},
    "/next page": "page_down",
    "/prev page": "page_up",
    "/expand": "expand_one",
    "/copy this": "copy",
    "/pager": "pager",
}


class Action(NamedTuple):
    name: str
    text: str = ""  # to find


def action_of(line: str) -> Action | None:
    """None for a line that is no such command."""
    name, *words = line.split() or [""]
    if not line.startswith("/"):
        return None
    if name == "/find":
        return Action("find", " ".join(words))
    action = _ACTIONS.get(" ".join([name, *words]))
    return Action(action) if action else None


def required(name: str, argument: str) -> Action:
    if action := action_of(f"{name} {argument}"):
        return action
    arguments = "|".join(line.split()[-1] for line in _ACTIONS if line.startswith(f"{name} "))
    raise XcshError(f"Usage: {name} [{arguments}]" if arguments else f"Usage: {name}")
