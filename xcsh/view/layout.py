"""Blocks as lines of a given width, with the speaker in a gutter."""

from collections.abc import Sequence

from xcsh.fields import Record
from xcsh.text import clean, one_line
from xcsh.view import cells, diffs, markdown
from xcsh.view.blocks import Block, Spoken, Unit
from xcsh.view.cells import Line
from xcsh.view.gutter import gutter, labelled, text_lines, wrapped

_LONGEST_SUMMARY = 160


def block_lines(block: Block, columns: int, words: Sequence[str] = (), *, marked: bool = False) -> list[Line]:
    """`words` are highlighted. The `marked` block, which keys act on, has a bar beside it."""
    if block.kind == "rule":
        return [
            [],
            [("note", cells.clip(f"╌╌ {one_line(block.text)} ", columns).ljust(min(columns, 200), "╌"))],
        ]
    if block.kind == "line":
        return cells.wrap(list(block.summary), columns) if len(block.summary) == 1 else [list(block.summary)]
    if block.kind.startswith("notice"):
        return [[], *text_lines(block.text, block.kind.removeprefix("notice").strip(), columns)]
    body = _body(block, columns - gutter(columns))
    if words:
        from xcsh.view.highlight import highlighted_line  # it brings a part of the search, at 1 ms

        body = [highlighted_line(line, words) for line in body]
    return labelled(block.speaker, body, columns, marked=marked)


def message_lines(message: Record, columns: int, *, folder: str = "", expanded: bool = False) -> list[Line]:
    """One message by itself, with each call on a line of its own."""
    blocks = Unit(0, [Spoken(message)], folder=folder).blocks(lambda fold: expanded or fold.is_group)
    return [line for block in blocks if not block.key.is_group for line in block_lines(block, columns)]


def _body(block: Block, room: int) -> list[Line]:
    if block.kind == "summary":
        return [cells.clip_line(list(block.summary), min(room, _LONGEST_SUMMARY))]
    text = clean(block.text).expandtabs(4)
    if block.kind == "prose":
        above: list[Line] = [[]] if text.startswith("\n") else []
        below: list[Line] = [[]] if text.endswith("\n") else []
        return above + (markdown.lines(text, room) or [[]]) + below
    if block.kind == "diff":
        return wrapped(map(diffs.diff_line, text.split("\n")), room)
    if block.kind == "fenced":
        styled = ([("note" if markdown.fence_after(line, "") else "code", line)] for line in text.split("\n"))
        return wrapped(styled, room)
    return wrapped(([(block.kind, line)] for line in text.split("\n")), room)
