"""The session picker."""

import time
from functools import partial
from typing import Any, NamedTuple

import urwid

from xcsh import terminal
from xcsh.catalog.hits import Hit
from xcsh.keys import SEARCH_HELP, Keymap
from xcsh.runtime.results import Results
from xcsh.runtime.row_actions import RowActions
from xcsh.sources.summary import Row
from xcsh.text import one_line
from xcsh.ui import bars
from xcsh.ui.field import Field
from xcsh.ui.pages import Help, action_of
from xcsh.ui.widgets import LIST_KEYS, Lines, Rows, View, fixed, stacked
from xcsh.view import cells
from xcsh.view.cells import Line

_SLICE_SECONDS = 0.004
_FRAME_SECONDS = 0.06
_TYPE_AHEAD_SECONDS = 5
_HITS_AT_ONCE = 8
_LEAVING = ("accept", "open", "carry", "read")


class _Listed(NamedTuple):
    at: int
    hit: Hit


class _Renaming(NamedTuple):
    row: Row
    name: Field


class Picker(View):
    """The list of sessions under a query. `outcome` is the action with which it was left, or "" after Esc."""

    def __init__(self, keymap: Keymap, actions: RowActions) -> None:
        super().__init__()
        self._keymap, self.actions, self._finder = keymap, actions, actions.finder
        self.outcome = ""
        self._query, self._rows = Field("> "), Rows()
        self._renaming: _Renaming | None = None
        self._help: Help | None = None
        self._question = ""  # whether to delete the marked rows
        self._is_seen = False  # whether the hits for what has been typed were ever listed
        self._is_new = True
        self._listed_at = 0.0
        self._listed: Results | None = None  # what the rows were made from
        self._has_met_the_end = False  # the rows have asked for more hits than there were by then
        self._preview: list[Line] = []
        self._preview_is_of: tuple[Hit | None, bars.PickerLayout] | None = None

    def work(self) -> float | None:
        """A first page is shown as soon as it is whole, and progress after that at a steady rate."""
        finder = self._finder
        is_first, self._is_new = self._is_new, False
        if is_first and self._query.text:  # what was typed during start-up is drawn before it is sought
            return 0
        if finder.busy or not self._is_current:
            page = 0 if self._is_seen else self._rows.size[1] // self._rows_each + 1
            finder.work(_SLICE_SECONDS if self._is_seen else 3 * _SLICE_SECONDS, enough=page)
            if not (self._is_current and finder.busy) or time.monotonic() > self._listed_at + _FRAME_SECONDS:
                self._show_progress()
            return 0
        return 0 if finder.rehearse() else None

    def _show_progress(self) -> None:
        """While hits only come in below those in view, the rows stay and just the count changes."""
        if self._is_current and not (self._has_met_the_end or self._finder.loading):
            self._listed_at = time.monotonic()
            self.changed()
        else:
            self._list()

    @property
    def _is_current(self) -> bool:
        return self._is_seen and self._listed is self._finder.shown

    @property
    def _rows_each(self) -> int:
        return 2 if self._finder.query.words and self._rows.size[1] > 1 else 1

    def _list(self) -> None:
        """Show the finder's hits as they are now, with the selection where it was on the screen."""
        finder = self._finder

        def load(anchor: _Listed | None, count: int, before: bool = False) -> list[_Listed]:
            start = anchor.at + 1 if anchor else 0
            if before:
                start = (anchor.at if anchor else finder.count) - count
            self._has_met_the_end |= start + count >= finder.count
            first = max(start, 0)
            return [_Listed(at, hit) for at, hit in enumerate(finder.page(first, start + count), first)]

        def widget(listed: _Listed) -> Lines:
            row = partial(bars.picker_row, self.actions, listed.hit, with_snippet=self._rows_each > 1)
            return Lines(lambda columns, focus: row(columns, selected=focus))

        offset, hit = self._rows.offset, finder.selected
        self._listed, self._has_met_the_end = finder.shown, hit is None
        self._walker: Any = urwid.RecordListWalker(
            [_Listed(finder.index, hit)] if hit else [],
            widget,
            key=lambda listed: listed.at,
            load=load,
            chunk=_HITS_AT_ONCE,
        )
        self._rows.body = self._walker
        self._rows.place_focus(offset)
        self._is_seen, self._listed_at = finder.count > 0 or not finder.busy, time.monotonic()
        self.changed()

    def pointed(self) -> None:
        if self._rows.focus is not None:
            self._finder.move(self._walker.focus_key - self._finder.index)

    def press(self, key: str) -> None:
        action, edit = action_of(self._keymap, key, "picker"), self._query.edit
        if key == "delete" and (self._renaming or edit.edit_pos < len(edit.edit_text)):
            action = "erase_right"  # with a character under the cursor, it can only be meant for that
        if self._question:
            self._answer(key)
            return
        if not self.actions.allows(action):
            return
        if self._renaming:
            self._press_renaming(key, action, *self._renaming)
        elif self._help:
            self._help = self._help if self._help.stays_after(action) else None
        elif action == "help":
            self._help = self._help_page()
        elif action == "cancel":
            self.outcome, self.done = "", True
        elif action in ("scope", "undo"):
            (self._finder.step_scope if action == "scope" else self.actions.undo)()
            self._is_seen = False
        elif action == "mark_all" or (action in ("pin", "delete") and self.actions.marked):
            self._press_on_marked(action)
        elif action in (*LIST_KEYS, *_LEAVING, "rename", "mark", "pin", "delete"):
            self._press_on_row(action)
        else:
            self._press_in_query(key, action)

    def _help_page(self) -> Help:
        hit = self._finder.selected
        accept = self.actions.meanings(hit.row)["accept"] if hit else "choose the row"
        keys = self._keymap.help("picker", accept=accept, cancel="close the list", interrupt="leave xcsh")
        return Help(self._keymap, "Keys of the picker", {"Searching": list(SEARCH_HELP), **keys})

    def _press_in_query(self, key: str, action: str) -> None:
        before = self._query.text
        self._query.press(key, action, self.size[0])
        if self._query.text != before:
            self._finder.set_query(self._query.text)
            self._is_seen = False

    def _press_on_row(self, action: str) -> None:
        finder = self._finder
        if self._is_seen and not self._is_current:  # the cache was filled anew under the rows that are drawn
            self._list()
            return
        is_ahead = not (self._is_seen and finder.catalog.is_surveyed)
        if action == "bottom" or is_ahead:  # a key typed ahead means the row that would be seen
            enough = 0 if action == "bottom" else finder.index + self._rows.size[1]  # 0 is all of them
            finder.work(_TYPE_AHEAD_SECONDS, enough=enough)
            self._list()
        hit, finder.notice = finder.selected, ""
        if hit is None:
            return
        if action in _LEAVING:
            self.outcome, self.done = action, True
        elif action == "rename":
            self._renaming = _Renaming(hit.row, Field("Name: ", one_line(hit.row.title)))
        elif action == "mark":
            self.actions.toggle_marks([hit.row])
            self._rows.act("down")
            self.pointed()
            self._list()
        elif action == "pin":
            self.actions.toggle_pin(hit.row)
        elif action == "delete":
            self.actions.delete(hit.row, self._how_to_undo)
            self._list()
        else:
            self._rows.act(action)
            self.pointed()

    def _press_on_marked(self, action: str) -> None:
        self._finder.notice = ""
        if action == "mark_all":
            self.actions.mark_all()
        elif action == "pin":
            self.actions.pin_marked()
        else:
            self._question = self.actions.question_before_deleting()
        self._list()

    def _answer(self, key: str) -> None:
        self._question = ""
        if key in ("y", "Y"):
            self.actions.delete_marked(self._how_to_undo)
            self._finder.work(_TYPE_AHEAD_SECONDS)  # or the next key could act on a row that is gone
            self._list()
        else:
            self._finder.notice = "Nothing was deleted."

    @property
    def _how_to_undo(self) -> str:
        return self._keymap.hints(undo="undoes") or "xcsh restore undoes"

    def _press_renaming(self, key: str, action: str, row: Row, name: Field) -> None:
        if action in ("accept", "cancel"):
            self._renaming = None
            if action == "accept":
                self.actions.rename(row, name.text)
        else:
            name.press(key, action, self.size[0])

    def arranged(self, columns: int, rows: int) -> Any:
        keymap, layout = self._keymap, bars.PickerLayout.of(columns, rows)
        if self._help:
            return self._help.arranged(columns, rows)
        field = self._renaming.name if self._renaming else self._query
        question = cells.wrap([("bold", f"{self._question} [y/N]")], columns) if self._question else []
        if question and rows <= 3 + len(question):
            return urwid.Filler(fixed(question), "top")
        if rows <= 3:
            return stacked((1, field), self._rows) if rows > 1 else field
        body: list[Any] = [self._rows]
        if not self._finder.count:
            body = [urwid.Filler(fixed(bars.no_rows(self.actions, keymap, layout.list_columns)), "top")]
        preview = urwid.Filler(fixed(self._preview_lines(layout)), "top")
        if layout.side_by_side:
            divider = urwid.AttrMap(urwid.SolidFill(terminal.steady("│")), "note")
            body = [urwid.Columns([(layout.list_columns, body[0]), (1, divider), preview], dividechars=1)]
        elif layout.preview_rows:
            body += [[bars.rule("", columns)], (layout.preview_rows, preview)]
        footer = bars.picker_footer(self.actions, keymap, columns)
        if self._renaming:
            footer = [("note", keymap.hints(accept="rename", cancel="cancel"))]
        heading = bars.picker_heading(self.actions, keymap, columns)
        return stacked([heading], (1, field), *body, question or [footer])

    def _preview_lines(self, layout: bars.PickerLayout) -> list[Line]:
        wanted = self._finder.selected, layout
        if self._preview_is_of != wanted:
            self._preview, self._preview_is_of = bars.preview(self.actions, layout), wanted
        return self._preview
