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
_MISFILED_AMONG = 300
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


def by_id(stores: Stores, project: Project, start: str, name_within: int = 0) -> Iterator[Row]:
    """The project's sessions whose id begins with `start`, newest first.

    It is quick because it opens few files, and so misses one that is in another project's folder, or
    that is named after another id.
    """
    return _starting(heads(stores, _files_for(stores, start, project.cwd), project, name_within), start)


def completions(stores: Stores, project: Project, start: str, *, named: bool = True) -> list[tuple[str, str]]:
    """Ids with their names: this project's, else those of all."""
    name_within = _NAME_WITHIN if named else 0
    if offers := _offers(by_id(stores, project, start, name_within)):
        return offers
    paths = _files_for(stores, start)
    misfiled = _offers(_starting(heads(stores, paths[:_MISFILED_AMONG], project, name_within), start))
    return misfiled or _offers(_starting(heads(stores, paths, None, name_within), start))


def _files_for(stores: Stores, start: str, usual_for: str = "") -> list[str]:
    start = start.lower()
    return newest_first(stores.files(usual_for, wanted=lambda name: _may_start(name, start)))


def _starting(rows: Iterator[Row], start: str) -> Iterator[Row]:
    return (row for row in rows if row.id.lower().startswith(start.lower()))


def _offers(rows: Iterator[Row]) -> list[tuple[str, str]]:
    safe_in_a_shell = islice((row for row in rows if not row.id.strip(_ID_CHARACTERS)), _OFFERS)
    return [(row.id, f"{first_line(row.name, 40)} ({age(row.modified)})") for row in safe_in_a_shell]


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
