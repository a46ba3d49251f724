"""Replacing a file's contents, for the few changes that cannot be appended."""

import os
from collections.abc import Iterable

from xcsh import files
from xcsh.session import locks, records


def replace(path: str, chunks: Iterable[bytes], stamp: files.Stamp | None) -> files.Stamp:
    """Swap in new contents, unless the file changed since `stamp`. Its age stays."""

    def unchanged() -> None:
        if files.stamp(os.stat(path)) != stamp:
            raise files.changed_meanwhile(path)

    locks.refuse_if_open(path)
    with open(path, "rb", opener=files.open_regular) as old:
        before = os.fstat(old.fileno())
        size = files.publish(path, chunks, replace=True, mtime_ns=before.st_mtime_ns, last_check=unchanged)
        old.seek(before.st_size)
        if late := old.read():  # appended between the check and the swap
            with open(path, "ab") as new:
                new.write(late)
    return files.stamp_at(path, size)


def with_header(path: str, slot: bytes | None, **fields: object) -> Iterable[bytes]:
    """The file's bytes with a changed header, and a new title slot if one is given."""
    with open(path, "rb", opener=files.open_regular) as file:
        header, old_slot = records.read_header(file, path)
        if slot or old_slot:
            yield slot or records.slot_line(old_slot or {})
        yield records.encode({**header, **fields})
        yield from files.chunks_of(file)


def keep_original(path: str, tag: str) -> str:
    """Copy the file to a name beside it, unless an earlier try has done so."""
    # Not PATH.TAG.bak: oh-my-pi would put that back in the place of a session that was deleted or moved.
    backup = files.free_name(
        f"{path}-{tag}", ".bak", lambda name: os.path.lexists(name) and not files.same_bytes(path, name)
    )
    if not os.path.lexists(backup):
        with open(path, "rb", opener=files.open_regular) as file:
            files.publish(backup, files.chunks_of(file))
    return backup


def originals(path: str) -> list[str]:
    """The copies that `keep_original` has made of a file."""
    found = []
    for tag in ("v1", "v2", "damaged"):
        backup, number = f"{path}-{tag}.bak", 0
        while os.path.isfile(backup):
            found.append(backup)
            number += 1
            backup = f"{path}-{tag}-{number}.bak"
    return found
