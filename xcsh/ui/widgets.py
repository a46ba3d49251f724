"""The few widgets that every screen is made of."""

from collections.abc import Callable
from typing import Any

import urwid

from xcsh.ui.canvas import LinesCanvas
from xcsh.ui.field import Field
from xcsh.view.cells import Line

Size = tuple[int, int]  # columns and rows

# Our actions, as urwid's lists know them.
LIST_KEYS = {
    "up": "up",
    "down": "down",
    "page_up": "page up",
    "page_down": "page down",
    "top": "home",
    "bottom": "end",
}


class Lines(urwid.Widget):
    """Ready lines, made when the width is known. `make` also gets whether the widget is in focus."""

    _sizing = frozenset([urwid.Sizing.FLOW])

    def __init__(
        self, make: Callable[[int, bool], list[Line]], is_selectable: Callable[[], bool] = lambda: True
    ) -> None:
        super().__init__()
        self._make, self._is_selectable = make, is_selectable
        self._made: dict[tuple[int, bool], LinesCanvas] = {}

    def selectable(self) -> bool:
        return self._is_selectable()

    def canvas(self, columns: int, focus: bool) -> LinesCanvas:
        if (columns, focus) not in self._made:
            self._made[columns, focus] = LinesCanvas(self._make(columns, focus) or [[]], columns)
        return self._made[columns, focus]

    def rows(self, size: tuple[int], focus: bool = False) -> int:
        return self.canvas(size[0], focus).rows()

    def render(self, size: Any, focus: bool = False) -> urwid.Canvas:
        # urwid's cache holds a widget for as long as what it rendered lives, so that must not be our own.
        return urwid.CompositeCanvas(self.canvas(size[0], focus))

    def keypress(self, size: Any, key: str) -> str:
        return key


def fixed(lines: list[Line]) -> Lines:
    return Lines(lambda columns, focus: lines, lambda: False)


def stacked(*parts: Any) -> urwid.Pile:
    """A pile with its field in focus. A part is lines, rows and a widget, or one that takes the rest."""
    pile = urwid.Pile([])  # given its widgets here, it would take as long to check them as to draw them
    pile.contents = [_with_height(part) for part in parts if part != []]
    for position, (widget, _) in enumerate(pile.contents):
        if isinstance(widget, Field):
            pile.focus_position = position
    return pile


def _with_height(part: Any) -> Any:
    if isinstance(part, list):
        return fixed(part), urwid.Pile.options("pack")
    if isinstance(part, tuple):
        rows, widget = part
        return widget, urwid.Pile.options("given", rows)
    return part, urwid.Pile.options("weight", 1)


class Rows(urwid.ListBox[int]):
    """A list that shows its selection while the keys go to a field beside it."""

    def __init__(self, wheel: Any = "focus") -> None:
        super().__init__(urwid.SimpleFocusListWalker([]), wheel=wheel)
        self.size: Size = (80, 20)  # as last drawn

    @property
    def shows_selection(self) -> bool:
        return True

    def render(self, size: Any, focus: bool = False) -> Any:
        self.size = size
        return super().render(size, self.shows_selection)

    def act(self, action: str) -> None:
        self.keypress(self.size, LIST_KEYS[action])

    @property
    def offset(self) -> int:
        """Of the row in focus from the top; negative if its start is above that."""
        if self.focus is None:
            return 0
        middle, _, _ = self.calculate_visible(self.size, True)
        return middle.offset if middle else 0

    def place_focus(self, offset: int) -> None:
        if self.focus is not None:
            columns, rows = self.size
            self.calculate_visible(self.size, True)
            self.shift_focus(self.size, max(1 - self.focus.rows((columns,), True), min(offset, rows - 1)))


def page_of(lines: list[Line]) -> Rows:
    """Lines that scroll, with no selection."""
    rows = Rows(wheel="view")
    rows.body = urwid.RecordListWalker(range(len(lines)), lambda at: fixed([lines[at]]), key=int)
    return rows


class View(urwid.Widget):
    """A whole screen. It is arranged anew for each frame, from widgets that last."""

    _sizing = frozenset([urwid.Sizing.BOX])
    _selectable = True

    def __init__(self) -> None:
        super().__init__()
        self.done = False
        self.size: Size = (80, 24)  # as last drawn

    def arranged(self, columns: int, rows: int) -> Any:
        return urwid.SolidFill()

    def press(self, key: str) -> None:
        pass

    def work(self) -> float | None:
        """Catch up with what has happened. Returns the seconds after which it has more to do, if it has."""
        return None

    def prepare(self) -> None:
        """With the frame drawn and no work left, get ready for the likeliest key. It has to be brief."""

    def changed(self) -> None:
        self._invalidate()

    def render(self, size: Any, focus: bool = False) -> urwid.Canvas:
        self.size = size
        return urwid.CompositeCanvas(self.arranged(*size).render(size, focus))

    def keypress(self, size: Any, key: str) -> None:
        self.press(key)
        self.changed()

    def mouse_event(self, size: Any, event: str, button: int, col: int, row: int, focus: bool) -> bool:
        if event != "mouse press":
            return False
        self.arranged(*size).mouse_event(size, event, button, col, row, focus)
        self.pointed()
        self.changed()
        return True

    def pointed(self) -> None:
        """The mouse may have moved a list."""
