"""Moving a folder with all that is in it: across disks, onto one that exists, and again after a crash."""

import contextlib
import os
import stat

from xcsh import files


def move(source: str, target: str) -> None:
    if not os.path.lexists(target):
        with contextlib.suppress(OSError):  # as between two disks
            os.rename(source, target)
            return
    remove(replicate(source, target))


def size(folder: str) -> int:
    """The bytes in a folder's files. No symlink in it is followed."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(OSError):
                total += os.lstat(f"{parent}/{name}").st_size
    return total


def remove(replicated: list[str]) -> None:
    """Remove what `replicate` returned, and so nothing that another program has added since."""
    for path in replicated:
        with contextlib.suppress(OSError):
            if stat.S_ISDIR(os.lstat(path).st_mode):
                os.rmdir(path)
            else:
                os.unlink(path)


def replicate(source: str, target: str) -> list[str]:
    """Link or copy a tree, and overwrite nothing. Returns the paths in it, each folder after its contents."""
    status = os.lstat(source)
    inside = []
    if stat.S_ISDIR(status.st_mode):
        files.make_dirs(target)
        files.sweep_drafts(target, older_than=0)  # of an earlier try
        for name in os.listdir(source):
            inside += replicate(f"{source}/{name}", f"{target}/{name}")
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
