"""Rows and their text, spread over shards so that one changed session rewrites little.

No lock is needed: every row carries its file's stamp, so whoever wrote a shard last, the answers are right.
"""

from __future__ import annotations

import os
import zlib

from xcsh.catalog import sealed
from xcsh.catalog.row import Row

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

SHARDS = 64
_STORED = Row.__slots__[:-2]


def shard_of(path: str) -> int:
    return zlib.crc32(os.fsencode(path)) % SHARDS


def load(folder: str, number: int) -> dict[str, Row]:
    if not (opened := sealed.Sealed.open(f"{folder}/rows-{number}")):
        return {}
    read = opened[0].read
    return {fields[0]: Row(*fields, read) for fields in opened[1]}  # type: ignore[call-arg]


def save(folder: str, number: int, rows: Iterable[Row]) -> bool:
    """Whether it could be saved. If not, the rows serve from memory."""
    table, texts, at = [], [], 0
    for row in rows:
        texts.append(row.text())
        table.append((*(getattr(row, name) for name in _STORED), at))
        at += row.text_size
    return sealed.write(f"{folder}/rows-{number}", table, texts)
