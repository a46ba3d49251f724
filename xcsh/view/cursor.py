"""The moves through a transcript, the same for the screen's keys and for the commands."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from xcsh.text import fold
from xcsh.view.blocks import Block, Key
from xcsh.view.reading import Reading

JUMPS = {
    "next_match": (Reading.match, 1, "match"),
    "previous_match": (Reading.match, -1, "match"),
    "next_prompt": (Reading.prompt, 1, "later prompt"),
    "previous_prompt": (Reading.prompt, -1, "earlier prompt"),
    "next_code": (Reading.code_or_edit, 1, "later code block or edit"),
    "previous_code": (Reading.code_or_edit, -1, "earlier code block or edit"),
}


class Move(NamedTuple):
    to: Block | None = None  # the block to mark; with None, the mark stays
    notice: str = ""


class Cursor:
    """A reader's place: the `marked` block, or with none the end, of which `in_view` blocks can be seen."""

    def __init__(self, reading: Reading, marked: Block | None, in_view: int) -> None:
        self._reading, self._marked, self._in_view = reading, marked, in_view

    def jump(self, action: str) -> Move:
        find, step, what = JUMPS[action]
        start = self._marked.key if self._marked else Key(len(self._reading), 0)
        found = find(self._reading, start, step)
        if not found:
            return Move(notice=f"No {what}.")
        if found.key == start:
            return Move(found, "The only match.")
        return Move(found, "Again from the other end." if (found.key > start) != (step > 0) else "")

    def find(self, text: str) -> Move:
        """With no text, what was last looked for. From the end it looks back."""
        if phrase := " ".join(fold(text).split()):
            self._reading.look_for([phrase])
        return self.jump("next_match" if self._marked else "previous_match")

    def expand(self) -> Move:
        block = self._at_hand(lambda block: block.opens)
        if not (block and block.opens):
            return Move(notice="Nothing here expands.")
        self._reading.toggle(block)
        return Move(self._reading.nearest(block.opens))

    def copy(self, to_clipboard: Callable[[str], str]) -> Move:
        block = self._at_hand(
            lambda block: block.kind not in ("line", "rule") and not block.kind.startswith("notice")
        )
        return Move(notice=to_clipboard(self._reading.raw_text(block)) if block else "Nothing to copy.")

    def _at_hand(self, wanted: Callable[[Block], object]) -> Block | None:
        """The marked block; or with none marked, the last one in view that is wanted."""
        return self._marked or next(filter(wanted, islice(self._reading.walk(None, -1), self._in_view)), None)
