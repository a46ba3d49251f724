"""The names that xcsh keeps for the sessions that it may not write to."""

import os

from xcsh import files, paths
from xcsh.errors import XcshError
from xcsh.session import records
from xcsh.text import fold, one_line

_NAME = "session-names.json"


def _file() -> str:
    return paths.user_dir("state", _NAME)


def key(session_id: str) -> str:
    return fold(session_id.encode(errors="replace").decode())


def _read() -> dict[str, str]:
    try:
        stored = records.parse(files.read_bytes(_file()))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    if stored is None:
        raise XcshError(f"{_file()} is not a JSON object of names by id; mend or remove it.")
    return {key(session_id): one_line(name) for session_id, name in stored.items() if isinstance(name, str)}


def load() -> dict[str, str]:
    """The names that xcsh keeps, by the `key` of each session's id."""
    try:
        return _read() if paths.may_exist("state", _NAME) else {}
    except (OSError, XcshError):
        return {}


def give(session_id: str, name: str) -> None:
    with files.FolderLock(os.path.dirname(_file())):
        files.publish(_file(), [records.encode(_read() | {key(session_id): name})], replace=True)
