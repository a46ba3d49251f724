"""Markdown split into code blocks and lines of prose, by CommonMark's rules for lists, quotes and fences."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xcsh.view.plain_markdown import TAB

# Renderers give up on deep nesting, some on the whole rest of the page. Each level takes a column.
DEEPEST_COLUMN = 18
_CODE_INDENT = " " * TAB
_QUOTE = "> "
_QUOTE_MARK = re.compile(r" {0,3}> ?")
_ITEM_MARK = re.compile(r" {0,3}(?:[-+*]|\d{1,9}[.)])(?: {1,4}(?! )| |$)")
_RULE = re.compile(r" {0,3}(?P<mark>[-*_=])(?: *+(?P=mark))*+ *$")
_HEADING = re.compile(r" {0,3}#{1,6}(?: |$)")
_FENCE = re.compile(r"(?P<indent> {0,3})(?P<fence>`{3,}+(?!.*`)|~{3,}) *(?P<language>[\w+#.-]*)")


class Prose(NamedTuple):
    line: str
    continues: bool = False  # whether it only adds words to the paragraph of the line before


class Code(NamedTuple):
    margin: str  # the spaces and quote marks that keep a line inside the same list item or quote
    language: str
    lines: list[str]


class _Place(NamedTuple):
    """Where a line stands: the margin of each list item and quote around it, and its text's column."""

    margins: list[str]
    column: int


def split(text: str) -> Iterator[Prose | Code]:
    lines = text.split("\n")
    margins: list[str] = []
    in_paragraph = False
    index = 0
    while index < len(lines):
        line = lines[index].expandtabs(TAB)
        kept = _continued(line, margins)
        place = _opened(line, kept)
        body = line[place.column :]
        fence = _FENCE.match(body)
        is_words = bool(body.strip(" ")) and not (fence or _HEADING.match(body) or _RULE.match(body))
        if in_paragraph and is_words and place == kept:
            yield Prose(lines[index], continues=_QUOTE not in kept.margins)
            index += 1
            continue
        margins = place.margins
        if not fence and not (is_words and body.startswith(_CODE_INDENT)):
            yield Prose(lines[index])
            in_paragraph = is_words
            index += 1
            continue
        if marks := line[kept.column : place.column].rstrip("> "):
            yield Prose(f"{line[: kept.column]}{marks} &nbsp;")  # an empty item could read as an underline
        if fence:
            code, index = _fenced(lines, index, place, fence)
        else:
            code, index = _indented(lines, index, place)
        yield code
        in_paragraph = False


def _continued(line: str, margins: list[str]) -> _Place:
    """The open list items and quotes that this line stays inside."""
    column = 0
    for depth, margin in enumerate(margins):
        if margin == _QUOTE and (mark := _QUOTE_MARK.match(line, column)):
            column = mark.end()
        elif margin != _QUOTE and not line[column : column + len(margin)].strip(" "):
            column += len(margin)
        else:
            return _Place(margins[:depth], column)
    return _Place(margins, column)


def _opened(line: str, place: _Place) -> _Place:
    """The place after the list items and quotes that this line begins."""
    margins, column = place
    while column < DEEPEST_COLUMN and not _RULE.match(line, column):
        if mark := _QUOTE_MARK.match(line, column):
            margins = [*margins, _QUOTE]
        elif mark := _ITEM_MARK.match(line, column):
            margins = [*margins, " " * max(len(mark[0]), len(mark[0].rstrip()) + 1)]
        else:
            break
        column = mark.end()
    return _Place(margins, column)


def _fenced(lines: list[str], start: int, place: _Place, opening: re.Match[str]) -> tuple[Code, int]:
    """The code after an opening fence, and the index of the line that follows it."""
    code = Code("".join(place.margins), opening["language"], [])
    fence = opening["fence"]
    for index in range(start + 1, len(lines)):
        line = lines[index].expandtabs(TAB)
        inside = _continued(line, place.margins)
        if inside.margins != place.margins:
            return code, index
        body = line[inside.column :]
        indent = len(body) - len(body.lstrip(" "))
        if indent < TAB and body.startswith(fence, indent) and not body.strip(" ").strip(fence[0]):
            return code, index + 1
        code.lines.append(_from_column(lines[index], inside.column + min(indent, len(opening["indent"]))))
    return code, len(lines)


def _indented(lines: list[str], start: int, place: _Place) -> tuple[Code, int]:
    """The indented code that begins here, and the index of the line that follows it."""
    found = [_from_column(lines[start], place.column + TAB)]
    for index in range(start + 1, len(lines)):
        line = lines[index].expandtabs(TAB)
        inside = _continued(line, place.margins)
        if inside.margins != place.margins or line[inside.column : inside.column + TAB].strip(" "):
            break
        found.append(_from_column(lines[index], inside.column + TAB))
    while not found[-1].strip(" \t"):
        found.pop()
    return Code("".join(place.margins), "", found), start + len(found)


def _from_column(line: str, wanted: int) -> str:
    """The rest of a line, with its tabs kept: they may matter to the code."""
    column = 0
    for index, character in enumerate(line):
        if column >= wanted:
            return " " * (column - wanted) + line[index:]
        column += TAB - column % TAB if character == "\t" else 1
    return ""
