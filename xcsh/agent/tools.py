"""The five tools, and the system prompt that goes with them."""

from __future__ import annotations

import itertools
import os
from typing import TYPE_CHECKING

from xcsh import files, paths
from xcsh.agent.cancel import Cancel
from xcsh.agent.shell import OUTPUT_LIMIT, Command
from xcsh.errors import XcshError, describe
from xcsh.fields import integer, mapping, records, string

if TYPE_CHECKING:
    from xcsh.fields import Record

_TEXT, _NUMBER = {"type": "string"}, {"type": "integer"}
_STATUSES = ["pending", "in_progress", "completed"]
_READ_ONLY = ("read", "todo_write")


def _object(required: Record, optional: Record | None = None) -> Record:
    return {"type": "object", "properties": required | (optional or {}), "required": list(required)}


def _list_of(**fields: Record) -> Record:
    return {"type": "array", "items": _object(fields)}


_TOOLS = {
    "read": (
        "Read a text file, or list a folder. offset is the first line, from 1; limit is the number of lines.",
        _object({"path": _TEXT}, {"offset": _NUMBER, "limit": _NUMBER}),
    ),
    "write": ("Create or replace a file.", _object({"path": _TEXT, "content": _TEXT})),
    "edit": (
        "Change a file. Each oldText must occur in it exactly once.",
        _object({"path": _TEXT, "edits": _list_of(oldText=_TEXT, newText=_TEXT)}),
    ),
    "bash": (
        "Run a shell command. timeout is in seconds.",
        _object({"command": _TEXT}, {"timeout": _NUMBER}),
    ),
    "todo_write": (
        "Replace the todo list.",
        _object({"todos": _list_of(content=_TEXT, status={"type": "string", "enum": _STATUSES})}),
    ),
}


def declarations(*, planning: bool) -> list[Record]:
    names = _READ_ONLY if planning else _TOOLS
    return [{"name": name, "description": _TOOLS[name][0], "parameters": _TOOLS[name][1]} for name in names]


def system_prompt(cwd: str, *, planning: bool) -> str:
    parts = [f"You are a coding assistant working in {cwd}. Use the tools you are given now, and be brief."]
    if planning:
        parts.append("Plan mode is on: read and plan, but change nothing.")
    guide = os.path.join(cwd, "AGENTS.md")
    if os.path.isfile(guide) and _inside(guide, cwd) and os.access(guide, os.R_OK):
        text = files.read_bytes(guide, 200_000).decode("utf-8-sig", "replace")
        parts.append(f"The project's AGENTS.md says:\n\n{text}")
    return "\n\n".join(parts)


def _inside(path: str, folder: str) -> bool:
    return paths.within(paths.resolved(path), paths.resolved(folder))


class ToolRun:
    """One call. `asks` says whether the user must allow it first."""

    def __init__(self, call: Record, cwd: str) -> None:
        self.name, self.arguments, self.cwd = string(call.get("name")), mapping(call.get("arguments")), cwd
        if self.name == "edit" and "oldText" in self.arguments:  # the form that older histories teach
            self.arguments = {"path": self.arguments.get("path"), "edits": [self.arguments]}
        self.path = os.path.join(cwd, _expanded(string(self.arguments.get("path"))))
        self.asks = self.name not in _READ_ONLY or (self.name == "read" and not _inside(self.path, cwd))
        self.command = Command(
            string(self.arguments.get("command")), cwd, max(integer(self.arguments.get("timeout")), 0)
        )
        self.details: Record = {}
        self.result: tuple[str, bool] | None = None  # text, and whether it failed

    def refusal(self, *, planning: bool) -> str:
        """Why it cannot run, if it cannot."""
        if self.name not in _TOOLS:
            return f"There is no tool {self.name}. The tools are {', '.join(_TOOLS)}."
        if planning and self.name not in _READ_ONLY:
            return "Plan mode allows reading only."
        schema = _TOOLS[self.name][1]
        for key in schema["required"]:
            kind = schema["properties"][key]["type"]
            if not isinstance(self.arguments.get(key), str if kind == "string" else list):
                return f"The argument {key} must be given, as a JSON {kind}."
        return ""

    def run(self, cancel: Cancel) -> None:
        try:
            text = self._bash(cancel) if self.name == "bash" else getattr(self, f"_{self.name}")()
            self.result = text, False
        except XcshError as error:
            self.result = str(error), True
        except Exception as error:
            self.result = describe(error), True

    def _read(self) -> str:
        if os.path.isdir(self.path):
            names = sorted(entry.name + "/" * entry.is_dir() for entry in os.scandir(self.path))
            return "\n".join(names)[:OUTPUT_LIMIT]
        first = max(integer(self.arguments.get("offset")), 1)
        most = max(integer(self.arguments.get("limit")), 0) or 2000
        text = ""
        with open(self.path, encoding="utf-8", errors="replace", opener=files.open_regular) as file:
            lines = itertools.islice(iter(lambda: file.readline(OUTPUT_LIMIT), ""), first - 1, None)
            for number, line in enumerate(lines, first):
                if "\0" in line:
                    raise XcshError("This is not a text file.")
                if number - first >= most or len(text) + len(line) > OUTPUT_LIMIT:
                    return f"{text}\n[There is more: go on with offset {number}.]"
                text += line
        return text

    def _write(self) -> str:
        os.makedirs(os.path.dirname(self.path), exist_ok=True)
        self._save(self.arguments["content"].encode(errors="replace"))
        return f"Wrote {self.arguments['path']}."

    def _edit(self) -> str:
        content = files.read_bytes(self.path)
        for edit in map(mapping, self.arguments["edits"] or [None]):
            if not isinstance(edit.get("newText"), str) or not string(edit.get("oldText")):
                raise XcshError("Each edit needs oldText and newText. Nothing was changed.")
            old, new = (edit[key].encode(errors="replace") for key in ("oldText", "newText"))
            if b"\r\n" in content and b"\r" not in old + new:  # `read` showed the file without them
                old, new = old.replace(b"\n", b"\r\n"), new.replace(b"\n", b"\r\n")
            if content.count(old) != 1:
                raise XcshError(f"oldText occurs {content.count(old)} times, not once. Nothing was changed.")
            content = content.replace(old, new)
        self._save(content)
        return f"Edited {self.arguments['path']}."

    def _save(self, content: bytes) -> None:
        """In place, so that links and permissions stay; and cut last, so that a full disk cannot empty it."""
        with open(os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_NONBLOCK, 0o666), "wb") as file:
            file.write(content)
            file.truncate()

    def _bash(self, cancel: Cancel) -> str:
        command = self.command
        command.run(cancel)
        output = "[Only the end of the output is kept.]\n" * command.truncated + command.output
        if command.status:
            how = "timed out" if command.timed_out else f"ended with status {command.status}"
            raise XcshError(
                f"{output}\n[The command {'was stopped' if cancel.event.is_set() else how}.]".lstrip()
            )
        return output

    def _todo_write(self) -> str:
        tasks = [
            {"id": f"task-{number}", "content": string(todo.get("content")), "status": status}
            for number, todo in enumerate(records(self.arguments["todos"]), 1)
            for status in [todo["status"] if todo.get("status") in _STATUSES else "pending"]
        ]
        self.details = {"phases": [{"id": "phase-1", "name": "Tasks", "tasks": tasks}], "storage": "session"}
        return "The todo list is saved."


def _expanded(path: str) -> str:
    return paths.home(path[2:]) if path == "~" or path.startswith("~/") else path
