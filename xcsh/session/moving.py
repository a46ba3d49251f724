"""Moving a session file with its artifacts, so that wherever a crash leaves the file, they are all there."""

from __future__ import annotations

import errno
import os
import stat

from xcsh import files
from xcsh.session import copy
from xcsh.session.tree import artifacts_dir


def move(source: str, target: str) -> str:
    """Returns where the file now is: at `target`, or if that is another file, at a free name beside it."""
    if source == target:
        return target
    if os.path.lexists(target) and not files.same_bytes(source, target):
        target = copy.free_path(target.removesuffix(".jsonl"))
    files.make_dirs(os.path.dirname(target))
    old, new = artifacts_dir(source), artifacts_dir(target)
    copied = _replicate(old, new) if new and os.path.lexists(old) else []
    _move_file(source, target)
    for path in copied:  # only these: an agent may have added to the folder since
        try:
            os.rmdir(path) if stat.S_ISDIR(os.lstat(path).st_mode) else os.unlink(path)
        except OSError:
            continue
    return target


def _move_file(source: str, target: str) -> None:
    try:
        os.rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _replicate(source, target)
        if not files.same_bytes(source, target):
            os.unlink(target)
            raise files.changed_meanwhile(source) from None
        os.unlink(source)
    files.sync_dir(os.path.dirname(target))


def _replicate(source: str, target: str) -> list[str]:
    """Link or copy a tree, and overwrite nothing. Returns the paths in it, each folder after its contents."""
    status = os.lstat(source)
    inside = []
    if stat.S_ISDIR(status.st_mode):
        files.make_dirs(target)
        for name in os.listdir(source):
            inside += _replicate(f"{source}/{name}", f"{target}/{name}")
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
        files.sync_dir(target)
    else:
        target = files.free_name(target, "", lambda path: os.path.lexists(path) and not _twins(source, path))
        if not os.path.lexists(target):
            _duplicate(source, target, status)
    return [*inside, source]


def _twins(source: str, target: str) -> bool:
    if os.path.islink(source) or os.path.islink(target):
        return os.path.islink(source) == os.path.islink(target) and os.readlink(source) == os.readlink(target)
    return files.same_bytes(source, target)


def _duplicate(source: str, target: str, status: os.stat_result) -> None:
    """A FIFO or a socket holds nothing to keep."""
    if stat.S_ISLNK(status.st_mode):
        os.symlink(os.readlink(source), target)
    elif stat.S_ISREG(status.st_mode):
        try:
            os.link(source, target)
        except OSError:
            with open(source, "rb") as file:
                files.publish(target, files.chunks_of(file), mtime_ns=status.st_mtime_ns)
            os.chmod(target, status.st_mode & 0o700)
