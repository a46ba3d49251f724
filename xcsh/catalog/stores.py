"""The folders that hold sessions, and the files in them."""

from __future__ import annotations

import os

from xcsh import files, paths
from xcsh.errors import UsageError
from xcsh.fields import string
from xcsh.session import dialects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Project:
    """A working folder. Sessions belong to it by their header's cwd, however that is spelled."""

    def __init__(self, cwd: str) -> None:
        self.cwd = paths.resolved(cwd)
        self._known: dict[object, bool] = {self.cwd: True}

    def __contains__(self, cwd: object) -> bool:
        if cwd not in self._known:
            self._known[cwd] = paths.resolved(str(cwd)) == self.cwd
        return self._known[cwd]


class Stores:
    """Every agent's store, or the one flat folder that replaces them all."""

    def __init__(self, session_dir: str = "") -> None:
        self.session_dir = session_dir and paths.absolute(session_dir)
        if os.path.isfile(self.session_dir):
            raise UsageError(f"--session-dir needs a folder, and {session_dir} is a file.")
        self._roots = {} if session_dir else dialects.store_roots()

    def owner(self, path: str) -> str:
        """The agent whose store holds the file, if that is known."""
        return self._roots.get(os.path.dirname(os.path.dirname(path)), "")

    def in_project_folder(self, path: str) -> bool:
        return os.path.dirname(os.path.dirname(path)) in self._roots

    def folder_for(self, cwd: str) -> str:
        """Where a new session of this project goes."""
        name = os.fsencode(dialects.folder_name(cwd))[-255:].decode(errors="ignore")
        return self.session_dir or os.path.realpath(paths.home(".xcsh/agent/sessions", name))

    def folders(self, usual_for: str = "") -> list[str]:
        """All of them, or those that a project's sessions are normally in."""
        if self.session_dir:
            return [self.session_dir]
        usual = {dialects.folder_name(usual_for, agent) for agent in dialects.DIALECTS}
        found = _flat_folders()
        for root in self._roots:
            for name in usual if usual_for else files.names_in(root):
                folder = f"{root}/{name}"
                found.append(os.path.realpath(folder) if os.path.islink(folder) else folder)
        return found

    def files(
        self, usual_for: str = "", wanted: Callable[[str], bool] | None = None
    ) -> dict[str, os.stat_result]:
        """Every regular `*.jsonl` file, by its real path."""
        found = {}
        for folder in self.folders(usual_for):
            try:
                fd = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            except OSError:
                continue
            for entry in os.scandir(fd):  # by descriptor, a stat does not walk the whole path again
                name = entry.name
                if name.endswith(".jsonl") and not name.startswith((".", "__advisor")):
                    try:
                        if (not wanted or wanted(name)) and entry.is_file():
                            path = f"{folder}/{name}"
                            found[os.path.realpath(path) if entry.is_symlink() else path] = entry.stat()
                    except OSError:
                        continue
            os.close(fd)
        return found


def _flat_folders() -> list[str]:
    """Session folders that pi or oh-my-pi has been told to use."""
    found = [os.environ.get("PI_CODING_AGENT_SESSION_DIR", "")]
    try:
        settings = files.read_bytes(f"{dialects.pi_agent_dir()}/settings.json")
    except OSError:
        settings = b""
    if b'"sessionDir"' in settings:
        from xcsh.session.records import parse

        found.append(string((parse(settings) or {}).get("sessionDir")))
    return [paths.absolute(folder) for folder in found if folder]
