"""Text as wrapped lines, and the margin beside them that names the speaker."""

from collections.abc import Iterable

from xcsh.view import cells, markdown
from xcsh.view.cells import Line

GUTTER = 7


def gutter(columns: int) -> int:
    return GUTTER if columns >= 40 else 0


def text_lines(text: str, style: str, columns: int) -> list[Line]:
    return wrapped(([(style, line)] for line in markdown.shown(text).split("\n")), columns)


def labelled(name: str, body: list[Line], columns: int, *, marked: bool = False) -> list[Line]:
    """With a name: a blank line, then the body with that in its gutter; in a narrow window, above it."""
    if not body:
        return []
    if not gutter(columns):
        return [[], [(name, name)], *body] if name else body
    bar = ("you", "▌") if marked else ("", " ")
    lines = [[("", " " * (GUTTER - 1)), bar, *line] for line in body]
    if name:
        lines[0][0] = (name, name.ljust(GUTTER - 1))
    return [[], *lines] if name else lines


def wrapped(lines: Iterable[Line], columns: int) -> list[Line]:
    return [row for line in lines for row in cells.wrap(line, columns)]


def help_lines(groups: dict[str, list[str]]) -> list[Line]:
    """Each group's lines under its title."""
    lines: list[Line] = []
    for title, texts in groups.items():
        lines += [[], [("bold", title)], *([("", f"  {text}")] for text in texts)]
    return lines[1:]
