"""Joining a stray to its session.

pi keeps no file open, and appends by name. If its session is moved or deleted meanwhile, its later turns
make a new file without a header under the old name: a stray.
"""

import contextlib
import os
from collections import Counter

from xcsh import files
from xcsh.session import records
from xcsh.session.load import load


def _first_entry(path: str) -> dict[str, object]:
    try:
        with open(path, "rb", opener=files.open_regular) as file:
            record = records.parse(file.readline(records.LINE_LIMIT)) or {}
    except OSError:
        return {}
    return record if "parentId" in record and "id" in record else {}


def is_stray(path: str) -> bool:
    return bool(_first_entry(path))


def continues(stray: str, path: str) -> bool:
    """Whether `stray` is one, and goes on from the session at `path`."""
    if not (first := _first_entry(stray)):
        return False
    return first["parentId"] is None or str(first["parentId"]) in load(path).entries


def join(stray: str, path: str) -> bool:
    """Move a stray's entries to the end of the session, if it continues that. The caller holds the lock."""
    if not continues(stray, path):
        return False
    known = load(path).entries  # a try that was stopped may have added some

    def append(lines: list[bytes]) -> None:
        new = [line for line in lines if str((records.parse(line) or {}).get("id")) not in known]
        with open(path, "ab") as file:
            file.writelines(new)
            file.flush()
            os.fsync(file.fileno())

    with open(path, "rb") as file:
        file.seek(-1, os.SEEK_END)
        if file.read() != b"\n":
            append([b"\n"])
    with open(stray, "rb", opener=files.open_regular) as file:
        append(file.readlines())
        os.unlink(stray)
        append(file.readlines())  # what pi added in between
    return True


def gather(path: str) -> bool:
    """Join what pi left under this session's name in other folders of its store. Returns whether it did."""
    folder, name = os.path.split(path)
    store, project = os.path.split(folder)
    if not project.startswith("--"):  # as pi names them
        return False
    namesakes = (f"{store}/{other}/{name}" for other in files.names_in(store) if other != project)
    joined = False
    for stray in filter(is_stray, filter(_exists, namesakes)):
        from xcsh.session import locks  # a stray is rare, and reading a session needs no lock

        with contextlib.suppress(OSError), locks.held(path):  # a read-only store still opens
            joined |= join(stray, path)
    return joined


def _exists(path: str) -> bool:
    return os.access(path, os.F_OK)  # three times as quick as a stat that fails


def gather_all(paths: list[str]) -> None:
    """As `gather`, with one look through each store instead of one for each session."""
    in_projects = [path for path in paths if os.path.basename(os.path.dirname(path)).startswith("--")]
    names: Counter[str] = Counter()
    for store in {os.path.dirname(os.path.dirname(path)) for path in in_projects}:
        for project in files.names_in(store):
            names.update(files.names_in(f"{store}/{project}"))
    for path in in_projects:
        if names[os.path.basename(path)] > 1:
            gather(path)
