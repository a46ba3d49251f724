"""Pinned session ids. Those of oh-my-pi's sessions stand in its own file, so both programs show them."""

import json
import os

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
    ours, *theirs = _files()
    beside = os.path.join(os.path.dirname(layout.root_of(session_path)), layout.PINS)
    home = next((path for path in theirs if os.path.realpath(path) == beside), ours)
    with files.FolderLock(os.path.dirname(ours)):
        for path in [home] if pinned else [ours, *theirs]:
            ids = _read(path)
            if (session_id in ids) != pinned:
                changed = [*ids, session_id] if pinned else [item for item in ids if item != session_id]
                files.publish(os.path.realpath(path), [records.encode(changed)], replace=True)
