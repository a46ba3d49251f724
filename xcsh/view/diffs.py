"""Edits as lines: a label for a call, a coloured diff, and a list of files."""

from collections.abc import Iterator

from xcsh.session.edits import FileEdit
from xcsh.session.hunks import is_unplaced
from xcsh.text import clean, count, one_line
from xcsh.view import cells
from xcsh.view.cells import Line

NO_EDITS = "No edit or write succeeded on this branch."
_STYLES = {"+": "added", "-": "removed", "@": "hunk", "\\": "note"}
_MOST_NAMES = 3


def label(edits: list[FileEdit]) -> Line:
    """Such as `edit worker.py +3 −1`."""
    names = ", ".join(one_line(edit.path).rpartition("/")[2] for edit in edits[:_MOST_NAMES])
    if len(edits) > _MOST_NAMES:
        names += f" and {len(edits) - _MOST_NAMES} more"
    return [("note", "edit "), ("", names), *counts(edits)]


def counts(edits: list[FileEdit]) -> Line:
    added, removed = sum(edit.added for edit in edits), sum(edit.removed for edit in edits)
    return [("", " "), ("added", f"+{added}"), ("", " "), ("removed", f"−{removed}")]


def for_reading(edit: FileEdit) -> list[str]:
    """Its diff without the line numbers that were made up for the sake of programs."""
    diff = ["@@" if is_unplaced(line) else line for line in edit.diff]
    return diff[1:] if diff[:1] == ["@@"] else diff


def diff_line(text: str) -> Line:
    """One line of a diff, not wrapped."""
    return [(_STYLES.get(text[:1], ""), _clean_line(text).expandtabs(4))]


def _clean_line(text: str) -> str:
    return clean(text).replace("\n", " ")


def _file_header(edit: FileEdit) -> list[str]:
    return [f"{mark} {_clean_line(edit.path)}" for mark in ("---", "+++")]


def patch_lines(edits: list[FileEdit]) -> Iterator[Line]:
    for edit in edits:
        yield from ([("bold", text)] for text in _file_header(edit))
        yield from map(diff_line, edit.diff)


def patch_text(edits: list[FileEdit]) -> Iterator[str]:
    """The same for a program, which needs the tabs and the spaces at the ends of lines."""
    for edit in edits:
        yield from (f"{_clean_line(text)}\n" for text in [*_file_header(edit), *edit.diff])


def stat_lines(edits: list[FileEdit]) -> list[Line]:
    names = [one_line(edit.path) for edit in edits]
    column = min(max(map(cells.width, names), default=0), 60)
    lines: list[Line] = [
        [("", name + " " * (column - cells.width(name) + 1)), *counts([edit])]
        for name, edit in zip(names, edits, strict=True)
    ]
    return [*lines, [("bold", count(len(edits), "file")), *counts(edits)]]
