"""What the runtime asks of a front end."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Self

from xcsh.runtime.browsing import Action
from xcsh.runtime.inbox import Inbox
from xcsh.runtime.listener import Listener

if TYPE_CHECKING:  # each front end loads only the one that it shows
    from xcsh.runtime.live import LiveSession
    from xcsh.runtime.row_actions import RowActions
    from xcsh.session.tree import Session


class Place(NamedTuple):
    """Where in a session a search found its words."""

    entry: str = ""
    words: tuple[str, ...] = ()


class Host(Listener):
    def __init__(self, *, can_ask: bool) -> None:
        self.can_ask = can_ask
        self.inbox = Inbox()
        self.live: LiveSession | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Leave the terminal as it was found."""

    def choose(self, title: str, options: Sequence[str], selected: int = 0) -> int | None:
        raise NotImplementedError

    def pick(self, rows: "RowActions") -> str:
        """Let the user work the picker. Returns `accept`, `open`, `carry`, `read`, or "" for cancel."""
        raise NotImplementedError

    def read(self, session: "Session", title: str, place: Place, accept: str) -> bool:
        """Show a session for reading only. Returns whether the user chose what `accept` describes."""
        raise NotImplementedError

    def land(self, place: Place) -> None:
        """Open the session that is about to be bound at this place."""

    def browse(self, action: Action) -> None:
        """Do in the live session's transcript what the key for this action does."""
        raise NotImplementedError

    def edit_prompt(self, start: str) -> None:
        """Let the user write a prompt in their editor. It is not sent yet."""
        raise NotImplementedError

    def copy(self, text: str) -> str:
        """Put text on the clipboard, and return what to tell the user."""
        raise NotImplementedError

    def wait(self, done: Callable[[], bool]) -> None:
        """Run the inbox until `done`, or until the user gives up."""
        raise NotImplementedError

    def before_invalidate(self) -> None:
        self.live = None

    def rebind(self, live: "LiveSession") -> None:
        self.live = live
        live.listener = self
        self.history_changed()
