"""Sessions as opencode 1.1 and earlier kept them: a JSON file for each session, message and part."""

import os
from collections.abc import Iterator

from xcsh import files
from xcsh.sources.database_source import checksum, is_usable_id
from xcsh.sources.source import file_stamp, files_in

COST_IN_ROWS = 20  # a look at one message and its parts takes as long as one at this many rows of a database
_SUFFIX = ".json"


def id_of(path: str) -> str:
    return os.path.basename(path).removesuffix(_SUFFIX)


def is_session_file(path: str) -> bool:
    """Whether it lies as `session/PROJECT/ID.json` does. Its messages are found from there."""
    sessions = os.path.dirname(os.path.dirname(path))
    return os.path.basename(sessions) == "session" and _is_session_name(os.path.basename(path))


def _is_session_name(name: str) -> bool:
    return name.startswith("ses") and name.endswith(_SUFFIX) and is_usable_id(name)


def session_files(storage: str) -> Iterator[tuple[str, os.stat_result]]:
    for project in files.names_in(f"{storage}/session"):
        yield from files_in(os.path.realpath(f"{storage}/session/{project}"), _is_session_name)


def messages_stamp(path: str, watched: int) -> str:
    """Changes when a message comes or goes, and with the newest `watched` of them and their parts."""
    messages = messages_in(path)
    newest = messages[-watched:]
    parts = [part for message in newest for part in parts_of(path, message)]
    stamps = []
    for file in newest + parts:
        try:
            stamps.append(file_stamp(os.stat(file)))
        except OSError:
            continue
    return checksum((len(messages), stamps))


def messages_in(path: str) -> list[str]:
    return _json_files(f"{_storage_of(path)}/message/{id_of(path)}")


def parts_of(path: str, message_file: str) -> list[str]:
    return _json_files(f"{_storage_of(path)}/part/{id_of(message_file)}")


def _storage_of(path: str) -> str:
    return path.rsplit("/", 3)[0]


def _json_files(folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in sorted(files.names_in(folder)) if name.endswith(_SUFFIX)]
