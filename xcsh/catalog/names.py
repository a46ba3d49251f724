"""Naming a session: in its own file where xcsh may write to that, and otherwise in a file of ours."""

import os

from xcsh import files, paths
from xcsh.catalog.stores import Stores
from xcsh.errors import XcshError
from xcsh.session import records
from xcsh.sources.summary import Row
from xcsh.text import fold, one_line


def _file() -> str:
    return paths.user_dir("state", "session-names.json")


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
        return _read()
    except (OSError, XcshError):
        return {}


def with_given_name(stores: Stores, row: Row) -> Row:
    """For a row that does not come from the cache, which has these names already."""
    if stores.can_write(row):
        return row
    return row._replace(title=load().get(key(row.id), row.title))


def rename(stores: Stores, row: Row, name: str) -> None:
    from xcsh.session import titles  # it brings the whole writer, which no list needs
    from xcsh.session.writer import Writer

    if stores.can_write(row):
        with Writer(stores.load(row), os.path.dirname(row.path)) as writer:
            titles.rename(writer, name)
        return
    name = titles.checked_name(name)
    with files.FolderLock(os.path.dirname(_file())):
        files.publish(_file(), [records.encode(_read() | {key(row.id): name})], replace=True)
