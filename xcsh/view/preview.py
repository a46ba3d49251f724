"""A glimpse of a session beside the list, and the words of a query marked in styled text."""

import time
from collections.abc import Sequence

from xcsh import paths
from xcsh.catalog.hits import Hit
from xcsh.catalog.snippets import closest_places
from xcsh.sources.summary import Row, Said
from xcsh.text import one_line
from xcsh.view import cells, layout, markdown
from xcsh.view.cells import Line
from xcsh.view.highlight import highlighted_line

_LINES_BEFORE_A_HIT = 3


def preview_lines(hit: Hit, around: list[Said], columns: int, height: int) -> list[Line]:
    """A line of facts; then the best message in its context, or else the last turns."""
    if height < 1:
        return []
    room = height - 1
    turns = around or [Said("", "user", hit.row.first)]
    best = next((index for index, said in enumerate(turns) if said in hit.said[:1]), len(turns))
    lines: list[Line] = []
    for index in range(best, len(turns)):
        if len(lines) < 2 * room:
            lines += _message(turns[index], hit.words, columns, room, at_hit=index == best)
    top = next((at for at, line in enumerate(lines) if any(style == "match" for style, _ in line)), 0)
    for said in reversed(turns[:best]):
        if top < room:
            before = _message(said, hit.words, columns, max(2, room // 2), at_hit=False)
            lines, top = before + lines, top + len(before)
    if best < len(turns):
        top -= room // 3
    return [_facts(hit.row, columns), *lines[max(0, min(top, len(lines) - room)) :][:room]]


def _message(said: Said, words: Sequence[str], columns: int, rows: int, *, at_hit: bool) -> list[Line]:
    """About `rows` rows of a message, from its start or from just before the hit."""
    room = columns - layout.gutter(columns)
    text, start = said.text, 0
    if at_hit and (places := closest_places(text, words)):
        start = _shortly_before(text, min(places.values()).start, room)
    most = rows + 2 * _LINES_BEFORE_A_HIT if at_hit else rows
    shown = "\n".join(text[start : start + room * (most + 1)].split("\n", most + 1)[: most + 1])
    if said.role == "assistant":
        fence = _fence_at(text, start)
        body = markdown.lines(f"{fence}\n{shown}", room)[1:] if fence else markdown.lines(shown, room)
    else:
        body = layout.text_lines(shown, "", room)
    body = [highlighted_line(line, words) for line in body[:most]]
    name = {"user": "you", "assistant": "agent"}.get(said.role, one_line(said.role))
    return list(filter(None, layout.labelled(name, body, columns)))


def _shortly_before(text: str, place: int, room: int) -> int:
    """The start of a line a little above; or, within a long line, that of a word."""
    floor = max(0, place - _LINES_BEFORE_A_HIT * room // 2)
    lines = text[floor:place].split("\n")
    if floor and len(lines) == 1:
        return text.find(" ", floor, place) + 1 or floor
    whole = lines[1:] if floor else lines
    return place - len("\n".join(whole[-1 - _LINES_BEFORE_A_HIT :]))


def _fence_at(text: str, place: int) -> str:
    fence = ""
    for line in text[:place].split("\n"):
        if "```" in line or "~~~" in line:
            fence = markdown.fence_after(line, fence)
    return fence


def _facts(row: Row, columns: int) -> Line:
    """The folder gives way first."""
    try:
        date = time.strftime("%Y-%m-%d %H:%M", time.localtime(row.modified))
    except (OverflowError, ValueError, OSError):
        date = ""
    rest = [one_line(fact) for fact in (row.branch, row.model, _size(row.size)) if fact]
    room = max(columns - cells.width(" · ".join([date, "", *rest])), 12)
    folder = cells.clip_start(one_line(paths.tilde(row.cwd)), room)
    return [("note", cells.clip(" · ".join(filter(None, (date, folder, *rest))), columns))]


def _size(size: int) -> str:
    if size >= 999_500:
        return f"{size / 1e6:.1f} MB"
    return f"{max(size / 1000, 1):.0f} kB" if size else ""
