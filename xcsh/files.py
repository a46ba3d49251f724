"""File operations that are private, and that a crash leaves either done or undone."""

import errno
import fcntl
import os
import stat
import time
from collections.abc import Callable, Iterable
from typing import BinaryIO, NamedTuple


class Stamp(NamedTuple):
    """Changes whenever the file does. Unlike the mtime, nobody can set the ctime back."""

    inode: int
    size: int
    changed_ns: int


def stamp(status: os.stat_result) -> Stamp:
    return Stamp(status.st_ino, status.st_size, status.st_ctime_ns)


def stamp_at(path: str, size: int) -> Stamp:
    """The stamp of a file just written. With the size that we wrote, it shows what others added since."""
    return stamp(os.stat(path))._replace(size=size)


def changed_meanwhile(path: str) -> OSError:
    return OSError(errno.EAGAIN, "Another program wrote to it meanwhile; try again", path)


def open_regular(path: str, flags: int = os.O_RDONLY) -> int:
    """Open a file, but never wait on a FIFO or read a device."""
    fd = os.open(path, flags | os.O_NONBLOCK | os.O_NOCTTY)
    if not stat.S_ISREG(os.fstat(fd).st_mode):
        os.close(fd)
        raise OSError(errno.EINVAL, "Not a regular file", path)
    return fd


def read_bytes(path: str, limit: int = -1) -> bytes:
    with open(path, "rb", opener=open_regular) as file:
        return file.read(limit)


def read_start(path: str, length: int) -> bytes:
    """For a glance at each of many sessions. It spares the buffer of `read_bytes`."""
    fd = open_regular(path)
    try:
        return os.read(fd, length)
    finally:
        os.close(fd)


def read_text(path: str) -> str:
    return read_bytes(path).decode("utf-8-sig", "replace")


def same_bytes(one: str, other: str) -> bool:
    import filecmp

    filecmp.clear_cache()
    return os.path.isfile(other) and filecmp.cmp(one, other, shallow=False)


def make_dirs(path: str) -> None:
    """Like `os.makedirs`, which gives its mode to the last folder only."""
    if path and not os.path.isdir(path):
        make_dirs(os.path.dirname(path))
        os.makedirs(path, 0o700, exist_ok=True)


class FolderLock:
    """Makes a folder, and lets one xcsh at a time work in it."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def __enter__(self) -> None:
        make_dirs(self._folder)
        self._fd = os.open(self._folder, os.O_RDONLY)
        try:
            fcntl.flock(self._fd, fcntl.LOCK_EX)
        except BaseException:
            os.close(self._fd)
            raise

    def __exit__(self, *_: object) -> None:
        os.close(self._fd)


def write_all(fd: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        view = view[os.write(fd, view) :]


def chunks_of(file: BinaryIO) -> Iterable[bytes]:
    return iter(lambda: file.read(1 << 20), b"")


def sync_dir(path: str) -> None:
    """Failure is passed over: the change has been made, and some file systems cannot sync a folder."""
    try:
        fd = os.open(path or ".", os.O_RDONLY)
        try:
            os.fsync(fd)
        finally:
            os.close(fd)
    except OSError:
        pass


def _link_new(draft: str, path: str) -> None:
    try:
        os.link(draft, path)
    except OSError:
        # File systems without hard links have only the check-then-rename way.
        if os.path.lexists(path):
            raise FileExistsError(errno.EEXIST, "File exists", path) from None
        os.rename(draft, path)


def publish(
    path: str,
    chunks: Iterable[bytes],
    *,
    replace: bool = False,
    durable: bool = True,
    mtime_ns: int | None = None,
    last_check: Callable[[], None] | None = None,
) -> int:
    """Make `path` appear whole or not at all, and return its size. `last_check` may raise to call it off."""
    folder = os.path.dirname(path)
    make_dirs(folder)
    draft = os.path.join(folder, f".xcsh-{os.urandom(6).hex()}.tmp")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb", 1 << 18) as file:
            file.writelines(chunks)
            file.flush()
            size = file.tell()
            if mtime_ns is not None:
                os.utime(file.fileno(), ns=(mtime_ns, mtime_ns))
            if durable:
                os.fsync(file.fileno())
        if last_check:
            last_check()
        (os.replace if replace else _link_new)(draft, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from error
    finally:
        discard(draft)
    if durable:
        sync_dir(folder)
    return size


def is_draft(name: str) -> bool:
    return name.startswith(".xcsh-") and name.endswith(".tmp")


def sweep_drafts(folder: str, older_than: float = 60) -> None:
    """Remove what a killed `publish` left in a folder. A younger draft may still have its writer."""
    for name in filter(is_draft, names_in(folder)):
        path = os.path.join(folder, name)
        try:
            if not older_than or time.time() - os.stat(path).st_ctime > older_than:
                os.unlink(path)
        except OSError:
            continue


def discard(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:
        pass


def free_name(stem: str, suffix: str, taken: Callable[[str], bool] = os.path.lexists) -> str:
    path, number = stem + suffix, 0
    while taken(path):
        number += 1
        path = f"{stem}-{number}{suffix}"
    return path


def names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []
