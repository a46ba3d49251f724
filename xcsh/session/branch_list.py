"""A session's branches as a list to choose from."""

from collections.abc import Sequence
from typing import overload

from xcsh.fields import string, text_of, tool_calls
from xcsh.session.tree import Entry, Session
from xcsh.text import first_line

_SPEAKERS = {"user": "you", "assistant": "agent", "toolResult": "tool", "bashExecution": "shell"}


class BranchList(Sequence[str]):
    """Prompts, final replies, summaries, labels and the ends of branches. Lines are made on demand."""

    def __init__(self, session: Session) -> None:
        self._labels = session.labels
        self._active = {entry.id for entry in session.branch(session.leaf)}
        followed: set[str | None] = set()  # by a message, at once or after other entries
        for entry in reversed(session.entries.values()):
            if entry.kind == "message" or entry.id in followed:
                followed.add(entry.parent)
        children: dict[str | None, list[Entry]] = {}
        nearest: dict[str | None, str | None] = {}
        for entry in session.entries.values():
            above = nearest.get(entry.parent)
            if self._shows(entry) or (entry.id not in followed and entry.kind == "message"):
                nearest[entry.id] = entry.id
                children.setdefault(above, []).append(entry)
            else:
                nearest[entry.id] = above
        self.entries: list[Entry] = []
        self._indents: list[str] = []
        stack = _indented(children.get(None, []), "")
        while stack:
            entry, indent = stack.pop()
            self.entries.append(entry)
            self._indents.append(indent)
            stack += _indented(children.get(entry.id, []), indent)
        here = nearest.get(session.leaf)
        self.current = next((index for index, entry in enumerate(self.entries) if entry.id == here), 0)

    def _shows(self, entry: Entry) -> bool:
        if self._labels.get(entry.id):
            return True
        if entry.role == "assistant":
            return b'"toolCall"' not in entry.line
        return entry.role == "user" or entry.kind in ("compaction", "branch_summary")

    def __len__(self) -> int:
        return len(self.entries)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[str]: ...
    def __getitem__(self, index: int | slice) -> str | Sequence[str]:
        if isinstance(index, slice):
            return [self[at] for at in range(len(self))[index]]
        entry = self.entries[index]
        message, label = entry.message, self._labels.get(entry.id)
        calls = " ".join(string(call.get("name")) for call in tool_calls(message))
        text = text_of(message) or string(entry.record.get("summary") or message.get("command")) or calls
        speaker = _SPEAKERS.get(entry.role) or (entry.role or entry.kind).replace("_", " ")
        mark, tag = "*" if entry.id in self._active else " ", f"[{first_line(label, 40)}] " if label else ""
        said = first_line(text) or f"({string(message.get('stopReason')) or 'empty'})"
        return f"{mark} {self._indents[index]}{tag}{speaker}: {said}"


def _indented(siblings: list[Entry], indent: str) -> list[tuple[Entry, str]]:
    """Only a fork in the tree indents, and `+` marks where each of its branches starts."""
    indent = indent.replace("+", "│")[-24:] + ("+ " if len(siblings) > 1 else "")
    return [(entry, indent) for entry in reversed(siblings)]
