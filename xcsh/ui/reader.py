"""The transcript, and the keys for moving through it. The live session and the read-only screen share it."""

import time
from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import urwid

from xcsh.ui.field import Field
from xcsh.ui.widgets import LIST_KEYS, Lines, Rows, Size
from xcsh.view.blocks import Block, Key
from xcsh.view.cursor import JUMPS, Cursor, Move, Underway, finished
from xcsh.view.layout import block_lines
from xcsh.view.reading import Reading

_BLOCKS_AT_ONCE = 4
_WIDGETS_KEPT = 500
_SLICE_SECONDS = 0.008


class Outside(NamedTuple):
    """What a reader asks of the terminal. Each returns a notice."""

    copy: Callable[[str], str]
    page: Callable[[Reading], str]


class _BlockLines(Lines):
    def rows(self, size: tuple[int], focus: bool = False) -> int:
        """The mark adds no row. urwid asks about it even where it is not shown, as in a streaming reply."""
        return super().rows(size)


class Reader(Rows):
    """A list of the reading's blocks. While it `follows` the end, no block is marked."""

    def __init__(self, reading: Reading, outside: Outside) -> None:
        super().__init__(wheel="view")
        self.reading, self._outside = reading, outside
        self.follows = True
        self.notice = ""
        self.finding: Field | None = None
        self._underway: Underway | None = None  # a jump that has not yet arrived
        self._to_bring_in_view = self._is_paging = False
        self._prepared_at: tuple[Key, Size] | None = None
        self._widget = lru_cache(_WIDGETS_KEPT)(self._block_widget)
        self.refresh()

    @property
    def block(self) -> Block | None:
        """The one in focus, as it is now."""
        return None if self.focus is None else self.reading.nearest(self._walker.focus_key)

    @property
    def position(self) -> str:
        block = self.block
        number, total = self.reading.position(block) if block else (0, 0)
        return f"{max(number, 1)}/{total}" if total else ""

    @property
    def shows_selection(self) -> bool:
        return not self.follows

    @property
    def shows_the_end(self) -> bool:
        return self.follows or "bottom" in self.ends_visible(self.size, True)

    def refresh(self) -> None:
        """Show what the reading now holds, from the same place."""
        if self.follows:
            self._load_at(next(self.reading.walk(None, -1), None))
            self.set_focus_valign("bottom")
        else:
            offset = self.offset
            self._load_at(self.block)
            self.place_focus(offset)

    def _load_at(self, block: Block | None) -> None:
        def load(anchor: Block | None, count: int, before: bool = False) -> list[Block]:
            step = -1 if before else 1
            return list(islice(self.reading.walk(anchor.key if anchor else None, step), count))[::step]

        def widget(block: Block) -> Lines:
            return self._widget(block, self.reading.words)

        self._walker: Any = urwid.RecordListWalker(
            [block] if block else [],
            widget,
            key=lambda block: block.key,
            load=load,
            chunk=_BLOCKS_AT_ONCE,
            maxlen=800,
        )
        self.body = self._walker

    def _block_widget(self, block: Block, words: tuple[str, ...]) -> Lines:
        """Among selectable widgets, urwid's page keys stop at the last one in view, which may be the next."""
        return _BlockLines(
            lambda columns, focus: block_lines(block, columns, words, marked=focus),
            lambda: not self._is_paging,
        )

    def prepare_pages(self) -> None:
        """Lay out the pages before and after this one."""
        if self.focus is None or self._prepared_at == (self._walker.focus_key, self.size):
            return
        self._prepared_at = self._walker.focus_key, self.size
        columns, rows = self.size
        for step in (-1, 1):
            room = 2 * rows  # the focus may be at either edge
            for block in self.reading.walk(self._walker.focus_key, step):
                canvas = self._widget(block, self.reading.words).canvas(columns, False)
                encoded_rows = list(canvas.content())  # which it keeps
                room -= len(encoded_rows)
                if room <= 0:
                    break

    def go_to(self, block: Block) -> None:
        self.follows, self._to_bring_in_view = False, True
        self._load_at(block)

    def follow(self) -> None:
        self.follows, self.notice, self._underway = True, "", None
        self.refresh()

    def render(self, size: Any, focus: bool = False) -> Any:
        if self._to_bring_in_view and isinstance(self.focus, Lines):  # only now is the size known
            self._to_bring_in_view, self.size = False, size
            styles = [{style for style, _ in line} for line in self.focus.canvas(size[0], True).lines]
            first_match = next((row for row, used in enumerate(styles) if "match" in used), 0)
            self.place_focus(size[1] // 4 - first_match)
        elif self.follows and size != self.size:
            self.set_focus_valign("bottom")
        return super().render(size, focus)

    def mouse_event(self, size: Any, event: str, button: int, col: int, row: int, focus: bool) -> bool:
        self._leave_the_end()
        handled = super().mouse_event(size, event, button, col, row, True)
        if button == urwid.MouseButton.WHEEL_DOWN and self.shows_the_end:
            self.follow()
        return bool(handled)

    def _leave_the_end(self) -> None:
        if self.follows:
            self.follows = False
            self._invalidate()

    def press(self, key: str, action: str) -> bool:
        """Whether the key was the reader's."""
        if self._underway and action in ("cancel", "interrupt"):
            self._underway, self.notice = None, ""
            return True
        if self._underway and action:  # a key typed ahead is meant for the place that is being looked for
            self._make(finished(self._underway))
        self.notice = ""
        if self.finding:
            self._press_finding(self.finding, key, action)
        elif action == "bottom":
            self.follow()
        elif action in LIST_KEYS or action in ("next_block", "previous_block"):
            self._scroll({"next_block": "down", "previous_block": "up"}.get(action, action))
        elif action in JUMPS:
            self._jump(action)
        elif action == "find":
            self.finding = Field("Find: ")
        elif action == "expand":
            self.reading.toggle_all()
            self.refresh()
        elif action == "expand_one":
            self._make(self._cursor.expand())
        elif action == "copy":
            self._make(self._cursor.copy(self._outside.copy))
        elif action == "pager":
            self.notice = self._outside.page(self.reading)
        else:
            return False
        return True

    def _scroll(self, action: str) -> None:
        was_following = self.follows
        self._leave_the_end()
        if not (was_following and action == "up"):  # the first step only marks the last block
            self._is_paging = action.startswith("page")
            self.act(action)
            self._is_paging = False
        if action == "page_down" and self.shows_the_end:
            self.follow()

    @property
    def _cursor(self) -> Cursor:
        return Cursor(self.reading, None if self.follows else self.block, self.size[1])

    def _make(self, move: Move) -> None:
        self.notice, self._underway = move.notice, None
        if move.to:
            self.go_to(move.to)

    def _jump(self, action: str) -> None:
        if action.endswith("match") and not self.reading.words:
            self.finding = Field("Find: ")
        else:
            self._underway = self._cursor.jump(action)

    @property
    def is_searching(self) -> bool:
        return self._underway is not None

    def search_on(self, seconds: float = _SLICE_SECONDS) -> float | None:
        """Carry a jump further. Returns what `View.work` does."""
        deadline = time.monotonic() + seconds
        for move in self._underway or ():
            if move is not None:
                self._make(move)
                break
            if time.monotonic() > deadline:
                self.notice = "Searching…"
                return 0
        return None

    def find(self, text: str) -> None:
        if text.strip() or self.reading.words:
            self._underway = self._cursor.find(text)
        else:
            self.finding = Field("Find: ")

    def _press_finding(self, field: Field, key: str, action: str) -> None:
        if action not in ("accept", "find", "cancel", "interrupt"):
            field.press(key, action, self.size[0])
            return
        self.finding = None
        if action in ("accept", "find"):
            self.find(field.text)
