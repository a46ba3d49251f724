"""What the runtime asks of a front end."""

from __future__ import annotations

from xcsh.runtime.inbox import Inbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from xcsh.catalog.row import Row
    from xcsh.fields import Record
    from xcsh.runtime.finder import Finder
    from xcsh.runtime.lifecycle import Runtime
    from xcsh.runtime.live import LiveSession


class Listener:
    """The events of a live session. This one ignores them, and stands in while no front end is connected."""

    takes_commands = True  # whether the user can follow advice such as /retry

    def say(self, text: str, style: str = "note") -> None:
        """Show a notice; `style` is `note`, `error` or `plain`."""

    def message_added(self, message: Record) -> None:
        pass

    def progressed(self) -> None:
        """The reply grew, or a tool waits for approval."""

    def history_changed(self) -> None:
        """The transcript no longer merely extends what was shown."""

    def return_text(self, text: str) -> None:
        """Give back what the user typed but was not sent."""


class Host(Listener):
    def __init__(self, *, can_ask: bool) -> None:
        self.can_ask = can_ask
        self.inbox = Inbox()
        self.live: LiveSession | None = None
        self.runtime: Runtime | None = None

    def __enter__(self) -> Host:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Leave the terminal as it was found."""

    def converse(self, welcome: list[Row] | None) -> None:
        """Take the user's input until they leave. A new session starts with the welcome list."""
        raise NotImplementedError

    def choose(self, title: str, options: Sequence[str], selected: int = 0) -> int | None:
        raise NotImplementedError

    def pick(self, finder: Finder) -> str:
        """Let the user work the finder. Returns `accept`, `open`, or "" for cancel."""
        raise NotImplementedError

    def wait(self, done: Callable[[], bool]) -> None:
        """Run the inbox until `done`, or until the user gives up."""
        raise NotImplementedError

    def before_invalidate(self) -> None:
        self.live = None

    def rebind(self, live: LiveSession) -> None:
        self.live = live
        live.listener = self
        self.history_changed()
