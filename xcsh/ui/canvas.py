"""Our lines as a canvas for urwid."""

from collections.abc import Iterator
from typing import Any

import urwid

from xcsh.ui.tty import fitted
from xcsh.view.cells import Line, width

_Runs = list[tuple[Any, Any, bytes]]  # a row as urwid's screen takes it: style, character set and text


class LinesCanvas(urwid.Canvas):
    """The lines are wrapped already, so they skip the layout of `urwid.Text`, which would be half of a frame.

    A line is encoded when it first comes into view.
    """

    def __init__(self, lines: list[Line], columns: int) -> None:
        super().__init__()
        self.lines, self._columns = lines, columns
        self._encoded: dict[int, _Runs] = {}

    def cols(self) -> int:
        return self._columns

    def rows(self) -> int:
        return len(self.lines)

    def content(
        self, trim_left: int = 0, trim_top: int = 0, cols: int = 0, rows: int = 0, attr: Any = None
    ) -> Iterator[_Runs]:
        is_unaltered = not trim_left and cols in (0, self._columns) and not attr
        for at in range(trim_top, trim_top + rows if rows else len(self.lines)):
            if is_unaltered:
                if at not in self._encoded:
                    self._encoded[at] = _encoded(self.lines[at], self._columns)
                yield self._encoded[at]
            else:
                yield from _laid_out(self.lines[at], self._columns).content(trim_left, 0, cols, 1, attr)


def _encoded(line: Line, columns: int) -> _Runs:
    """What needs more than padding is left to urwid: a control character, an old encoding, an odd width."""
    text = "".join([text for _, text in line])
    spans, spare = line, columns - len(text)
    if spare < 0 or not text.isascii():
        spans = fitted(line, columns)
        text = "".join([text for _, text in spans])
        spare = columns - urwid.calc_width(text, 0, len(text))
    if spare < 0 or not text.isprintable() or urwid.get_encoding_mode() != "utf8":
        return next(iter(_laid_out(line, columns).content()))
    runs: _Runs = []
    style, joined = "", ""
    for next_style, text in [*spans, ("", " " * spare)]:  # the screen pays for each run, so equals are joined
        if next_style != style and joined:
            runs.append((style or None, None, joined.encode()))
            joined = ""
        style, joined = next_style, joined + text
    return [*runs, (None, None, joined.encode())] if joined else runs


def _laid_out(line: Line, columns: int) -> urwid.Canvas:
    markup: list[Any] = fitted(line, columns)
    if urwid.get_encoding_mode() != "utf8":  # urwid would widen a mark without width to "?", and then raise
        markup = [(style, "".join(filter(width, text))) for style, text in markup]
    return urwid.Text(markup or "", wrap="clip").render((columns,))
