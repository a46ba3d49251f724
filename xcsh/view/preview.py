"""A glimpse of a session beside the list."""

import time
from collections.abc import Sequence
from itertools import pairwise

from xcsh import paths
from xcsh.catalog.hits import Hit
from xcsh.catalog.snippets import closest_places
from xcsh.sources.summary import Row, Said
from xcsh.text import one_line
from xcsh.view import cells, markdown
from xcsh.view.cells import Line
from xcsh.view.gutter import gutter, labelled, text_lines
from xcsh.view.highlight import highlighted_line

_LINES_BEFORE_A_HIT = 3
_CUT_ABOVE, _CUT_BELOW = "…", " …"


def preview_lines(hit: Hit, around: list[Said], columns: int, height: int) -> list[Line]:
    """A line of facts; then the best message in its context, or else the last turns."""
    if height < 1:
        return []
    room = height - 1
    turns = around or [Said("", "user", hit.row.first)]
    best = next((index for index, said in enumerate(turns) if said in hit.said[:1]), len(turns) - 1)

    def leading_up(rows: int) -> list[Line]:
        lines: list[Line] = []
        for said in reversed(turns[:best]):
            lines[:0] = _message(said, hit.words, columns, min(rows - len(lines), max(2, room // 2)))
        return lines

    rest = room - len(leading_up(room // 3))
    lines = _message(turns[best], hit.words, columns, rest, at_hit=True)
    for said in turns[best + 1 :]:
        lines += _message(said, hit.words, columns, rest - len(lines))
    return [_facts(hit.row, columns), *leading_up(room - len(lines)), *lines]


def _message(
    said: Said, words: Sequence[str], columns: int, rows: int, *, at_hit: bool = False
) -> list[Line]:
    """At most `rows` rows of a message, from its start or from just before the hit. A cut is marked."""
    if not gutter(columns):
        rows -= 1  # the speaker's
    if rows < 1:
        return []
    room = max(columns - gutter(columns) - len(_CUT_ABOVE + _CUT_BELOW), 1)
    start = 0
    if at_hit and (places := closest_places(said.text, words)):
        start = _shortly_before(said.text, min(places.values()).start, room)
    most = 2 * (rows + _LINES_BEFORE_A_HIT)  # enough to fill the rows, if every other line is blank
    source = "\n".join(said.text[start : start + room * most].split("\n", most)[:most])
    body = [highlighted_line(line, words) for line in _laid_out(said, start, source, room)]
    ends_early = start + len(source) < len(said.text)
    shown = _cut(body, rows, at_hit=at_hit, starts_late=start > 0, ends_early=ends_early)
    name = {"user": "you", "assistant": "agent"}.get(said.role, one_line(said.role))
    return list(filter(None, labelled(name, shown, columns)))


def _laid_out(said: Said, start: int, source: str, room: int) -> list[Line]:
    if said.role != "assistant":
        return text_lines(source, "", room)
    fence = _fence_at(said.text, start)
    return markdown.lines(f"{fence}\n{source}", room)[1:] if fence else markdown.lines(source, room)


def _cut(body: list[Line], rows: int, *, at_hit: bool, starts_late: bool, ends_early: bool) -> list[Line]:
    """Where rows are short, those that say nothing go first."""
    if len(body) <= rows and not (starts_late or ends_early):
        return body
    headings = [above for above, line in pairwise(body) if _is_table_rule(line)]
    body = [line for line in body if _says_something(line)] or [[]]
    top = max(0, min(_first_match(body) - rows // 3, len(body) - rows)) if at_hit else 0
    shown = body[top : top + rows]
    if len(shown) > 1 and shown[-1] in headings and not _has_match(shown[-1]):
        shown.pop()  # none of its rows would follow
    if starts_late or top:
        shown[0] = [("note", _CUT_ABOVE), *shown[0]]
    if ends_early or top + len(shown) < len(body):
        *spans, (style, text) = shown[-1] or [("", "")]
        shown[-1] = [*spans, (style, text.rstrip()), ("note", _CUT_BELOW)]
    return shown


def _has_match(line: Line) -> bool:
    return any(style == "match" for style, _ in line)


def _first_match(body: list[Line]) -> int:
    return next((at for at, line in enumerate(body) if _has_match(line)), 0)


def _is_table_rule(line: Line) -> bool:
    text = cells.render(line, styled=False)
    return bool(text) and not text.strip("─┼")


def _says_something(line: Line) -> bool:
    text = cells.render(line, styled=False)
    is_decoration = not text or _is_table_rule(line) or markdown.fence_after(text, "")
    return _has_match(line) or not is_decoration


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
