"""Sessions as rows: the welcome list, and the rows and snippets of the full list."""

import re
from collections.abc import Sequence

from xcsh import paths
from xcsh.catalog.hits import Hit
from xcsh.catalog.scopes import Project
from xcsh.catalog.snippets import snippet
from xcsh.sources.registry import AGENTS
from xcsh.sources.summary import UNCOUNTED, Row
from xcsh.text import age, count, first_line, fold, one_line
from xcsh.view import cells
from xcsh.view.cells import Line
from xcsh.view.highlight import highlighted_line

_TITLE_ROOM = 36
_WIDEST_TITLE = 90
_WELCOME_FOLDER = 16  # cells: what a long name leaves of 80
_ID_WIDTH = 13
_AGE_AND_MARKS = 15  # cells, with the gaps
_AGENT_WIDTH = max(map(len, AGENTS))
_UNFINISHED = "interrupted"
_FENCE = r"(?<![^ …])(?:`{3,}|~{3,})[\w+-]*(?: |$|(?=…))"  # with its language


def agent_style(agent: str) -> str:
    if agent not in AGENTS:
        return "note"
    return cells.AGENT_STYLES[AGENTS.index(agent) % len(cells.AGENT_STYLES)]


def welcome_lines(rows: list[Row], cwd: str, how: str) -> list[Line]:
    lines: list[Line] = [[("bold", "xcsh"), ("note", f" · {one_line(paths.tilde(cwd))}")], []]
    if not rows:
        advice = [
            "No sessions in this project yet. Those of any coding agent show up here.",
            "Type a prompt to start one, or /resume to look in other projects. /help lists the commands.",
        ]
        return lines + [[("", text)] for text in advice]
    project = Project(cwd)
    repository = None if rows[0].cwd in project else project.repository
    if repository:
        lines += [[("", "No sessions in this folder yet; these are from the rest of its repository.")], []]
    names = [first_line(row.name, 40) for row in rows]
    column = max(map(cells.width, names))
    agent_column = max(len(row.agent) for row in rows)
    for number, (row, name) in enumerate(zip(rows, names, strict=True), 1):
        line = [("you", f" {number}  "), ("", cells.pad(name, column)), ("note", f"  {age(row.modified):>8}")]
        line.append((agent_style(row.agent), f"  {one_line(row.agent):{agent_column}}"))
        if repository:
            line.append(
                ("note", "  " + cells.clip_start(one_line(repository.short_name(row.cwd)), _WELCOME_FOLDER))
            )
        lines.append([*line, ("code", f"  {_UNFINISHED}")] if row.unfinished else line)
    return [*lines, [], [("note", how)]] if how else lines


def row_line(
    row: Row,
    short_id: str,
    marked: list[str],
    columns: int,
    *,
    with_folder: bool,
    id_first: bool = False,
    where: str = "",
) -> Line:
    """The title gets its room first. The other columns share the rest, the most needed first.

    `id_first` puts the id before the folder in that order, for a list whose rows are used by typing it.
    `where` is a folder that sets this row apart from the others, and is shown however narrow the window.
    """
    name, facts = row.name, _facts(row, one_line(short_id), columns, with_folder, id_first)
    tail: Line = [("note", "  " + "  ".join(facts))] if facts else []
    if columns >= 50:
        tail.append((agent_style(row.agent), " " + cells.pad(one_line(row.agent), _AGENT_WIDTH)))
    room = min(columns - cells.line_width(tail), _WIDEST_TITLE)
    if where:
        folder = "  " + cells.clip_start(one_line(where), max(room // 3, room - cells.width(name) - 20))
        tail.insert(0, ("note", folder))
        room -= cells.width(folder)
    from_file = [mark for mark, applies in (("fork", row.forked), (_UNFINISHED, row.unfinished)) if applies]
    marks = _marks(marked + from_file, room - min(cells.width(name), _TITLE_ROOM))
    return [("", cells.pad(name, room - len(marks))), ("code", marks), *tail]


def _facts(row: Row, short_id: str, columns: int, with_folder: bool, id_first: bool) -> list[str]:
    """Which columns there are depends on the window alone, so that the rows line up."""
    if columns < 30:
        return []
    facts = [f"{age(row.modified):>8}"]
    spare = columns - _TITLE_ROOM - _AGE_AND_MARKS - _AGENT_WIDTH
    for_folder = spare - 1 - (_ID_WIDTH + 1 if id_first else 0)
    folder_room = min(max(columns // 6, 12), 36, for_folder) if with_folder and for_folder > 5 else 0
    if folder_room:
        spare -= folder_room + 1
    if spare > _ID_WIDTH + 11:
        facts.append(("" if row.messages == UNCOUNTED else count(row.messages, "msg")).rjust(9))
    if spare > _ID_WIDTH:
        facts.append(cells.clip(short_id, min(spare - 1, 36)).ljust(_ID_WIDTH))
    if folder_room:
        facts.append(cells.pad(cells.clip_start(one_line(paths.tilde(row.cwd)), folder_room), folder_room))
    return facts


def _marks(marks: list[str], room: int) -> str:
    """In words if the title leaves room for them, and else by their initials."""
    if not marks:
        return ""
    words = "  " + " ".join(marks)
    return words if len(words) <= room else " " + "".join(mark[0].upper() for mark in marks)


def highlighted(text: str, words: Sequence[str], style: str) -> Line:
    return highlighted_line([(style, text)], words)


def snippet_line(hit: Hit, columns: int) -> Line:
    def unless_sought(fence: re.Match[str]) -> str:
        return fence[0] if any(word in fold(fence[0]) for word in hit.words) else ""

    text = re.sub(_FENCE, unless_sought, snippet(hit, min(columns, 160)))
    return highlighted(cells.clip(text, columns), hit.words, "note")
