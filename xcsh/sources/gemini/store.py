"""Where Gemini CLI's sessions lie, and which project each folder of them belongs to."""

import os
import re
from functools import cached_property
from typing import NamedTuple

from xcsh import files, paths
from xcsh.fields import Record, mapping, string
from xcsh.session import records
from xcsh.sources import homes
from xcsh.sources.source import files_in

_SHORT_ID = 8
_EDGE = 1 << 15


class ChatFile(NamedTuple):
    path: str
    status: os.stat_result
    cwd: str


class _Standing(NamedTuple):
    """Of the files of one session, Gemini CLI resumes the one for which this is greatest."""

    has_reply: bool
    last_updated: bytes
    is_log: bool
    is_in_named_folder: bool


def _read(path: str) -> bytes:
    """A side file that is missing or cannot be read says nothing."""
    try:
        return files.read_bytes(path, 1 << 24)
    except (OSError, ValueError):
        return b""


def _marked_project(folder: str) -> str:
    return _read(f"{folder}/.project_root").decode("utf-8-sig", "replace").strip()


def _is_marked_as_another(folder: str, project: str) -> bool:
    marked = _marked_project(folder)
    return bool(marked) and not paths.are_one_folder(marked, project)


class Store:
    """One look at the store. What it learns of the projects is not read again."""

    def __init__(self) -> None:
        self._roots = homes.gemini_roots()
        self._cwds: dict[str, str] = {}

    def chats(self, usual_for: str = "", id_start: str = "") -> list[ChatFile]:
        """One file for each session. The arguments are those of `Source.find`."""

        def is_wanted(name: str) -> bool:
            is_session = name.startswith("session-") and name.endswith((".json", ".jsonl"))
            return is_session and _may_start_with(name, id_start)

        alike: dict[str, list[ChatFile]] = {}
        for root in self._roots:
            for name in files.names_in(f"{root}/tmp"):
                if usual_for and _is_marked_as_another(f"{root}/tmp/{name}", usual_for):
                    continue
                folder = os.path.realpath(f"{root}/tmp/{name}/chats")
                for path, status in files_in(folder, is_wanted):
                    chat = ChatFile(path, status, self.cwd_of(path))
                    alike.setdefault(_short_id(path), []).append(chat)
        return [chat for group in alike.values() for chat in _current(group)]

    def cwd_of(self, path: str) -> str:
        """The project of a session file, as far as the folder that it lies in tells."""
        folder = path.rpartition("/chats/")[0]
        if folder and folder not in self._cwds:
            self._cwds[folder] = _marked_project(folder) or self.project_named(os.path.basename(folder))
        return self._cwds.get(folder, "")

    def project_named(self, name_or_hash: str) -> str:
        return self._projects.get(name_or_hash, "")

    @cached_property
    def _projects(self) -> dict[str, str]:
        """Paths by folder name. An old folder has the hash of a path, which can only be tried against it."""
        import hashlib  # 3 ms, and only old folders need it

        registered: Record = {}
        candidates = [paths.cwd(), paths.home()]
        for root in self._roots:
            registered |= mapping(mapping(records.parse(_read(f"{root}/projects.json"))).get("projects"))
            candidates += mapping(records.parse(_read(f"{root}/trustedFolders.json")))
        by_hash = {
            hashlib.sha256(path.encode("utf-8", "replace")).hexdigest(): path
            for path in [*candidates, *registered]
        }
        return by_hash | {name: path for path, name in registered.items() if string(name)}


def _short_id(path: str) -> str:
    return path.rpartition(".")[0][-_SHORT_ID:].lower()


def _may_start_with(name: str, id_start: str) -> bool:
    return _short_id(name).startswith(id_start[:_SHORT_ID].lower())


def _is_hashed(path: str) -> bool:
    return len(os.path.basename(path.rpartition("/chats/")[0])) == 64


def _current(alike: list[ChatFile]) -> list[ChatFile]:
    """Resuming a `.json` leaves a `.jsonl` beside it, and an upgrade copies each hashed folder."""
    if len(alike) == 1:
        return alike
    if len({(os.path.basename(chat.path), chat.status.st_size) for chat in alike}) == 1:
        return [min(alike, key=lambda chat: _is_hashed(chat.path))]
    by_id: dict[bytes | str, list[tuple[_Standing, str, ChatFile]]] = {}
    for chat in alike:
        edges = _edges(chat)
        named = re.search(rb'"sessionId"\s*:\s*"([^"]+)', edges)
        standing = _Standing(
            has_reply=b'"gemini"' in edges or chat.status.st_size > len(edges),
            last_updated=max(re.findall(rb'"lastUpdated"\s*:\s*"([^"]+)', edges), default=b""),
            is_log=chat.path.endswith(".jsonl"),
            is_in_named_folder=not _is_hashed(chat.path),
        )
        by_id.setdefault(named[1] if named else chat.path, []).append((standing, chat.path, chat))
    return [chat for _, _, chat in map(max, by_id.values())]


def _edges(chat: ChatFile) -> bytes:
    """The start and the end of a file, which is where its dates are."""
    try:
        with records.opened(chat.path, _EDGE) as file:
            start = file.read(_EDGE)
            file.seek(max(len(start), chat.status.st_size - _EDGE))
            return start + file.read(_EDGE)
    except OSError:
        return b""
