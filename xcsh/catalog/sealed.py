"""The cache's files: a table, then bytes that it points into. They are only ever replaced whole.

A file's mtime is set to its table's checksum, so one fstat shows whether anything else has written to it.
"""

from __future__ import annotations

import marshal
import os
import time
import zlib

from xcsh import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_FORMAT = 1  # seeds the checksum, so a file of another format reads as damaged


def _seal(table: bytes) -> int:
    """An even second before 2004, which any file system can store and no later write will have."""
    return zlib.crc32(table, _FORMAT) >> 3 << 1


class Sealed:
    """Stays open, so it reads the same after another process has replaced it."""

    def __init__(self, fd: int) -> None:
        self._fd = fd
        self._seal = self._start = 0

    def __del__(self, close: Callable[[int], None] = os.close) -> None:  # at exit, `os` may be gone
        close(self._fd)

    @classmethod
    def open(cls, path: str) -> tuple[Sealed, Any] | None:
        """The file and its table; None if it is missing or damaged."""
        try:
            file = cls(files.open_regular(path))
            status = os.fstat(file._fd)
            size = int.from_bytes(os.read(file._fd, 4))
            table = os.read(file._fd, min(size, status.st_size))
        except OSError:
            return None
        file._seal, file._start = _seal(table), 4 + size
        return (file, marshal.loads(table)) if file._seal == status.st_mtime else None

    def read(self, at: int, size: int) -> bytes | None:
        try:
            data = os.pread(self._fd, size, self._start + at)
            return data if len(data) == size and os.fstat(self._fd).st_mtime == self._seal else None
        except OSError:
            return None


def write(path: str, table: Any, chunks: list[bytes]) -> bool:
    data = marshal.dumps(table, 4)
    try:
        chunks = [len(data).to_bytes(4), data, *chunks]
        files.publish(path, chunks, replace=True, durable=False, mtime_ns=_seal(data) * 10**9)
    except OSError:
        files.discard(path)  # it may hold the text of a session that is gone
        return False
    return True


def sweep(folder: str, older_than: float = 60) -> None:
    """Remove drafts that a killed process left."""
    for path in (f"{folder}/{name}" for name in files.names_in(folder) if name.endswith(".tmp")):
        try:
            if time.time() - os.stat(path).st_ctime >= older_than:
                os.unlink(path)
        except OSError:
            continue
