"""The lines around the picker, and where each thing goes. The first frame and the widgets share them."""

from typing import TYPE_CHECKING, NamedTuple

from xcsh.catalog.hits import Hit
from xcsh.catalog.scopes import EVERYWHERE, name_of
from xcsh.keys import Keymap, label
from xcsh.text import one_line
from xcsh.view import cells, listing
from xcsh.view.cells import Line
from xcsh.view.preview import preview_lines

if TYPE_CHECKING:  # it brings the cache and the search
    from xcsh.runtime.row_actions import RowActions

_SIDE_BY_SIDE_FROM = 150  # columns


def rule(text: str, columns: int) -> Line:
    return [("note", cells.clip(f"── {text} " if text else "", columns).ljust(columns, "─"))]


class PickerLayout(NamedTuple):
    """Under the heading and the query, and above the footer."""

    list_columns: int
    list_rows: int
    preview_columns: int
    preview_rows: int  # 0 if there is no room for one
    side_by_side: bool = False

    @classmethod
    def of(cls, columns: int, rows: int) -> "PickerLayout":
        room = max(1, rows - 3)
        if columns >= _SIDE_BY_SIDE_FROM:
            left = min(columns * 11 // 20, 120)
            return cls(left, room, columns - left - 3, room, side_by_side=True)
        if rows < 14:
            return cls(columns, room, columns, 0)
        preview_rows = min(16, room * 2 // 5)
        return cls(columns, room - preview_rows - 1, columns, preview_rows)


def picker_heading(rows: "RowActions", keymap: Keymap, columns: int) -> Line:
    scope = keymap.hints(scope=name_of(rows.finder.next_scope))
    return cells.spread([("bold", rows.heading)], scope, columns - 1)


def picker_row(
    rows: "RowActions", hit: Hit, columns: int, *, selected: bool, with_snippet: bool
) -> list[Line]:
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


def no_rows(rows: "RowActions", keymap: Keymap, columns: int) -> list[Line]:
    if rows.finder.busy:
        return []
    widen = label(keymap.keys["scope"][0]) if keymap.keys["scope"] else "--all"
    return [
        [("", "  "), *line] for line in cells.wrap([("note", rows.finder.empty_notice(widen))], columns - 2)
    ]


def preview(rows: "RowActions", layout: PickerLayout) -> list[Line]:
    hit = rows.finder.selected
    if not (hit and layout.preview_rows):
        return []
    return preview_lines(hit, rows.finder.preview(), layout.preview_columns, layout.preview_rows)


def picker_footer(rows: "RowActions", keymap: Keymap, columns: int) -> Line:
    """The hints that are least needed go first where there is no room."""
    finder = rows.finder
    if finder.notice:
        return [("bold", cells.clip(one_line(finder.notice), columns - 1))]
    meanings = rows.meanings(finder.selected.row) if finder.selected else {}
    optional = [action for action in ("read", "rename", "delete", "mark") if rows.allows(action)]
    if rows.marked:
        meanings, optional = {"delete": "delete marked", "pin": "pin marked"}, ["mark"]
    meanings = meanings | {action: action for action in optional} | {"help": "keys", "cancel": "cancel"}
    return [("note", cells.clip(hints_within(columns - 1, keymap, meanings, optional[::-1]), columns - 1))]


def filled(lines: list[Line], height: int) -> list[Line]:
    return lines[:height] + [[]] * (height - len(lines))


def hints_within(room: int, keymap: Keymap, meanings: dict[str, str], spared: list[str]) -> str:
    """Where there is no room for all, the actions in `spared` are left out in that order."""
    meanings = dict(meanings)
    for action in spared:
        if len(keymap.hints(**meanings)) > room:
            meanings.pop(action, None)
    return keymap.hints(**meanings)
