"""Long text cut into pieces that are quick to lay out, with Markdown's code apart from its prose."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from xcsh.view import markdown

_PIECE_LINES, _PIECE_SIZE = 30, 2400
_LARGEST_TABLE = 20_000  # characters


class PartOfALine(str):
    """A piece whose last line goes on in the next piece."""


def pieces_of(text: str, *, keep_tables: bool = False) -> Iterator[str]:
    """Cut between lines where there are any, or else between words."""
    text = text.strip("\n").rstrip()
    start = 0
    while start < len(text):
        lines = text[start : start + _PIECE_SIZE].split("\n", _PIECE_LINES)
        is_the_rest = start + _PIECE_SIZE >= len(text) and len(lines) <= _PIECE_LINES
        if is_the_rest or len(lines) > 1:
            piece = "\n".join(lines if is_the_rest else lines[:-1])
            if keep_tables and "|" in piece.rpartition("\n")[2]:
                piece += _rest_of_table(text, start + len(piece))
            start += len(piece) + 1
        else:  # one long line
            piece = PartOfALine(lines[0][: lines[0].rfind(" ") + 1] or lines[0])
            start += len(piece)
        yield piece


def _rest_of_table(text: str, start: int) -> str:
    """Its columns can be lined up only if it is laid out whole."""
    following = text[start + 1 : start + _LARGEST_TABLE].split("\n")
    if start + _LARGEST_TABLE < len(text):
        following.pop()  # only a part of a line
    return "".join(f"\n{row}" for row in takewhile(lambda line: "|" in line, following))


class MarkdownPiece(NamedTuple):
    text: str
    code: str | None = None  # all of the code block that it is a piece of, without the fences


def markdown_pieces(text: str) -> Iterator[MarkdownPiece]:
    text = text.strip("\n").rstrip()
    if "```" not in text and "~~~" not in text:
        yield from map(MarkdownPiece, pieces_of(text, keep_tables=True))
        return
    run: list[str] = []
    fence = ""
    for line in text.split("\n"):
        before, fence = fence, markdown.fence_after(line, fence)
        if fence and not before:
            yield from _prose(run)
            run = []
        run.append(line)
        if before and not fence:
            yield from _fenced(run, run[1:-1])
            run = []
    yield from _fenced(run, run[1:]) if fence else _prose(run)


def _prose(lines: list[str]) -> Iterator[MarkdownPiece]:
    """The blank lines beside a code block are kept."""
    pieces = list(pieces_of("\n".join(lines), keep_tables=True))
    if pieces and not lines[0].strip():
        pieces[0] = type(pieces[0])("\n" + pieces[0])
    if lines and not lines[-1].strip():
        pieces[-1:] = [f"{pieces[-1]}\n" if pieces else ""]
    return map(MarkdownPiece, pieces)


def _fenced(lines: list[str], body: list[str]) -> Iterator[MarkdownPiece]:
    """A block in a list is indented with it, which is no part of the code."""
    indent = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
    code = "".join(line.removeprefix(indent) + "\n" for line in body)
    return (MarkdownPiece(piece, code) for piece in pieces_of("\n".join(lines)))
