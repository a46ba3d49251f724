"""The five tools: how they are declared, and one call from its check to its result."""

import os
from typing import NamedTuple

from xcsh import files, paths
from xcsh.agent import edits, excerpt, saving
from xcsh.agent.cancel import Cancel
from xcsh.agent.shell import Command, Workplace
from xcsh.errors import XcshError, describe
from xcsh.fields import Record, integer, mapping, records, string

_TEXT, _INTEGER, _NUMBER = {"type": "string"}, {"type": "integer"}, {"type": "number"}
_LINES_AT_ONCE = 2000
_STATUSES = ["pending", "in_progress", "completed"]
_READ_ONLY = ("read", "todo_write")


class _Tool(NamedTuple):
    description: str
    parameters: Record


def _object(required: Record, optional: Record | None = None) -> Record:
    return {"type": "object", "properties": required | (optional or {}), "required": list(required)}


def _list_of(**fields: Record) -> Record:
    return {"type": "array", "items": _object(fields)}


_TOOLS = {
    "read": _Tool(
        "Read a text file, or list a folder. offset is the first line, from 1; limit is the number of lines.",
        _object({"path": _TEXT}, {"offset": _INTEGER, "limit": _INTEGER}),
    ),
    "write": _Tool("Create or replace a file.", _object({"path": _TEXT, "content": _TEXT})),
    "edit": _Tool(
        "Change a file. Each oldText must occur in it exactly once.",
        _object({"path": _TEXT, "edits": _list_of(oldText=_TEXT, newText=_TEXT)}),
    ),
    "bash": _Tool(
        "Run a shell command. timeout is in seconds.",
        _object({"command": _TEXT}, {"timeout": _NUMBER}),
    ),
    "todo_write": _Tool(
        "Replace the todo list.",
        _object({"todos": _list_of(content=_TEXT, status={"type": "string", "enum": _STATUSES})}),
    ),
}


def declarations(*, planning: bool) -> list[Record]:
    names = _READ_ONLY if planning else _TOOLS
    return [{"name": name, **_TOOLS[name]._asdict()} for name in names]


class Change(NamedTuple):
    """What a `write` or an `edit` would do to its file."""

    old: bytes | None  # None if there is no file yet
    new: bytes


class Result(NamedTuple):
    text: str
    failed: bool


class ToolRun:
    """One call. Until `run` it changes nothing, so all that an approval shows can be asked of it first."""

    def __init__(self, call: Record, place: Workplace) -> None:
        self.call, self._place = call, place
        self.name, self.arguments = string(call.get("name")), mapping(call.get("arguments"))
        if self.name == "edit" and "oldText" in self.arguments:  # the form that older histories teach
            self.arguments = {"path": self.arguments.get("path"), "edits": [self.arguments]}
        # Through symlinks, and only once: the file that is approved is the file that is used.
        self.path = paths.resolved(os.path.join(place.cwd, _expanded(string(self.arguments.get("path")))))
        self.command: Command | None = None
        if self.name == "bash":
            line = string(self.arguments.get("command"))
            self.command = Command(line, place, self.arguments.get("timeout") or 0)
        self.details: Record = {}
        self.result: Result | None = None

    @property
    def only_reads(self) -> bool:
        return self.name in _READ_ONLY

    @property
    def asks(self) -> bool:
        """Whether the user must allow it first."""
        if self.name == "read":
            return not paths.within(self.path, paths.resolved(self._place.cwd))
        return not self.only_reads

    def refusal(self, *, planning: bool) -> str:
        """Why it cannot run, if it cannot. This tells nothing of any file, so it needs no approval."""
        if self.name not in _TOOLS:
            return f"There is no tool {self.name}. The tools are {', '.join(_TOOLS)}."
        if planning and not self.only_reads:
            return "Plan mode allows reading only."
        schema = _TOOLS[self.name].parameters
        for key, wanted in schema["properties"].items():
            value = self.arguments.get(key)
            if (value is not None or key in schema["required"]) and not _has_type(value, wanted["type"]):
                return f"The argument {key} must be given as a JSON {wanted['type']}."
        return ""

    def change(self) -> Change | None:
        """What it would do to the file at `path` now; None for a tool that writes none.

        For a call that would fail, this raises the XcshError, OSError or ValueError that it would fail with.
        """
        if self.name == "write":
            old = files.read_bytes(self.path) if os.path.lexists(self.path) else None
            new = self.arguments["content"].encode(errors="replace")
        elif self.name == "edit":
            old = files.read_bytes(self.path)
            new = edits.edited(old, self.arguments["edits"])
        else:
            return None
        edits.refuse_stand_ins(old or b"", new)
        return Change(old, new)

    def run(self, cancel: Cancel) -> None:
        try:
            self.result = Result(self._carry_out(cancel), failed=False)
        except XcshError as error:
            self.result = Result(str(error), failed=True)
        except Exception as error:
            self.result = Result(describe(error), failed=True)

    def _carry_out(self, cancel: Cancel) -> str:
        if self.command:
            return _bash(self.command, cancel)
        if change := self.change():
            saving.save(self.path, change.new)
            return f"{'Wrote' if self.name == 'write' else 'Edited'} {self.arguments['path']}."
        return self._read() if self.name == "read" else self._todo_write()

    def _read(self) -> str:
        if os.path.isdir(self.path):
            return excerpt.of_folder(self.path, self._place.without_keys)
        first = max(integer(self.arguments.get("offset")), 1)
        most = max(integer(self.arguments.get("limit")), 0) or _LINES_AT_ONCE
        return excerpt.of_file(self.path, first, most, self._place.without_keys)

    def _todo_write(self) -> str:
        tasks = [
            {"id": f"task-{number}", "content": string(todo.get("content")), "status": status}
            for number, todo in enumerate(records(self.arguments["todos"]), 1)
            for status in [todo["status"] if todo.get("status") in _STATUSES else "pending"]
        ]
        self.details = {"phases": [{"id": "phase-1", "name": "Tasks", "tasks": tasks}], "storage": "session"}
        return "The todo list is saved."


def _bash(command: Command, cancel: Cancel) -> str:
    edits.refuse_stand_ins(b"", command.line.encode(errors="replace"))  # a command can write files too
    command.run(cancel)
    output = command.output
    if command.truncated:
        output = f"[Only the end of the output is kept.]\n{output}"
    if command.status:
        how = "timed out" if command.timed_out else f"ended with status {command.status}"
        raise XcshError(
            f"{output}\n[The command {'was stopped' if cancel.event.is_set() else how}.]".lstrip()
        )
    return output


def _has_type(value: object, json_type: str) -> bool:
    if json_type == "integer":
        return integer(value) == value
    if json_type == "number":
        return isinstance(value, int | float)
    return isinstance(value, str if json_type == "string" else list)


def _expanded(path: str) -> str:
    return paths.home(path[2:]) if path == "~" or path.startswith("~/") else path
