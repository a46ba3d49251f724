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

_OFFERS = 30
_NAME_WITHIN = 1 << 17
_ID_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
_PLAIN_CWD = rb'(?:\{"type":"title",.*\n)?\{"type":"session",[^{\n]*?"cwd":"([^"\\]*)"'


def recent(stores: Stores, project: Project | None, name_within: int = scan.WHOLE_FILE) -> Iterator[Row]:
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


def by_id(stores: Stores, project: Project | None, start: str, name_within: int = 0) -> Iterator[Row]:
    """Sessions whose id begins with `start`, newest first.

    It is quick because it opens few files, and so misses one that is in another project's folder, or
    that is named after another id.
    """
    start = start.lower()
    found = stores.files(
        usual_for=project.cwd if project else "", wanted=lambda name: _may_start(name, start)
    )
    rows = heads(stores, newest_first(found), project, name_within)
    return (row for row in rows if row.id.lower().startswith(start))


def completions(stores: Stores, project: Project, start: str, *, named: bool = True) -> list[tuple[str, str]]:
    """Ids that are safe in a shell, with their names: this project's, else those of all."""
    for scope in (project, None):
        rows = by_id(stores, scope, start, _NAME_WITHIN if named else 0)
        safe = islice((row for row in rows if not row.id.strip(_ID_CHARACTERS)), _OFFERS)
        if offers := [(row.id, f"{first_line(row.name, 40)} ({age(row.modified)})") for row in safe]:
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
