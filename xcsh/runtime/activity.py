"""What a front end sees of a running turn. The turn itself is in `turn.py`, which is slow to load."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:  # these are loaded with the first turn
    from xcsh.agent.exchange import Reply
    from xcsh.agent.shell import Command
    from xcsh.agent.tools import ToolRun


class Question:
    """What a turn waits for the user to answer."""

    def __init__(self, text: str, run: ToolRun | None = None) -> None:
        self.text = text
        self.run = run  # the call to allow; without one, it is whether to go on


class Activity(Protocol):
    activity: str
    reply: Reply | None
    command: Command | None  # the one that is running, for its time and output so far
    awaiting: Question | None

    def answer(self, allowed: bool) -> None: ...

    def abort(self) -> None: ...
