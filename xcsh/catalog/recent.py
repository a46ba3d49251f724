"""The newest sessions, from the start of their files alone. It needs no cache."""

from __future__ import annotations

import os
import re
from itertools import islice

from xcsh.catalog import scan
from xcsh.text import age, first_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from xcsh.catalog.row import Row
    from xcsh.catalog.stores import Project, Stores

WHOLE_FILE = 1 << 62
_OFFERS = 30
_NAME_WITHIN = 1 << 18
_ID_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
_PLAIN_CWD = rb'(?:\{"type":"title",.*\n)?\{"type":"session",[^{\n]*?"cwd":"([^"\\]*)"'


def recent(stores: Stores, project: Project | None, name_within: int = WHOLE_FILE) -> Iterator[Row]:
    """Sessions that have a message, newest mtime first."""
    return heads(stores, newest_first(stores.files()), project, name_within)


def newest_first(found: dict[str, os.stat_result]) -> list[str]:
    return sorted(found, key=lambda path: found[path].st_mtime, reverse=True)


def heads(stores: Stores, paths: Iterable[str], project: Project | None, name_within: int) -> Iterator[Row]:
    for path in paths:
        if project and _plainly_elsewhere(path, project):
            continue
        row = scan.head(path, stores.owner(path), name_within)
        if row.id and row.count and (not project or row.cwd in project):
            yield row


def completions(stores: Stores, project: Project, start: str, *, named: bool = True) -> list[tuple[str, str]]:
    """Ids that begin with `start`, newest first, with their names: this project's, else those of all.

    A key press cannot wait for every header, so a file in the usual form is judged by its folder and name.
    """
    start = start.lower()
    for scope in (project, None):
        found = stores.files(
            usual_for=scope.cwd if scope else "", wanted=lambda name: _may_start(name, start)
        )
        rows = heads(stores, newest_first(found), scope, _NAME_WITHIN if named else 0)
        rows = (row for row in rows if row.id.lower().startswith(start) and not row.id.strip(_ID_CHARACTERS))
        if offers := [
            (row.id, f"{first_line(row.name, 40)} ({age(row.modified)})") for row in islice(rows, _OFFERS)
        ]:
            return offers
    return []


def _may_start(file_name: str, start: str) -> bool:
    return file_name[23:25] != "Z_" or file_name[25:].lower().startswith(start)


def _plainly_elsewhere(path: str, project: Project) -> bool:
    """Rules out most of a store without parsing. A header of any other shape is parsed."""
    try:
        fd = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            match = re.match(_PLAIN_CWD, os.read(fd, 1024))
        finally:
            os.close(fd)
    except OSError:
        return True
    return match is not None and match[1].decode(errors="replace") not in project
