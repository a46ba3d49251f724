"""opencode's messages as entries. Its three formats store much the same messages in different places."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from xcsh.fields import Record, integer, mapping, records, string, text_of
from xcsh.session import edited_files
from xcsh.sources.brief import BriefTranscript
from xcsh.sources.opencode.tables import seconds
from xcsh.sources.transcript import Tool, Transcript, Usage, model_name, picture, texts, thoughts

_PATCH = Tool("edit", {"patchText": "patch"})
_EDIT = Tool("edit", {"filePath": "path", "oldString": "oldText", "newString": "newText"})
_TOOLS = {
    "shell": Tool("bash", {}),
    "read": Tool("read", {"filePath": "path"}),
    "write": Tool("write", {"filePath": "path"}),
    "edit": _EDIT,
    "multiedit": _EDIT,
    "patch": _PATCH,
    "apply_patch": _PATCH,
}
EDITING_TOOLS = tuple(name for name, tool in _TOOLS.items() if tool.name in edited_files.TOOLS)
_PLACEHOLDER_TITLE = "New session - "
_USER_RAN_A_TOOL = "The following tool was executed by the user"


class Message(NamedTuple):
    id: str
    kind: str  # the role in 1.x, the row's type in 2.x
    data: Record
    parts: list[Record]


def new_transcript(session_id: str, session: Record, created: object, *, in_brief: bool) -> Transcript:
    transcript = BriefTranscript("opencode", _TOOLS) if in_brief else Transcript("opencode", _TOOLS)
    transcript.id, transcript.cwd = session_id, string(session.get("directory"))
    transcript.created = seconds(created)
    if not string(session.get("title")).startswith(_PLACEHOLDER_TITLE):
        transcript.title = string(session.get("title"))
    return transcript


class Conversation:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._starts: dict[str, int] = {}  # how many entries came before each message
        self._last_prompt: list[Record] = []  # its parts say what the next reply really is

    def steps(self, messages: Iterable[Message], revert: Record) -> Iterator[None]:
        """Adds one message at a time. From the one that `revert` names, they are off the active branch."""
        remaining = iter(messages)
        for message in remaining:
            if message.id == revert.get("messageID"):
                yield from self._undone(message, revert.get("partID"), remaining)
                return
            self._add(message)
            yield

    def _undone(self, first: Message, part_id: object, later: Iterator[Message]) -> Iterator[None]:
        part_ids = [part.get("id") for part in first.parts]
        if part_id and part_id in part_ids[1:]:
            cut = part_ids.index(part_id)
            self._add(first._replace(parts=first.parts[:cut]))
            first = first._replace(parts=first.parts[cut:], data=first.data | {"tokens": None, "cost": 0})
        leaf = self._transcript.leaf
        self._add(first)
        yield
        yield from self.steps(later, {})
        self._transcript.leaf = leaf

    def _add(self, message: Message) -> None:
        data = message.data
        self._starts[message.id] = len(self._transcript.entries)
        moment = seconds(mapping(data.get("time")).get("created")) or self._transcript.created
        if message.kind == "user":
            self._last_prompt = message.parts
            content = texts(data.get("text")) + _content(message.parts)
            content += [block for file in records(data.get("files")) for block in _attachment(file)]
            self._transcript.prompt(message.id, moment, content)
        elif message.kind == "assistant":
            self._add_assistant(message, moment)
            self._last_prompt = []
        elif message.kind == "shell":
            output = string(mapping(data.get("output")).get("output")) or string(data.get("output"))
            ran = self._transcript.shell(message.id, moment, string(data.get("command")), output)
            if "exit" in data:
                ran["exitCode"] = integer(data["exit"])
        elif message.kind == "compaction" and data.get("status") == "completed":
            first_kept = mapping(data.get("metadata")).get("keepID")
            self._compact(message.id, moment, string(data.get("summary")), first_kept)

    def _add_assistant(self, message: Message, moment: float) -> None:
        """1.x stores a summary, and a command that the user ran, as a reply."""
        data, calls = message.data, [part for part in message.parts if part.get("type") == "tool"]
        if data.get("summary") is True:
            has_ended = data.get("finish") or mapping(data.get("time")).get("completed")
            if has_ended and not data.get("error"):
                first_kept = next(filter(None, (part.get("tail_start_id") for part in self._last_prompt)), "")
                self._compact(message.id, moment, text_of({"content": message.parts}), first_kept)
        elif calls and any(part.get("text") == _USER_RAN_A_TOOL for part in self._last_prompt):
            state = mapping(calls[0].get("state"))
            command = string(mapping(state.get("input")).get("command"))
            self._transcript.shell(message.id, moment, command, string(state.get("output")))
        else:
            self._add_reply(message, moment)

    def _compact(self, message_id: str, moment: float, summary: str, first_kept: object) -> None:
        """A summary that only the provider can read is empty, and the turns themselves stay instead."""
        if summary.strip():
            entries = self._transcript.entries
            kept = len(entries) - self._starts.get(string(first_kept), len(entries))
            kept_ids = list(islice(reversed(entries), kept))
            self._transcript.compaction(message_id, moment, summary, kept_ids[-1] if kept_ids else "")

    def _add_reply(self, message: Message, moment: float) -> None:
        """The oldest versions keep all the steps of a turn in one message. Each becomes a reply."""
        *earlier, last = _steps(message.parts)
        for parts in earlier:
            self._add_step(message, moment, parts, None)
        reply = self._add_step(message, moment, last, _usage(message.data))
        if error := mapping(message.data.get("error")):
            was_aborted = error.get("name") == "MessageAbortedError" or error.get("type") == "aborted"
            reply["stopReason"] = "aborted" if was_aborted else "error"
            reply["errorMessage"] = _error_text(error)
        elif message.data.get("finish") in ("length", "error"):
            reply["stopReason"] = message.data["finish"]

    def _add_step(self, message: Message, moment: float, parts: list[Record], usage: Usage | None) -> Record:
        content, states = [], {}
        for part in parts:
            if part.get("type") == "tool":
                call_id, state = string(part.get("callID") or part.get("id")), mapping(part.get("state"))
                name = string(part.get("tool") or part.get("name"))
                content.append(self._transcript.call(call_id, name, state.get("input")))
                states[call_id] = state
            else:
                content += _content([part])
        reply = self._transcript.reply(message.id, moment, content, _model(message.data), usage)
        for call_id, state in states.items():
            if state.get("status") in ("completed", "error"):
                output = _output(state) if self._transcript.wants_output(call_id) else []
                self._transcript.result(message.id, moment, call_id, output, failed=_failed(state))
        return reply


def _steps(parts: list[Record]) -> list[list[Record]]:
    steps: list[list[Record]] = [[]]
    for part in parts:
        if part.get("type") != "step-start":
            steps[-1].append(part)
        elif any(earlier.get("type") == "tool" for earlier in steps[-1]):
            steps.append([])
    return steps


def _content(parts: list[Record]) -> list[Record]:
    content = []
    for part in parts:
        if part.get("synthetic") or part.get("ignored"):
            continue
        if part.get("type") == "text":
            content += texts(part.get("text"))
        elif part.get("type") == "reasoning":
            content += thoughts(part.get("text"))
        elif part.get("type") == "file":
            content += _attachment(part)
        elif part.get("type") == "subtask":
            content += texts(part.get("prompt"))
    return content


def _attachment(file: Record) -> list[Record]:
    """Only a picture that is stored in the message itself. The prompt already names any other file."""
    url = string(file.get("url") or file.get("uri"))
    data = url.partition(";base64,")[2] if url.startswith("data:") else string(file.get("data"))
    return picture(file.get("mime"), data)


def _output(state: Record) -> list[Record]:
    stored = records(state.get("content")) + records(state.get("attachments"))
    return texts(state.get("output"), _error_text(state.get("error"))) + _content(stored)


def _failed(state: Record) -> bool:
    return state["status"] == "error" or integer(mapping(state.get("metadata")).get("exit")) != 0


def _error_text(error: object) -> str:
    details = mapping(mapping(error).get("data")) or mapping(error)
    return string(error) or string(details.get("message"))


def _model(data: Record) -> str:
    model = mapping(data.get("model")) or {"providerID": data.get("providerID"), "id": data.get("modelID")}
    return model_name(model.get("providerID"), model.get("id"))


def _usage(data: Record) -> Usage:
    tokens = mapping(data.get("tokens"))
    cache = mapping(tokens.get("cache"))
    output = integer(tokens.get("output")) + integer(tokens.get("reasoning"))
    return Usage(tokens.get("input"), output, cache.get("read"), cache.get("write"), data.get("cost"))
