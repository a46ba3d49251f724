"""What the user is asked to allow. Nothing that would take effect is left out or hidden."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from xcsh.errors import XcshError, describe
from xcsh.session import comparing
from xcsh.session.edits import FileEdit
from xcsh.text import count
from xcsh.view import cells, diffs
from xcsh.view.cells import Line

if TYPE_CHECKING:  # it brings subprocess
    from xcsh.agent.tools import ToolRun

# Python calls these printable, but they draw nothing: joiners, fillers and variation selectors.
_INVISIBLE = "[\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
_LONG_GAP = r"( {41,})"


def approval_lines(run: ToolRun, columns: int) -> list[Line]:
    """The tool and its real path, then the diff or the whole command."""
    if run.command:
        lines = run.command.line.split("\n")
        heading = cells.wrap([("bold", run.name), ("note", f" ({count(len(lines), 'line')})")], columns)
        return heading + list(_command_lines(lines, columns))
    named: Line = [("bold", f"{_spelled(run.name)} "), ("code", _spelled(run.path))]
    try:
        change = run.change()
    except (XcshError, OSError, ValueError) as error:
        return cells.wrap(named, columns) + cells.wrap([("error", _spelled(describe(error)))], columns)
    if change is None:
        return cells.wrap(named, columns)
    old, new = (data.decode(errors="surrogateescape") for data in (change.old or b"", change.new))
    edit = FileEdit.of(run.path, comparing.between(old, new))
    effect = "creates" if change.old is None else "replaces" if run.name == "write" else "changes"
    rows = cells.wrap([*named, ("bold", f" ({effect} the file)"), *diffs.counts([edit])], columns)
    for text in edit.diff:
        [(style, mark)] = diffs.diff_line(text[0])
        rows += _beside((style, mark), _visible(text[1:], style), columns)
    return rows


def _command_lines(lines: list[str], columns: int) -> Iterator[Line]:
    for is_blank, group in groupby(lines, key=lambda line: not line.strip(" \t")):
        alike = list(group)
        if is_blank and len(alike) > 1:
            yield from cells.wrap([("error", f"[{len(alike)} blank lines]")], columns)
        else:
            for line in alike:
                yield from _beside(("note", "│ "), _visible(line, "code"), columns)


def _beside(mark: cells.Span, line: Line, columns: int) -> list[Line]:
    """A wrapped row is marked as one, so that it cannot pass for a line of its own."""
    size = len(mark[1])
    first, *rest = cells.wrap(line, columns - size)
    return [[mark, *first], *([("note", "…".ljust(size)), *row] for row in rest)]


def _visible(text: str, style: str) -> Line:
    """A long gap could push what follows it out of sight, so it is counted instead."""
    pieces = re.split(_LONG_GAP, _spelled(text.expandtabs(4)))
    return [
        ("error", f"[{len(piece)} spaces]") if index % 2 else (style, piece)
        for index, piece in enumerate(pieces)
    ]


def _spelled(text: str) -> str:
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return text if text.isascii() else re.sub(_INVISIBLE, lambda found: ascii(found[0])[1:-1], text)
