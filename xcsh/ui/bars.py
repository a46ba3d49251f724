"""The lines around the lists, and where each thing goes. The first frame and the widgets share them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from xcsh.catalog.hits import Hit
from xcsh.catalog.scopes import EVERYWHERE, name_of
from xcsh.keys import Keymap, label
from xcsh.runtime import status
from xcsh.runtime.live import LiveSession
from xcsh.text import first_line, one_line
from xcsh.view import cells, listing, parts
from xcsh.view.blocks import Block
from xcsh.view.cells import Line
from xcsh.view.preview import preview_lines
from xcsh.view.reading import Reading

if TYPE_CHECKING:  # it brings the cache and the search
    from xcsh.runtime.row_actions import RowActions

_SIDE_BY_SIDE_FROM = 150  # columns


def rule(text: str, columns: int) -> Line:
    return [("note", cells.clip(f"── {text} " if text else "", columns).ljust(columns, "─"))]


def session_status(live: LiveSession, keymap: Keymap, columns: int) -> Line:
    settings = f" · {status.settings(live)}"
    name = cells.clip(status.name(live), max(columns - cells.width(settings), 12))
    line = cells.clip_line([("bold", name), ("note", settings)], columns - 1)
    return cells.spread(line, keymap.hints(help="keys"), columns - 1)


def pending(live: LiveSession) -> list[Line]:
    """The queued prompts, and the todos with the open ones first."""
    queues = (("next", live.steering), ("later", live.follow_ups))
    queued = [[("you", f"{when}: "), ("", first_line(text))] for when, queue in queues for text in queue]
    return queued + parts.todo_lines(live.context.todos, open_first=True)


class PickerLayout(NamedTuple):
    """Under the heading and the query, and above the footer."""

    list_columns: int
    list_rows: int
    preview_columns: int
    preview_rows: int  # 0 if there is no room for one
    side_by_side: bool = False

    @classmethod
    def of(cls, columns: int, rows: int) -> PickerLayout:
        room = max(1, rows - 3)
        if columns >= _SIDE_BY_SIDE_FROM:
            left = min(columns // 2, 120)
            return cls(left, room, columns - left - 3, room, side_by_side=True)
        if rows < 14:
            return cls(columns, room, columns, 0)
        preview_rows = min(16, room * 2 // 5)
        return cls(columns, room - preview_rows - 1, columns, preview_rows)


def picker_heading(rows: RowActions, keymap: Keymap, columns: int) -> Line:
    scope = keymap.hints(scope=name_of(rows.finder.next_scope))
    return cells.spread([("bold", rows.heading)], scope, columns - 1)


def picker_row(rows: RowActions, hit: Hit, columns: int, *, selected: bool, with_snippet: bool) -> list[Line]:
    row, finder = hit.row, rows.finder
    with_folder = finder.scope is EVERYWHERE
    line = listing.row_line(
        row,
        finder.short_ids[row.id],
        rows.marks(row),
        columns - 2,
        with_folder=with_folder,
        where=finder.where(row),
    )
    lines = [selectable(line, selected=selected, marked=row.path in rows.marked)]
    if with_snippet:
        lines.append([("", "    "), *listing.snippet_line(hit, columns - 4)])
    return lines


def selectable(line: Line, *, selected: bool, marked: bool = False) -> Line:
    mark = "*" if marked else " "
    if selected:
        return [("selected", f"▸{mark}" + "".join(text for _, text in line))]
    return [("", f" {mark}"), *line]


def no_rows(rows: RowActions, keymap: Keymap, columns: int) -> list[Line]:
    if rows.finder.busy:
        return []
    widen = label(keymap.keys["scope"][0]) if keymap.keys["scope"] else "--all"
    return [
        [("", "  "), *line] for line in cells.wrap([("note", rows.finder.empty_notice(widen))], columns - 2)
    ]


def preview(rows: RowActions, layout: PickerLayout) -> list[Line]:
    hit = rows.finder.selected
    if not (hit and layout.preview_rows):
        return []
    return preview_lines(hit, rows.finder.preview(), layout.preview_columns, layout.preview_rows)


def picker_footer(rows: RowActions, keymap: Keymap, columns: int) -> Line:
    """The hints that are least needed go first where there is no room."""
    finder = rows.finder
    if finder.notice:
        return [("bold", cells.clip(one_line(finder.notice), columns - 1))]
    meanings = rows.meanings(finder.selected.row) if finder.selected else {}
    optional = [action for action in ("read", "rename", "delete", "mark") if rows.allows(action)]
    if rows.marked:
        meanings, optional = {"delete": "delete marked", "pin": "pin marked"}, ["mark"]
    while True:
        hints = keymap.hints(
            **meanings, **{action: action for action in optional}, help="keys", cancel="cancel"
        )
        if len(hints) < columns or not optional:
            return [("note", cells.clip(hints, columns - 1))]
        optional.pop()


def filled(lines: list[Line], height: int) -> list[Line]:
    return lines[:height] + [[]] * (height - len(lines))


def reader_hints(block: Block | None, reading: Reading, keymap: Keymap) -> str:
    """What can be done at the marked block."""
    meanings = {"next_match": "next"} if reading.words else {}
    if block and block.opens:
        meanings["expand_one"] = "expand"
    return keymap.hints(**meanings, copy="copy")
