"""Sessions as rows: the welcome list, and the rows, snippets and preview of the full list."""

from __future__ import annotations

from xcsh import paths
from xcsh.catalog.row import UNCOUNTED, turns
from xcsh.text import age, count, first_line, one_line
from xcsh.view import cells

TYPE_CHECKING = False
if TYPE_CHECKING:
    from xcsh.catalog.listing import Catalog
    from xcsh.catalog.row import Row
    from xcsh.catalog.search import Hit
    from xcsh.view.cells import Line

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


def row_line(row: Row, catalog: Catalog, columns: int, *, with_folder: bool, marks: str = "") -> Line:
    """As the window narrows, the columns go from the least needed on."""
    marked = (("pinned", row.id in catalog.pinned), ("fork", row.forked), ("interrupted", row.interrupted))
    marks = " ".join(filter(None, [marks, *(mark for mark, applies in marked if applies)]))
    facts = [f"{age(row.modified):>8}"]
    if columns >= 60:
        facts.append(("" if row.count == UNCOUNTED else count(row.count, "msg")).rjust(10))
        facts += [cells.clip(one_line(catalog.short_id(row.id)), 36).ljust(13), row.agent.ljust(4)]
    if with_folder and columns >= 76:
        folder, room = one_line(paths.tilde(row.cwd)), min(columns // 6, 36)
        facts.append(cells.pad(folder if len(folder) <= room else "…" + folder[1 - room :], room))
    tail = "  " + " ".join(facts) if columns >= 30 else ""
    room = min(columns - cells.width(tail), 90)
    marks = f"  {marks}" if marks and room > len(marks) + 10 else ""
    return [("", cells.pad(row.name, room - len(marks))), ("code", marks), ("note", tail)]


def highlighted(text: str, words: list[str], style: str) -> Line:
    from xcsh.catalog.matching import span

    line: Line = []
    while found := [where for word in words if (where := span(text, word))]:
        start, end = min(found)
        line += [(style, text[:start]), ("match", text[start:end])]
        text = text[end:]
    return [*line, (style, text)]


def snippet_line(hit: Hit, columns: int) -> Line:
    from xcsh.catalog.snippets import snippet

    return highlighted(cells.clip(snippet(hit, min(columns, 160)), columns), hit.words, "note")


def preview_lines(hit: Hit, columns: int, height: int) -> list[Line]:
    """The match in its context, or else the last turns."""
    from xcsh.view.transcript import gutter, labelled

    row, room, size = hit.row, columns - gutter(columns), columns * height * 2
    at = next((at for word in hit.words if not hit.said and (at := hit.place_of(word)) is not None), None)
    if hit.said:
        said = [("tool", text) for text in dict.fromkeys(hit.said.values())]
    else:
        start = max(0, row.text_size - size if at is None else at - size // 2)
        said = turns(row.text(start, size + size // 2)) or [("user", row.first)]
    lines: list[Line] = []
    for role, text in said:
        body = cells.wrap(highlighted(one_line(text), hit.words, ""), room)
        if not hit.words or (at is None and not hit.said):
            body = body[: max(2, height // 2)] if role else body
        name = {"user": "you", "assistant": "agent"}.get(role, role)
        lines += filter(None, labelled(name, body, columns))
    first_match = next(
        (i for i, line in enumerate(lines) if any(style == "match" for style, _ in line)), None
    )
    top = len(lines) if first_match is None else first_match - height // 3
    return lines[max(0, min(top, len(lines) - height)) :][:height]
