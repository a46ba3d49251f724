"""Markdown tables, with their columns lined up."""

import re
from itertools import zip_longest

from xcsh.view import cells
from xcsh.view.cells import Line

_BAR = " │ "
_NARROWEST = 8  # a column is not squeezed below this


def split_row(text: str) -> list[str]:
    inner = text.strip().removeprefix("|")
    if not inner.endswith("\\|"):
        inner = inner.removesuffix("|")
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", inner)]


def begins(heading: str, rule: str) -> bool:
    """Whether these two lines open a table."""
    if "|" not in heading or "|" not in rule:
        return False
    marks = split_row(rule)
    return len(marks) == len(split_row(heading)) and all(re.fullmatch(":?-+:?", mark) for mark in marks)


def lines(rows: list[list[Line]], rule: str, columns: int) -> list[Line]:
    """The first row is the heading. Cells wrap; if that is not enough, each gets a line of its own."""
    heading, *body = rows
    heading = [[(style or "bold", text) for style, text in cell] for cell in heading]
    sizes = _sizes(rows, columns)
    if not sizes:
        return _stacked(heading, body, columns)
    marks = split_row(rule)
    drawn = [*_row(heading, sizes, marks), [("note", "─┼─".join("─" * size for size in sizes))]]
    return drawn + [line for row in body for line in _row(row, sizes, marks)]


def _sizes(rows: list[list[Line]], columns: int) -> list[int]:
    """The width of each column, the widest giving way first. Empty if they cannot stand side by side."""
    wanted = [1] * max(map(len, rows))
    for row in rows:
        for index, cell in enumerate(row):
            wanted[index] = max(wanted[index], cells.line_width(cell))
    room = columns - len(_BAR) * (len(wanted) - 1)
    if sum(min(size, _NARROWEST) for size in wanted) > room:
        return []
    for done, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        wanted[index] = min(wanted[index], room // (len(wanted) - done))
        room -= wanted[index]
    return wanted


def _row(row: list[Line], sizes: list[int], marks: list[str]) -> list[Line]:
    wrapped = [cells.wrap(row[at] if at < len(row) else [], size) for at, size in enumerate(sizes)]
    drawn = []
    for pieces in zip_longest(*wrapped):
        line: Line = []
        for at, piece in enumerate(pieces):
            mark = marks[at] if at < len(marks) else ""
            line += [("note", _BAR), *_aligned(piece or [], sizes[at], mark)]
        drawn.append(line[1:])
    return drawn


def _aligned(piece: Line, size: int, mark: str) -> Line:
    gap, before = size - cells.line_width(piece), 0
    if mark.endswith(":"):
        before = gap // 2 if mark.startswith(":") else gap
    return [("", " " * before), *piece, ("", " " * (gap - before))]


def _stacked(heading: list[Line], body: list[list[Line]], columns: int) -> list[Line]:
    drawn = [line for name in heading if not body for line in cells.wrap(name, columns)]
    names = [cells.clip_line(name, columns // 2) for name in heading]
    for row in body:
        if drawn:
            drawn.append([])
        for at, cell in enumerate(row):
            name = names[at] if at < len(names) else []
            drawn += cells.wrap([*name, ("note", ": "), *cell], columns)
    return drawn
