"""The lines around the lists, and where each thing goes. The first frame and the widgets share them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from xcsh import paths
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

COSTED_AT_ONCE = 2000  # entries, which take a few milliseconds
_SIDE_BY_SIDE_FROM = 150  # columns
_LEAST_FOLDER = 16  # cells


def rule(text: str, columns: int) -> Line:
    return [("note", cells.clip(f"── {text} " if text else "", columns).ljust(columns, "─"))]


def session_status(live: LiveSession, keymap: Keymap, columns: int) -> Line:
    """The cost of a long session comes once it has been added up."""
    settings = f" · {status.settings(live, with_cost=live.session.uncosted <= COSTED_AT_ONCE)}"
    name = cells.clip(status.name(live), max(columns - 1 - cells.width(settings), 12))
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
            left = min(columns * 11 // 20, 120)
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
    meanings = meanings | {action: action for action in optional} | {"help": "keys", "cancel": "cancel"}
    return [("note", cells.clip(_hints_within(columns - 1, keymap, meanings, optional[::-1]), columns - 1))]


def filled(lines: list[Line], height: int) -> list[Line]:
    return lines[:height] + [[]] * (height - len(lines))


class About(NamedTuple):
    """Which session is being read."""

    title: str
    agent: str
    folder: str


def reader_heading(about: About, position: str, columns: int) -> Line:
    """The folder gives way first, and then the title."""
    agent = one_line(about.agent)
    room = columns - len(f" · {agent}  {position} ")
    title = cells.clip(one_line(about.title), max(room - _LEAST_FOLDER, room // 2))
    folder = cells.clip_start(one_line(paths.tilde(about.folder)), room - cells.width(title) - len(" · "))
    line = [("bold", title), ("note", " · "), (listing.agent_style(agent), agent)]
    return cells.spread([*line, ("note", f" · {folder}")] if folder else line, position, columns - 1)


def reader_meanings(block: Block | None, reading: Reading) -> dict[str, str]:
    """What can be done at the marked block."""
    meanings = {"next_match": "next"} if reading.words else {}
    if block and block.opens:
        meanings["expand_one"] = "expand"
    return meanings | {"copy": "copy"}


def reader_footer(notice: str, meanings: dict[str, str], keymap: Keymap, columns: int) -> Line:
    """The notice, and as many hints as fit beside it."""
    meanings = meanings | {"find": "find", "help": "keys", "cancel": "back"}
    lead = f"{notice}   " if notice else ""
    room = columns - len("──  ─") - cells.width(lead)
    hints = _hints_within(room, keymap, meanings, ["find", "copy", "expand_one", "next_match", "accept"])
    return rule(lead + hints if len(hints) <= room or not notice else notice, columns)


def _hints_within(room: int, keymap: Keymap, meanings: dict[str, str], spared: list[str]) -> str:
    """Where there is no room for all, the actions in `spared` are left out in that order."""
    meanings = dict(meanings)
    for action in spared:
        if len(keymap.hints(**meanings)) > room:
            meanings.pop(action, None)
    return keymap.hints(**meanings)
