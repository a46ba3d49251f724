"""Putting a conversation into pi's form. A source says what happened, and this makes the entries."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from xcsh.fields import Record, integer, mapping, string, text_block
from xcsh.session.versions import VERSION
from xcsh.text import iso_time

_PATCHED_FILE = r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)"
_decode = json.JSONDecoder(parse_constant=lambda _: None).decode


class Tool(NamedTuple):
    """One of an agent's tools as one of ours, with our names for its arguments.

    Ours are `bash` (command), `read` (path), `write` (path, content) and `edit`: path, and either `edits`,
    a list of oldText and newText, or `patch`, the text of a patch that may span several files.
    """

    name: str
    arguments: dict[str, str]


class Usage(NamedTuple):
    input: object = 0  # without the cached tokens
    output: object = 0
    cache_read: object = 0
    cache_write: object = 0
    cost: object = 0

    @classmethod
    def from_whole_input(cls, sent: int, output: int, cache_read: int, cache_write: int = 0) -> "Usage":
        """For an agent that counts the cached tokens among those that were sent."""
        return cls(max(sent - cache_read - cache_write, 0), output, cache_read, cache_write)

    @property
    def tokens(self) -> int:
        return (
            integer(self.input) + integer(self.output) + integer(self.cache_read) + integer(self.cache_write)
        )

    def stored(self) -> Record:
        total = self.cost if isinstance(self.cost, (int, float)) else 0
        return {
            "input": integer(self.input),
            "output": integer(self.output),
            "cacheRead": integer(self.cache_read),
            "cacheWrite": integer(self.cache_write),
            "totalTokens": self.tokens,
            "cost": {"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, "total": total},
        }


NO_USAGE = Usage()


class Transcript:
    """Each entry follows the one before, unless `leaf` is moved first.

    An id must be the same at every reading: the agent's own, or one made from a position. Times are seconds
    since 1970.
    """

    def __init__(self, agent: str, tools: dict[str, Tool]) -> None:
        self._agent, self._tools = agent, tools
        self.id = self.cwd = self.title = ""
        self.created = 0.0
        self.forked_from = ""
        self.git_branch = ""
        self.unlisted = False  # it opens by id, but no list or search has it
        self.total: Usage | None = None  # only where the replies' own figures do not add up to it
        self.leaf: str | None = None
        self.entries: dict[str, Record] = {}
        self._tools_called: dict[str, str] = {}  # by call id
        self._ends: dict[str, str | None] = {}  # the entry at which each of the agent's records leaves off
        self._lost_lines: list[int] = []
        self._lost_records = 0

    def lose_line(self, number: int) -> None:
        """Note a damaged line, so that the user is told."""
        self._lost_lines.append(number)

    def lose_record(self) -> None:
        """The same for damage that has no line number in the session's own file."""
        self._lost_records += 1

    def follow(self, record_id: object) -> None:
        """For an agent whose records name a parent: go on from where that record left off.

        No parent starts a new root. After an unknown one, whose line was lost, the branch just goes on.
        """
        self.leaf = self._ends.get(string(record_id), self.leaf) if record_id else None

    def mark(self, record_id: str) -> None:
        """A record leaves off at the leaf, whether it made several entries or none."""
        self._ends[record_id] = self.leaf

    def backwards(self, leaf: str | None) -> Iterator[Record]:
        """The entries of a branch, from its leaf upwards."""
        while leaf:
            yield (entry := self.entries[leaf])
            leaf = entry["parentId"]

    def finished(self) -> Iterator[Record]:
        """What `Source.entries` gives. The active branch ends at `leaf`."""
        own_id = self.id.lstrip("-")  # on a command line, it must not be an option
        header = {"type": "session", "version": VERSION, "id": own_id, "timestamp": iso_time(self.created)}
        optional = {"title": self.title, "parentSession": self.forked_from, "gitBranch": self.git_branch}
        header |= {"cwd": self.cwd, "agent": self._agent}
        header |= {key: value for key, value in optional.items() if value}
        if self.unlisted:
            header["unlisted"] = True
        if self._lost_lines:
            header["lostLines"] = self._lost_lines
        if self._lost_records:
            header["lostRecords"] = self._lost_records
        yield header | ({"totalUsage": self.total.stored()} if self.total else {})
        if self.entries and self.leaf != next(reversed(self.entries)):
            self.add("custom", "leaf", self.created, customType="xcsh_leaf")
        yield from self.entries.values()

    def add(self, kind: str, entry_id: str, moment: float, **fields: object) -> Record:
        entry = self._append(kind, entry_id)
        entry.update(timestamp=iso_time(moment), **fields)
        return entry

    def _append(self, kind: str, entry_id: str) -> Record:
        """An id that is taken gets a number, so one of the agent's records can become several entries."""
        if not entry_id or entry_id in self.entries:
            entry_id = f"{entry_id}+{len(self.entries)}"
        entry = {"type": kind, "id": entry_id, "parentId": self.leaf}
        self.entries[entry_id], self.leaf = entry, entry_id
        return entry

    def _add_message(self, entry_id: str, moment: float, message: Record) -> Record:
        message["timestamp"] = integer(round(moment * 1000))
        entry = self._append("message", entry_id)
        entry["timestamp"], entry["message"] = iso_time(moment), message
        return message

    def stored_usage(self, usage: Usage) -> Record:
        return usage.stored()

    def wants_output(self, call_id: str) -> bool:
        """If not, a source may give the call's result no content."""
        return True

    def prompt(self, entry_id: str, moment: float, content: list[Record]) -> None:
        """Only what the user wrote or attached. Without that, there is no entry."""
        if content:
            self._add_message(entry_id, moment, {"role": "user", "content": content})

    def reply(
        self, entry_id: str, moment: float, content: list[Record], model: str, usage: Usage | None = None
    ) -> Record:
        """Returns the message, so that a source can add to it, or say how it really ended.

        `model` is `provider/id`, or an id alone.
        """
        provider, _, name = model.partition("/") if "/" in model else (self._agent, "", model)
        message = {
            "role": "assistant",
            "content": content,
            "api": self._agent,  # no API of ours, so a signature in it is never sent on
            "provider": provider,
            "model": name,
            "usage": self.stored_usage(usage or NO_USAGE),
            "stopReason": "toolUse" if "toolCall" in [block["type"] for block in content] else "stop",
        }
        return self._add_message(entry_id, moment, message)

    def call(self, call_id: str, name: str, arguments: object) -> Record:
        """A block for a reply. `arguments` is an object, or one as JSON text."""
        given = _as_object(arguments)
        if tool := self._tools.get(name):
            name, given = tool.name, _renamed(given, tool.arguments)
        self._tools_called[call_id] = name
        return {"type": "toolCall", "id": call_id, "name": name, "arguments": given}

    def tool_of(self, call_id: str) -> str:
        return self._tools_called.get(call_id, "")

    def result(
        self, entry_id: str, moment: float, call_id: str, content: list[Record], *, failed: bool = False
    ) -> None:
        message = {
            "role": "toolResult",
            "toolCallId": call_id,
            "toolName": self.tool_of(call_id),
            "content": content,
            "isError": failed,
        }
        self._add_message(entry_id, moment, message)

    def shell(self, entry_id: str, moment: float, command: str, output: str) -> Record:
        """A command that the user ran. Returns the message."""
        fields = {"command": command, "output": output, "cancelled": False, "truncated": False}
        return self._add_message(entry_id, moment, {"role": "bashExecution", **fields})

    def compaction(
        self, entry_id: str, moment: float, summary: str, first_kept: str = "", *, summary_last: bool = False
    ) -> None:
        """From here on the model gets the summary, and the branch from `first_kept`, if that is given."""
        entry = self.add("compaction", entry_id, moment, summary=summary, tokensBefore=0)
        entry["firstKeptEntryId"] = first_kept or entry["id"]
        if first_kept and summary_last:
            entry["summaryLast"] = True

    def leave_out(self, entry_id: str, moment: float, target: str) -> None:
        """Take one message out of what the next compaction keeps."""
        self.add("context_edit", entry_id, moment, targetId=target, replacement=None)


def texts(*values: object) -> list[Record]:
    """A text block for each string that says something."""
    return [text_block(text) for text in values if isinstance(text, str) and text.strip()]


def thoughts(*values: object) -> list[Record]:
    """A thinking block for each string that says something."""
    return [{"type": "thinking", "thinking": block["text"]} for block in texts(*values)]


def picture(mime_type: object, data: object) -> list[Record]:
    """An image block, if the attachment is a picture and has its bytes."""
    is_picture = string(mime_type).startswith("image/") and string(data)
    return [{"type": "image", "mimeType": mime_type, "data": data}] if is_picture else []


def model_name(provider: object, model: object) -> str:
    return "/".join(filter(None, (string(provider), string(model))))


def _as_object(arguments: object) -> Record:
    if not isinstance(arguments, str):
        return mapping(arguments)
    try:
        parsed = _decode(arguments)
    except (ValueError, RecursionError):
        parsed = None
    return parsed if isinstance(parsed, dict) else {"input": arguments}


def _renamed(arguments: Record, names: dict[str, str]) -> Record:
    """Our edit takes a list of replacements, where most agents take one."""
    ours = {names.get(key, key): value for key, value in arguments.items()}
    if isinstance(edits := ours.get("edits"), list):
        ours["edits"] = [
            {names.get(key, key): value for key, value in mapping(edit).items()} for edit in edits
        ]
    elif "oldText" in ours or "newText" in ours:
        ours["edits"] = [{key: string(ours.pop(key, "")) for key in ("oldText", "newText")}]
    elif "patch" in ours and (first_file := re.search(_PATCHED_FILE, string(ours["patch"]))):
        ours.setdefault("path", first_file[1].strip())
    return ours
