"""Pinned session ids. Those of oh-my-pi's sessions stand in its own file, so both programs show them."""

import json
import os
from collections import defaultdict
from collections.abc import Collection

from xcsh import files, paths
from xcsh.errors import XcshError
from xcsh.session import records
from xcsh.sources.pi import layout


def _files() -> list[str]:
    return [paths.user_dir("state", layout.PINS), *layout.pin_files()]


def _read(path: str) -> list[object]:
    try:
        data = files.read_bytes(path)
    except (FileNotFoundError, NotADirectoryError):
        return []
    try:
        ids = json.loads(data)
    except (ValueError, RecursionError):
        ids = None
    if not isinstance(ids, list):
        raise XcshError(f"{path} is not a JSON array of session ids; mend or remove it.")
    return ids


def load() -> set[str]:
    pinned: set[str] = set()
    for path in _files():
        try:
            pinned.update(item for item in _read(path) if isinstance(item, str))
        except (OSError, XcshError):
            continue
    return pinned


def set_pinned(session_id: str, session_path: str, pinned: bool) -> None:
    set_all_pinned({session_id: session_path}, pinned)


def set_all_pinned(path_by_id: dict[str, str], pinned: bool) -> None:
    """Pin or unpin many sessions, with one write to each file of pins."""
    ours, *theirs = _files()
    their_files = {os.path.realpath(path) for path in theirs}
    with files.FolderLock(os.path.dirname(ours)):
        if pinned:
            by_file = defaultdict(list)
            for session_id, path in path_by_id.items():
                beside = os.path.join(os.path.dirname(layout.root_of(path)), layout.PINS)
                by_file[beside if beside in their_files else ours].append(session_id)
            for file, ids in by_file.items():
                _change(file, add=ids)
        else:
            for file in (ours, *theirs):
                _change(file, remove=path_by_id)


def _change(path: str, add: Collection[str] = (), remove: Collection[str] = ()) -> None:
    before = _read(path)
    known = {item for item in before if isinstance(item, str)}
    after = [item for item in before if not (isinstance(item, str) and item in remove)]
    after += [session_id for session_id in add if session_id not in known]
    if after != before:
        files.publish(os.path.realpath(path), [records.encode(after)], replace=True)
