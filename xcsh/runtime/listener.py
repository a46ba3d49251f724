"""What a live session tells the front end that is connected to it."""

from xcsh.fields import Record
from xcsh.view.cells import Line, render


class Listener:
    """This one ignores everything, and stands in while no front end is connected."""

    takes_commands = True  # whether the user can follow advice such as /retry

    def say(self, text: str, style: str = "note") -> None:
        """Show a notice; `style` is `note`, `error` or `plain`."""

    def show(self, lines: list[Line]) -> None:
        """Show a command's output: clean lines, which may be wider than the window."""
        self.say("\n".join(render(line, styled=False) for line in lines), "plain")

    def message_added(self, message: Record) -> None:
        pass

    def progressed(self) -> None:
        """The reply grew, or a tool waits for approval."""

    def history_changed(self) -> None:
        """The transcript no longer merely extends what was shown."""

    def return_text(self, text: str) -> None:
        """Give back what the user typed but was not sent."""
