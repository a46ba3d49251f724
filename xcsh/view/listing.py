"""Sessions as rows: the welcome list, and the rows, snippets and preview of the full list."""

from collections.abc import Sequence

from xcsh import paths
from xcsh.catalog.hits import Hit
from xcsh.catalog.snippets import all_places, closest_places, snippet
from xcsh.sources.summary import UNCOUNTED, Row, Said
from xcsh.text import age, count, first_line, one_line
from xcsh.view import cells
from xcsh.view.cells import Line
from xcsh.view.transcript import gutter, labelled

WELCOME_ROWS = 9


def welcome_lines(rows: list[Row], cwd: str, how: str) -> list[Line]:
    lines: list[Line] = [[("bold", "xcsh"), ("note", f" · {one_line(paths.tilde(cwd))}")], []]
    if not rows:
        advice = [
            "No sessions in this project yet. Those of pi, oh-my-pi and xcsh show up here.",
            "Type a prompt to start one, or /resume to look in other projects. /help lists the commands.",
        ]
        return lines + [[("", text)] for text in advice]
    names = [first_line(row.name, 40) for row in rows]
    column = max(map(cells.width, names))
    for number, (row, name) in enumerate(zip(rows, names, strict=True), 1):
        lines.append(
            [("you", f" {number}  "), ("", cells.pad(name, column)), ("note", f"  {age(row.modified)}")]
        )
    return [*lines, [], [("note", how)]]


def row_line(row: Row, short_id: str, marked: list[str], columns: int, *, with_folder: bool) -> Line:
    """As the window narrows, the columns go from the least needed on."""
    from_file = [mark for mark, applies in (("fork", row.forked), ("interrupted", row.unfinished)) if applies]
    marks = " ".join(marked + from_file)
    facts = [f"{age(row.modified):>8}"]
    if columns >= 60:
        facts.append(("" if row.messages == UNCOUNTED else count(row.messages, "msg")).rjust(10))
        facts += [cells.clip(one_line(short_id), 36).ljust(13), row.agent.ljust(4)]
    if with_folder and columns >= 76:
        folder, room = one_line(paths.tilde(row.cwd)), min(columns // 6, 36)
        facts.append(cells.pad(folder if len(folder) <= room else "…" + folder[1 - room :], room))
    tail = "  " + " ".join(facts) if columns >= 30 else ""
    room = min(columns - cells.width(tail), 90)
    marks = f"  {marks}" if marks and room > len(marks) + 10 else ""
    return [("", cells.pad(row.name, room - len(marks))), ("code", marks), ("note", tail)]


def highlighted(text: str, words: Sequence[str], style: str) -> Line:
    line: Line = []
    done = 0
    for start, end in all_places(text, words):
        line += [(style, text[done:start]), ("match", text[start:end])]
        done = end
    return [*line, (style, text[done:])]


def snippet_line(hit: Hit, columns: int) -> Line:
    return highlighted(cells.clip(snippet(hit, min(columns, 160)), columns), hit.words, "note")


def preview_lines(hit: Hit, around: list[Said], columns: int, height: int) -> list[Line]:
    """The best message in its context, or else the last turns."""
    room, size = columns - gutter(columns), columns * height
    lines: list[Line] = []
    top = None
    for said in around or [Said("", "user", hit.row.first)]:
        is_best = said in hit.said[:1]
        start = min(closest_places(said.text, hit.words).values(), default=(0, 0))[0] if is_best else 0
        text = one_line(said.text[max(0, start - room) : start + size])
        body = cells.wrap(highlighted(text, hit.words, ""), room)
        top = len(lines) if is_best else top
        name = {"user": "you", "assistant": "agent"}.get(said.role, said.role)
        lines += filter(None, labelled(name, body if is_best else body[: max(2, height // 2)], columns))
    top = len(lines) if top is None else top - height // 4
    return lines[max(0, min(top, len(lines) - height)) :][:height]
