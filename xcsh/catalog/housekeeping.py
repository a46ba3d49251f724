"""Deleting to the trash, restoring, and following a renamed project. Each can be run again after a crash."""

from __future__ import annotations

import errno
import os
import shutil
import time

from xcsh import files, paths
from xcsh.catalog import scan
from xcsh.errors import XcshError
from xcsh.session import dialects, locks
from xcsh.session.tree import Session, artifacts_dir
from xcsh.session.writer import Writer, with_header

TYPE_CHECKING = False
if TYPE_CHECKING:
    from xcsh.catalog.listing import Catalog
    from xcsh.catalog.row import Row
    from xcsh.catalog.stores import Project

_TRASHED = "session.jsonl"


def _transfer(source: str, target: str) -> None:
    """Move a file or folder, if it is there, to a name that is free."""
    if not os.path.lexists(source) or source == target:
        return
    files.make_dirs(os.path.dirname(target))
    if os.path.lexists(target) and os.path.samestat(os.lstat(source), os.lstat(target)):
        os.unlink(source)  # an earlier move was cut off between link and unlink
        return
    try:
        files.rename_new(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        if os.path.isdir(source):
            shutil.move(source, target)
            return
        with open(source, "rb") as file:
            files.publish(target, file, mtime_ns=os.fstat(file.fileno()).st_mtime_ns)
        os.unlink(source)
    files.sync_dir(os.path.dirname(target))


def _move_session(source: str, target: str) -> None:
    """Artifacts first: the session file stays where a second try will look for it."""
    if artifacts_dir(source) and artifacts_dir(target):
        _transfer(artifacts_dir(source), artifacts_dir(target))
    _transfer(source, target)


def delete(catalog: Catalog, path: str) -> str:
    """Returns the session's path in the trash."""
    lock = locks.acquire(path)
    try:
        locks.refuse_if_open(path)
        trashed = paths.user_dir("data", "trash", str(time.time_ns()), _TRASHED)
        files.publish(_origin_file(trashed), [os.fsencode(path)])
        _transfer(path, trashed)  # the file first, or a crash would leave it in use without its artifacts
        if artifacts_dir(path):
            _transfer(artifacts_dir(path), artifacts_dir(trashed))
    finally:
        os.close(lock)
    catalog.forget(path)
    return trashed


def _origin_file(trashed: str) -> str:
    return os.path.join(os.path.dirname(trashed), "origin")


def origin(trashed: str) -> str:
    return os.fsdecode(files.read_bytes(_origin_file(trashed)))


def trash() -> list[Row]:
    """The last deleted first."""
    folder = paths.user_dir("data", "trash")
    names = sorted(files.names_in(folder), reverse=True)
    rows = (scan.head(os.path.join(folder, name, _TRASHED), "", 1 << 62) for name in names)
    return [row for row in rows if row.id]


def restore(trashed: str) -> str:
    """Returns where the session now is: its old path, or a free one beside it."""
    path = origin(trashed)
    if os.path.isfile(path) and not os.path.samefile(path, trashed) and not scan.head(path, "").id:
        # pi was still running, and went on appending to the name that had lost its file.
        with open(trashed, "ab") as file:
            file.write(b"\n" + files.read_bytes(path))
            file.flush()
            os.fsync(file.fileno())
        os.unlink(path)
    if os.path.lexists(path) and not os.path.samefile(path, trashed):
        path = files.free_name(path.removesuffix(".jsonl"), ".jsonl")
    _move_session(trashed, path)
    files.discard(_origin_file(trashed))
    try:
        os.rmdir(os.path.dirname(trashed))
    except OSError:
        pass  # something that is not ours to delete is in it
    return path


def move(catalog: Catalog, old: str, new: str) -> int:
    """Relink the sessions of `old`, and of the folders in it, to `new`. Returns how many."""
    old, new = (paths.resolved(os.path.abspath(os.path.expanduser(path))) for path in (old, new))
    if not os.path.isdir(new):
        raise XcshError(f"{new} is not a folder; rename the project first, then run xcsh move.")
    cwds = {row.cwd: paths.resolved(row.cwd) for row in catalog.refresh(()).rows.values() if row.id}
    moves = {cwd: new + real[len(old) :] for cwd, real in cwds.items() if f"{real}/".startswith(f"{old}/")}
    if f"{new}/".startswith(f"{old}/"):
        moves = {cwd: to for cwd, to in moves.items() if not f"{cwds[cwd]}/".startswith(f"{new}/")}
    if not moves:
        raise XcshError(f"No session belongs to {old}; xcsh list --all shows each session's folder.")
    if agent := locks.agent_running_in({*moves, *moves.values()}):
        raise XcshError(f"{agent} is running in that project and would lose its file; quit it first.")
    rows = [row for row in catalog.rows.values() if row.id and row.cwd in moves]
    for row in rows:
        target = row.path
        if catalog.stores.in_project_folder(row.path):
            spelling = "omp" if row.agent == "omp" else "pi"
            store = os.path.dirname(os.path.dirname(row.path))
            target = os.path.join(
                store, dialects.folder_name(moves[row.cwd], spelling), os.path.basename(target)
            )
        _relink(row, target, moves[row.cwd])
    return len(rows)


def _relink(row: Row, target: str, cwd: str) -> None:
    session = Session({"id": row.id}, path=row.path)
    session.stamp = files.stamp(os.stat(row.path))
    with Writer(session, "") as writer:
        locks.refuse_if_open(row.path)
        if os.path.lexists(target) and not os.path.samefile(row.path, target):
            target = files.free_name(target.removesuffix(".jsonl"), ".jsonl")
        _move_session(row.path, target)
        session.path, session.stamp = target, files.stamp(os.stat(target))
        writer.rewrite(with_header(target, None, cwd=cwd))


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
