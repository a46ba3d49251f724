"""Saving a user's file whole or not at all, with its mode, owner and links."""

import contextlib
import errno
import os
import shutil

from xcsh import files

# No new file can take the old one's place: the folder is closed, the owner is another, or it is a mount.
_CANNOT_REPLACE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY, errno.EXDEV, errno.EINVAL)


def save(path: str, content: bytes) -> None:
    """Make `path`, which has no symlink in it, hold `content`. After an OSError it is as it was."""
    try:
        if os.path.lexists(path):
            _change(path, content)
        else:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            _rename_into_place(path, content, None)
    except OSError as error:  # the draft's name would mean nothing to the reader
        raise OSError(error.errno, error.strerror, path) from error


def _change(path: str, content: bytes) -> None:
    # Opened for writing either way: a rename would get past a file that is marked read-only.
    with open(path, "r+b", buffering=0, opener=files.open_regular) as file:
        status = os.fstat(file.fileno())
        if status.st_nlink == 1:
            try:
                _rename_into_place(path, content, status)
                return
            except OSError as error:
                if error.errno not in _CANNOT_REPLACE:
                    raise
        _overwrite(file.fileno(), file.readall(), content)


def _rename_into_place(path: str, content: bytes, old: os.stat_result | None) -> None:
    """The way that even a crash cannot leave half done."""
    draft = os.path.join(os.path.dirname(path), f".xcsh-{os.urandom(6).hex()}.tmp")
    fd = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if old else 0o666)
    try:
        files.write_all(fd, content)
        if old:
            os.fchown(fd, old.st_uid, old.st_gid)
            shutil.copystat(path, draft)
            os.utime(fd)  # `copystat` also brought the old times, by which make would miss the change
        os.fsync(fd)
        os.replace(draft, path)
    finally:
        os.close(fd)
        files.discard(draft)


def _overwrite(fd: int, old: bytes, new: bytes) -> None:
    """The way that keeps hard links. The file grows first, so a full disk shows before anything is lost."""
    try:
        _write_at(fd, len(old), new[len(old) :])
        _write_at(fd, 0, new[: len(old)])
        os.fsync(fd)
        os.ftruncate(fd, len(new))
    except OSError:
        os.ftruncate(fd, len(old))
        with contextlib.suppress(OSError):  # a size limit stops this where it stopped the new content
            _write_at(fd, 0, old)
        raise


def _write_at(fd: int, offset: int, data: bytes) -> None:
    os.lseek(fd, offset, os.SEEK_SET)
    files.write_all(fd, data)
