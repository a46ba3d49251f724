"""Wiping the unused middle of a database's pages.

When SQLite moves a row to another page it leaves the old bytes there, and `secure_delete` later wipes only
the new ones. VACUUM would mend that, but holds the lock for seconds in a large cache. The layout of a page
is in "B-tree Pages" of SQLite's file format.
"""

import os
import struct

_HEADER = struct.Struct(">BxxHH")  # the kind of page, its number of cells, and where their content starts
_HEADER_SIZES = {2: 12, 5: 12, 10: 8, 13: 8}  # by kind; a page of any other kind has no cells
_POINTER_SIZE = 2


def wipe(fd: int, page_size: int) -> None:
    """The caller holds the exclusive lock. The first page has only the schema, and is left alone."""
    for page in range(page_size, os.fstat(fd).st_size - page_size + 1, page_size):
        kind, cells, end = _HEADER.unpack(os.pread(fd, _HEADER.size, page))
        if kind in _HEADER_SIZES:
            start = _HEADER_SIZES[kind] + cells * _POINTER_SIZE
            if start < end <= page_size:
                zeros = bytes(end - start)
                if os.pread(fd, len(zeros), page + start) != zeros:
                    os.pwrite(fd, zeros, page + start)
