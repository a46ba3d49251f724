"""What passes between the views and the terminal."""

from xcsh.view.cells import Line

Frame = tuple[list[Line], tuple[int, int] | None]  # the lines, and the cursor's column and row


class Paste(str):
    """Text that is never taken for keys."""
