"""Moving a session file with its artifacts, so that wherever a crash leaves the file, they are all there."""

from __future__ import annotations

import errno
import os

from xcsh import files, trees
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
    copied = trees.replicate(old, new) if new and os.path.lexists(old) else []
    _move_file(source, target)
    trees.remove(copied)
    return target


def _move_file(source: str, target: str) -> None:
    try:
        os.rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        trees.replicate(source, target)
        if not files.same_bytes(source, target):
            os.unlink(target)
            raise files.changed_meanwhile(source) from None
        os.unlink(source)
    files.sync_dir(os.path.dirname(target))
