"""The moves through a transcript, the same for the screen's keys and for the commands."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from xcsh.view import jumps
from xcsh.view.blocks import Block, Key
from xcsh.view.reading import Reading


class _Jump(NamedTuple):
    search: Callable[[Reading, Key, int], jumps.Search]
    step: int
    target: str


JUMPS = {
    "next_match": _Jump(jumps.to_match, 1, "match"),
    "previous_match": _Jump(jumps.to_match, -1, "match"),
    "next_prompt": _Jump(jumps.to_prompt, 1, "later prompt"),
    "previous_prompt": _Jump(jumps.to_prompt, -1, "earlier prompt"),
    "next_code": _Jump(jumps.to_code_or_edit, 1, "later code block or edit"),
    "previous_code": _Jump(jumps.to_code_or_edit, -1, "earlier code block or edit"),
}


class Move(NamedTuple):
    to: Block | None = None  # the block to mark; with None, the mark stays
    notice: str = ""


Underway = Iterator[Move | None]  # None wherever the search can pause, until it gives the move


def finished(underway: Underway) -> Move:
    return next(move for move in underway if move is not None)


class Cursor:
    """A reader's place: the `marked` block, or with none the end, of which `in_view` blocks can be seen."""

    def __init__(self, reading: Reading, marked: Block | None, in_view: int) -> None:
        self._reading, self._marked, self._in_view = reading, marked, in_view

    def jump(self, action: str) -> Underway:
        search, step, target = JUMPS[action]
        start = self._marked.key if self._marked else Key(len(self._reading), 0)
        for found in search(self._reading, start, step):
            if found is None:
                yield None
            elif found.key == start:
                yield Move(found, "The only match.")
            else:
                yield Move(found, "Again from the other end." if (found.key > start) != (step > 0) else "")
        yield Move(notice=f"No {target}.")

    def find(self, text: str) -> Underway:
        """With no text, what was last looked for. From the end it looks back."""
        if phrase := jumps.as_phrase(text):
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
