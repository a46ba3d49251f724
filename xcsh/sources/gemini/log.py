"""Replaying a Gemini CLI session file, which is a log of changes to a list of messages."""

from collections.abc import Iterator

from xcsh.fields import Record, mapping, records, string
from xcsh.sources.parts import parts_of, responses_in, spoken, typed


def is_summary(message: Record) -> bool:
    """Whether a message is what a compaction puts in place of the older turns."""
    text = spoken(parts_of(message.get("content"))).strip()
    is_snapshot = text.startswith("<state_snapshot>") or text.endswith("</state_snapshot>")
    return message.get("type") == "user" and is_snapshot


def _is_turn(message: Record) -> bool:
    """Gemini CLI gives the model neither its own notices nor the user's commands."""
    if message.get("type") != "user":
        return message.get("type") == "gemini"
    parts = parts_of(message.get("content"))
    words = typed(parts)
    if words:
        return bool(responses_in(parts)) or not words.startswith(("/", "?"))
    return any("text" not in part for part in parts)


def _strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


class Log:
    """It keeps the messages that are removed, with the one that each of them followed."""

    def __init__(self) -> None:
        self.header: Record = {}
        self.messages: dict[str, Record] = {}
        self.copies: dict[str, list[str]] = {}  # what each compaction wrote after its summary
        self._followed: dict[str, str] = {}
        self._active: dict[str, None] = {}  # an ordered set
        self._open_summary = ""

    def apply(self, record: Record) -> None:
        if string(record.get("id")):
            self._put(record)
            return
        if isinstance(record.get("$rewindTo"), str):
            self._rewind(record["$rewindTo"])
        elif "$patch" in record:
            self._patch(mapping(record["$patch"]))
        elif "$set" in record:
            self._set(mapping(record["$set"]))
        elif "sessionId" in record:
            self._set(record)
        self._open_summary = ""

    def _put(self, message: Record) -> None:
        name = message["id"]
        if name not in self.messages:
            self._followed[name] = next(reversed(self._active), "")
            if is_summary(message):
                self._open_summary, self.copies[name] = name, []
            elif self._open_summary and "model" not in message:
                self.copies[self._open_summary].append(name)
            else:
                self._open_summary = ""
        self.messages[name] = message
        self._active[name] = None

    def _rewind(self, first_removed: str) -> None:
        while self._active:
            removed, _ = self._active.popitem()
            if removed == first_removed:
                break

    def _set(self, fields: Record) -> None:
        self.header |= {key: value for key, value in fields.items() if key != "messages"}
        if isinstance(fields.get("messages"), list):
            listed = [message for message in records(fields["messages"]) if string(message.get("id"))]
            for message in listed:
                self._put(message)
            self._active = dict.fromkeys(message["id"] for message in listed)

    def _patch(self, patch: Record) -> None:
        for update in [patch, *records(patch.get("updates"))]:
            if string(update.get("id")) in self._active:
                _update(self.messages[update["id"]], update)
        for name in _strings(patch.get("removeIds")):
            self._active.pop(name, None)
        for name in _strings(patch.get("orderIds")):
            if name in self._active:
                self._active[name] = self._active.pop(name)

    def branch(self) -> list[str]:
        """The ids of the active history, after those of the turns that its summary stands for."""
        active = [name for name in self._active if _is_turn(self.messages[name])]
        compacted = []
        if active and active[0] in self.copies:
            compacted = [name for name in self._ancestors(active[0]) if name not in self._active]
        return compacted[::-1] + active

    def _ancestors(self, name: str) -> Iterator[str]:
        while name := self._followed[name]:
            yield name

    def tree(self, branch: list[str]) -> Iterator[tuple[str, str]]:
        """Each message's id and its parent's. Undone turns come straight after the one that they left."""
        parents = self._followed | dict(zip(branch, ["", *branch], strict=False))
        undone_after: dict[str, list[str]] = {name: [] for name in ["", *branch]}
        fork_of = {name: name for name in undone_after}
        for name in self.messages:
            if name not in fork_of:
                fork_of[name] = fork_of[parents[name]]
                undone_after[fork_of[name]].append(name)
        for fork, undone in undone_after.items():
            for name in filter(None, [fork, *undone]):
                yield name, parents[name]

    def is_turn(self, name: str) -> bool:
        return _is_turn(self.messages[name])


def _update(message: Record, update: Record) -> None:
    if "content" in update:
        message["content"] = update["content"]
    calls = {string(call.get("id")): call for call in records(message.get("toolCalls"))}
    for change in records(update.get("toolCalls")):
        if "result" in change and (call := calls.get(string(change.get("id")))):
            call["result"] = change["result"]
