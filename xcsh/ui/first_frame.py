"""What the picker looks like at first. urwid takes longer to load than all else together,
so this is painted before it, and it then draws the same.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from xcsh.keys import Keymap
from xcsh.ui import bars
from xcsh.ui.tty import Frame
from xcsh.view import cells
from xcsh.view.cells import Line

if TYPE_CHECKING:  # it brings the cache and the search
    from xcsh.runtime.row_actions import RowActions

PROMPT: Line = [("you", "> ")]


def of_picker(actions: RowActions, keymap: Keymap, columns: int, rows: int) -> Frame:
    layout = bars.PickerLayout.of(columns, rows)
    listed = [
        line
        for index, hit in enumerate(actions.finder.page(0, layout.list_rows))
        for line in bars.picker_row(
            actions, hit, layout.list_columns, selected=index == 0, with_snippet=False
        )
    ]
    body = bars.filled(listed, layout.list_rows)
    preview = bars.filled(bars.preview(actions, layout), layout.preview_rows)
    if layout.side_by_side:
        body = [_beside(left, right, layout.list_columns) for left, right in zip(body, preview, strict=True)]
    elif preview:
        body += [bars.rule("", columns), *preview]
    heading, footer = (
        bars.picker_heading(actions, keymap, columns),
        bars.picker_footer(actions, keymap, columns),
    )
    return Frame([heading, PROMPT, *body, footer], (2, 1))


def _beside(left: Line, right: Line, columns: int) -> Line:
    left = cells.clip_line(left, columns)
    gap = columns - cells.line_width(left)
    return [*left, ("", " " * gap), ("note", " │ "), *right]
