"""What a writer is given, and what it must do with it."""

from typing import NamedTuple, Protocol

from xcsh.fields import Record

# No model of the new agent wrote the replies, and none should be chosen because they name it.
PROVIDER, MODEL = "xcsh", "converted"
# Goes before a prompt that the new agent would take for a command, or for text of its own.
LEAD_IN = "The user wrote:\n"


class Call(NamedTuple):
    id: str
    name: str
    arguments: Record
    result: str
    failed: bool


class Turn(NamedTuple):
    """A prompt, or a reply with the calls that end it."""

    role: str  # user or assistant
    texts: list[str]
    images: list[Record]  # only in a prompt; each has `mimeType` and `data`
    calls: list[Call]  # only in a reply
    moment: float = 0.0


class Conversation(NamedTuple):
    """A history that every model API accepts. It starts with a prompt."""

    id: str
    cwd: str
    title: str
    turns: list[Turn]

    @property
    def created(self) -> float:
        return self.turns[0].moment

    @property
    def modified(self) -> float:
        return self.turns[-1].moment


class Writer(Protocol):
    def id_from(self, uuid: str) -> str:
        """A session id of the shape that the agent wants."""
        return uuid

    def write(self, conversation: Conversation, configured: dict[str, list[str]]) -> None:
        """Make the session appear in the agent's store, privately, and whole or not at all.

        `configured` has the user's commands, by agent.
        """
