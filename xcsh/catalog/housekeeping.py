"""Deleting to the trash, restoring, and following a renamed project. Each can be run again after a crash."""

from __future__ import annotations

import os
import time

from xcsh import files, paths
from xcsh.catalog import scan
from xcsh.errors import XcshError
from xcsh.session import dialects, locks, moving, records, rewrite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from xcsh.catalog.listing import Catalog
    from xcsh.catalog.row import Row
    from xcsh.catalog.stores import Project

_TRASHED = "session.jsonl"


def delete(catalog: Catalog, path: str) -> str:
    """Returns the session's path in the trash."""
    lock = locks.acquire(path)
    trashed = os.path.join(paths.user_dir("data", "trash"), str(time.time_ns()), _TRASHED)
    try:
        locks.refuse_if_open(path)
        files.publish(_origin_file(trashed), [os.fsencode(path)])
        moving.move(path, trashed)
    except OSError:
        import shutil

        if os.path.exists(path):  # so the trash holds only copies
            shutil.rmtree(os.path.dirname(trashed), ignore_errors=True)
        raise
    finally:
        os.close(lock)
    catalog.forget(path)
    return trashed


def _origin_file(trashed: str) -> str:
    return os.path.join(os.path.dirname(trashed), "origin")


def origin(trashed: str) -> str:
    return paths.upgraded(os.fsdecode(files.read_bytes(_origin_file(trashed))))


def trash() -> list[Row]:
    """The last deleted first."""
    folder = paths.user_dir("data", "trash")
    names = sorted(files.names_in(folder), reverse=True)
    rows = (scan.head(os.path.join(folder, name, _TRASHED), "", scan.WHOLE_FILE) for name in names)
    return [row for row in rows if row.id]


def restore(trashed: str) -> str:
    """Returns where the session now is: its old path, or a free one beside it."""
    path = origin(trashed)
    if os.path.isfile(path) and "parentId" in (records.parse(_first_line(path)) or {}):
        # pi was still running, and went on appending to the name that had lost its file.
        with open(trashed, "ab") as file:
            file.write(b"\n" + files.read_bytes(path))
            file.flush()
            os.fsync(file.fileno())
        os.unlink(path)
    path = moving.move(trashed, path)
    files.discard(_origin_file(trashed))
    try:
        os.rmdir(os.path.dirname(trashed))
    except OSError:
        pass  # something that is not ours to delete is in it
    return path


def _first_line(path: str) -> bytes:
    with open(path, "rb", opener=files.open_regular) as file:
        return file.readline(records.LINE_LIMIT)


def move(catalog: Catalog, old: str, new: str) -> int:
    """Relink the sessions of `old`, and of the folders in it, to `new`. Returns how many."""
    old, new = paths.absolute(old), paths.absolute(new)
    if not os.path.isdir(new):
        raise XcshError(f"{new} is not a folder; rename the project first, then run xcsh move.")
    cwds = {row.cwd: paths.resolved(row.cwd) for row in catalog.refresh(()).rows.values() if row.id}
    moves = {cwd: new + real[len(old) :] for cwd, real in cwds.items() if paths.within(real, old)}
    if paths.within(new, old):
        moves = {cwd: to for cwd, to in moves.items() if not paths.within(cwds[cwd], new)}
    if not moves:
        raise XcshError(f"No session belongs to {old}; xcsh list --all shows each session's folder.")
    if agent := locks.agent_running_in({*moves, *moves.values()}):
        raise XcshError(f"{agent} is running in that project and would lose its file; quit it first.")
    rows = [row for row in catalog.rows.values() if row.id and row.cwd in moves]
    for row in rows:
        _relink(row, _place_for(catalog, row, moves[row.cwd]), moves[row.cwd])
    return len(rows)


def _place_for(catalog: Catalog, row: Row, cwd: str) -> str:
    """Where the session's agent will look for it. A stored cwd may be nothing that can name a folder."""
    name = dialects.folder_name(cwd, "omp" if row.agent == "omp" else "pi")
    if (
        not (catalog.stores.in_project_folder(row.path) and os.path.isdir(cwd))
        or len(os.fsencode(name)) > 255
    ):
        return row.path
    return os.path.join(os.path.dirname(os.path.dirname(row.path)), name, os.path.basename(row.path))


def _relink(row: Row, target: str, cwd: str) -> None:
    """The header changes last, since a second try finds its work by the old cwd."""
    lock = locks.acquire(row.path)
    try:
        locks.refuse_if_open(row.path)
        path = moving.move(row.path, target)
        with locks.OmpLock(path, needed=row.agent == "omp"):
            rewrite.replace(path, rewrite.with_header(path, None, cwd=cwd), files.stamp(os.stat(path)))
    finally:
        os.close(lock)


def stranded(catalog: Catalog, project: Project) -> tuple[list[Row], bool]:
    """The sessions of the vanished folder most likely to be this project, and whether it looks related."""
    rows = catalog.refresh(()).sessions(None)
    gone = [
        cwd for cwd in dict.fromkeys(row.cwd for row in rows) if cwd[:1] == "/" and not os.path.exists(cwd)
    ]
    parent, name = os.path.split(project.cwd)
    related = [cwd for cwd in gone if os.path.basename(cwd) == name]
    related += [cwd for cwd in gone if os.path.dirname(cwd) == parent]
    return [row for row in rows if row.cwd in (related or gone)[:1]], bool(related)
