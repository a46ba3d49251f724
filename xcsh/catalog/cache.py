"""The cache: rows and their text, spread over shard files that are only ever replaced whole.

A shard is the length of its table, the table, then each row's words and text. Its mtime is set to
the table's checksum, so one fstat shows whether anything else has written to it. No lock is needed:
every row carries its file's stamp, so whichever process wrote a shard last, the answers are right.
"""

from __future__ import annotations

import marshal
import os
import time
import zlib

from xcsh import files
from xcsh.catalog.row import Row

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

SHARDS = 64
_FORMAT = 1  # seeds the checksum, so a shard of another format reads as damaged
_STORED = Row.__slots__[:-4]


def shard_of(path: str) -> int:
    return zlib.crc32(os.fsencode(path)) % SHARDS


def _seal(table: bytes) -> int:
    """An even second before 2004, which any file system can store and no later write will have."""
    return zlib.crc32(table, _FORMAT) >> 3 << 1


class _OpenShard:
    def __init__(self, fd: int) -> None:
        self.fd = fd
        self.seal = self.start = 0

    def __del__(self, close: object = os.close) -> None:
        close(self.fd)  # type: ignore[operator]  # bound early, as modules may be gone at exit

    def read(self, at: int, size: int) -> bytes | None:
        try:
            data = os.pread(self.fd, size, self.start + at)
            return data if len(data) == size and os.fstat(self.fd).st_mtime == self.seal else None
        except OSError:
            return None


class Cache:
    def __init__(self, folder: str) -> None:
        self.folder = folder

    def load(self, number: int) -> dict[str, Row]:
        try:
            shard = _OpenShard(files.open_regular(f"{self.folder}/{number}"))
            status = os.fstat(shard.fd)
            size = int.from_bytes(os.read(shard.fd, 4))
            table = os.read(shard.fd, min(size, status.st_size))
        except OSError:
            return {}
        shard.seal, shard.start = _seal(table), 4 + size
        if shard.seal != status.st_mtime:
            return {}
        rows = {}
        read = shard.read
        for fields in marshal.loads(table):
            row = rows[fields[0]] = Row(*fields)
            row.read = read
        return rows

    def save(self, number: int, rows: Iterable[Row]) -> bool:
        """Whether it could be saved. If not, the rows serve from memory."""
        stored, chunks, at = [], [], 0
        for row in rows:
            chunks += [row.words(), row.text()]
            stored.append((*(getattr(row, name) for name in _STORED), at, row.words_size, row.text_size))
            at += row.words_size + row.text_size
        table = marshal.dumps(stored, 4)
        chunks.insert(0, len(table).to_bytes(4) + table)
        path = f"{self.folder}/{number}"
        try:
            files.publish(path, chunks, replace=True, durable=False, mtime_ns=_seal(table) * 10**9)
        except OSError:
            files.discard(path)  # it may hold the text of a session that is gone
            return False
        return True

    def sweep(self, older_than: float = 60) -> None:
        """Remove drafts that a killed process left."""
        for path in (
            f"{self.folder}/{name}" for name in files.names_in(self.folder) if name.endswith(".tmp")
        ):
            try:
                if time.time() - os.stat(path).st_ctime >= older_than:
                    os.unlink(path)
            except OSError:
                continue
