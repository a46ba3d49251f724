"""Who else is using a session file."""

import contextlib
import errno
import fcntl
import os
import time
from collections.abc import Iterator

from xcsh import files
from xcsh.errors import LockedError, XcshError
from xcsh.session import processes


def acquire(path: str) -> int:
    """Take xcsh's lock, which lasts until the descriptor is closed or the process dies."""
    # NFS grants the lock only on a descriptor that may write.
    flags = os.O_RDWR if os.access(path, os.W_OK) else os.O_RDONLY
    for _ in range(10):  # a picker's probe holds the file for an instant
        fd = files.open_regular(path, flags)
        try:
            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.path.samestat(os.fstat(fd), os.stat(path)):
                return fd
        except BlockingIOError:
            time.sleep(0.005)
        except OSError:
            os.close(fd)
            raise
        os.close(fd)
    raise LockedError


@contextlib.contextmanager
def held(path: str) -> Iterator[None]:
    lock = acquire(path)
    try:
        yield
    finally:
        os.close(lock)


def is_held(path: str) -> bool:
    try:
        with open(path, "rb", 0, opener=files.open_regular) as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


class OmpLock:
    """The lock file that oh-my-pi takes around each of its writes."""

    def __init__(self, session_path: str, *, needed: bool) -> None:
        folder, name = os.path.split(session_path)
        self._path = os.path.join(folder, f".{name}.lock") if needed else ""

    def __enter__(self) -> None:
        deadline = time.monotonic() + 1
        while self._path:
            try:
                files.publish(self._path, [b"%d:%d\n" % (os.getpid(), time.time() * 1000)], durable=False)
                return
            except FileExistsError:
                if time.monotonic() > deadline:
                    raise OSError(errno.EBUSY, "oh-my-pi holds this lock", self._path) from None
                if self._abandoned():
                    files.discard(self._path)
                time.sleep(0.002)

    def __exit__(self, *_: object) -> None:
        if self._path:
            files.discard(self._path)

    def _abandoned(self) -> bool:
        try:
            pid = files.read_bytes(self._path, 64).partition(b":")[0]
            if not pid.isdigit():
                return time.time() - os.stat(self._path).st_mtime > 0.5
            os.kill(int(pid), 0)
            return int(pid) == os.getpid()  # we failed to remove it
        except (ProcessLookupError, OverflowError):
            return True
        except OSError:
            return False


def refuse_if_open(*paths: str) -> None:
    """Raise if another process has one open for writing, and so would go on writing to a replaced file."""
    open_files = processes.files_open_for_writing()
    for path in paths:
        if os.path.realpath(path) in open_files:
            raise XcshError(f"Another program has {path} open; close it there first.")


def refuse_if_any_open(paths: list[str]) -> None:
    """The same, for files whose locks this xcsh has not taken yet."""
    for path in paths:
        if is_held(path):
            raise XcshError(f"{path} is open in another xcsh; close it there first.")
    refuse_if_open(*paths)
