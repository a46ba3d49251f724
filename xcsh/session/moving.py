"""Moving a session file with its artifacts, so that wherever a crash leaves the file, they are all there."""

import errno
import os

from xcsh import files, trees
from xcsh.session import copy, rewrite


def move(source: str, target: str, artifacts: str) -> str:
    """Move a session with its backups, and the folder `artifacts` if there is one.

    Returns where the file now is: at `target`, or if that is another file, at a free name beside it.
    """
    if os.path.realpath(target) == source:
        return source
    stem = target.removesuffix(".jsonl")
    has_artifacts = os.path.lexists(artifacts)
    taken = os.path.lexists(target) and not files.same_bytes(source, target)
    if taken or (has_artifacts and os.path.isfile(stem)):
        target = copy.free_path(stem)
    files.make_dirs(os.path.dirname(target))
    copied = trees.replicate(artifacts, target.removesuffix(".jsonl")) if has_artifacts else []
    for backup in rewrite.originals(source):
        copied += trees.replicate(backup, target + backup.removeprefix(source))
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
