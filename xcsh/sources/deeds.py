"""What a session did: the files that it edited, and the commands that it ran."""

import os

from xcsh.fields import Record, mapping, string
from xcsh.session import edited_files


class Deeds:
    def __init__(self, cwd: str) -> None:
        self._cwd = cwd
        self._awaited: dict[str, Record] = {}  # an edit counts once its result shows that it was made
        self._edited: set[str] = set()
        self._commands: set[str] = set()

    def add_call(self, call: Record) -> None:
        name = call.get("name")
        if name == "bash":
            self.add_command(mapping(call.get("arguments")).get("command"))
        elif name in edited_files.TOOLS:
            self._awaited[string(call.get("id"))] = call

    def add_command(self, command: object) -> None:
        if command and isinstance(command, str):
            self._commands.add(command)

    def add_result(self, call_id: str, result: Record) -> None:
        if call := self._awaited.pop(call_id, None):
            self._edited.update(edited_files.paths_changed(call, result))

    @property
    def edited(self) -> list[str]:
        """Whole paths, if the session's folder is known."""
        at_home = (os.path.expanduser("~") + path[1:] if path[:2] == "~/" else path for path in self._edited)
        return sorted({os.path.normpath(os.path.join(self._cwd, path)) for path in at_home})

    @property
    def commands(self) -> list[str]:
        return sorted(self._commands)
