"""What a branch means: the messages that a model sees, and the settings in force."""

from __future__ import annotations

from xcsh.fields import mapping, records, string, text_block
from xcsh.session.tree import last
from xcsh.text import parse_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from xcsh.fields import Record
    from xcsh.session.tree import Entry, Session

_SPEAKING = {"message", "custom_message", "branch_summary"}
_EDITABLE = ("user", "assistant", "toolResult", "custom")
_TRANSIENT = ("prewalk-plan", "vibe-mode-context")


class Context:
    """A snapshot of the active branch. With `whole`, compacted and cleared turns are in it too."""

    def __init__(self, session: Session, *, whole: bool = False) -> None:
        self.branch = session.branch(session.leaf)
        settings = [entry for entry in self.branch if entry.kind != "message"]
        level, mode = last(settings, "thinking_level_change"), last(settings, "mode_change")
        self.thinking = (string(level.record.get("thinkingLevel")) or "off") if level else None
        self.mode = (string(mode.record.get("mode")) if mode else "") or "none"
        self.model = _model(self.branch)
        self.todos = _todos(self.branch)
        self.entries = (
            [entry for entry in self.branch if entry.kind in _SPEAKING or entry.kind == "compaction"]
            if whole
            else _selected(self.branch)
        )
        edits = [entry.record for entry in settings if entry.kind == "context_edit" and not whole]
        self._edits = {string(edit.get("targetId")): edit.get("replacement") for edit in edits}

    def prompts(self) -> Iterator[Entry]:
        """The branch's user messages, compacted ones included."""
        return (entry for entry in self.branch if entry.role == "user")

    def messages(self) -> Iterator[Record]:
        for entry in self.entries:
            yield from self.messages_of(entry)

    def messages_of(self, entry: Entry) -> list[Record]:
        messages = _messages(entry.read())
        if entry.id not in self._edits:
            return messages
        if self._edits[entry.id] is None:
            return []
        content = mapping(self._edits[entry.id]).get("content") or []
        if isinstance(content, str) and entry.role in ("assistant", "toolResult"):
            content = [text_block(content)]
        return [{**m, "content": content} if m.get("role") in _EDITABLE else m for m in messages]


def _selected(branch: list[Entry]) -> list[Entry]:
    """The entries that the last compaction or `/clear` leaves, in the order the model reads them."""
    first: list[Entry] = []
    cuts = [index for index, entry in enumerate(branch) if entry.kind in ("compaction", "reset_boundary")]
    rest = branch[cuts[-1] + 1 :] if cuts else branch
    resets = [index for index in cuts if branch[index].kind == "reset_boundary"]
    since_reset = branch[resets[-1] + 1 :] if resets else branch
    if cuts and (cut := branch[cuts[-1]]).kind == "compaction":
        before = since_reset[: -len(rest) - 1]
        kept_id = cut.record.get("firstKeptEntryId")
        start = next((index for index, entry in enumerate(before) if entry.id == kept_id), len(before))
        kept = [entry for entry in before[start:] if entry.role != "system"]
        if mapping(cut.record.get("details")).get("kind") == "experimental-context-rollover":
            request = [entry for entry in before if entry.role == "user"][-1:]
            kept = [entry for entry in request if entry not in kept] + kept
        first, rest = [cut], kept + rest
    notes = [entry for entry in since_reset if _is_custom(entry, "experimental_context_notes")]
    return notes[-1:] + first + [entry for entry in rest if entry.kind in _SPEAKING]


def _messages(record: Record) -> list[Record]:
    kind = record.get("type")
    if kind == "message":
        message = mapping(record.get("message"))
        if not message or message.get("retryRecovery") or message.get("customType") in _TRANSIENT:
            return []
        if message.get("content") is None and message.get("role") in ("user", "assistant", "toolResult"):
            return [{**message, "content": []}]
        return [message]

    def message_with(role: str, *names: str) -> Record:
        fields = {name: record[name] for name in names if name in record}
        return {
            "role": role,
            **fields,
            "timestamp": round(parse_time(string(record.get("timestamp"))) * 1000),
        }

    if kind == "compaction":
        system = mapping(record.get("systemMessage"))
        summary = message_with("compactionSummary", "summary", "shortSummary", "tokensBefore")
        return [system, summary] if system else [summary]
    if kind == "branch_summary" and record.get("summary"):
        return [message_with("branchSummary", "summary", "fromId")]
    if kind == "custom_message" and record.get("customType") not in _TRANSIENT:
        return [message_with("custom", "customType", "content", "display", "details", "attribution")]
    if notes := string(mapping(record.get("data")).get("text")):
        return [{**message_with("custom", "customType"), "content": notes, "display": False}]
    return []


def _is_custom(entry: Entry, custom_type: str) -> bool:
    return entry.kind == "custom" and entry.record.get("customType") == custom_type


def chosen_model(entry: Entry) -> tuple[str, str]:
    """Provider and model id of a `model_change` for the default role, in any agent's spelling."""
    if entry.kind != "model_change" or entry.record.get("role") not in (None, "default"):
        return "", ""
    provider, _, model = string(entry.record.get("model")).partition("/")
    if model:
        return provider, model
    return string(entry.record.get("provider")), string(entry.record.get("modelId"))


def _model(branch: list[Entry]) -> str | None:
    for entry in reversed(branch):
        if entry.role == "assistant":
            provider, model = string(entry.message.get("provider")), string(entry.message.get("model"))
        else:
            provider, model = chosen_model(entry)
        if provider and model:
            return f"{provider}/{model}"
    return None


def _todos(branch: list[Entry]) -> list[Record]:
    for entry in reversed(branch):
        if entry.tool in ("todo", "todo_write") and not entry.message.get("isError"):
            state = mapping(entry.message.get("details"))
        elif _is_custom(entry, "user_todo_edit"):
            state = mapping(entry.record.get("data"))
        else:
            continue
        if isinstance(state.get("phases"), list) and state.get("op") != "view":
            phases = records(state["phases"])
            return _unfinished(phases) if entry.tool == "todo_write" else phases
    return []


def _unfinished(phases: list[Record]) -> list[Record]:
    kept = []
    for phase in phases:
        tasks = [t for t in records(phase.get("tasks")) if t.get("status") not in ("completed", "abandoned")]
        if tasks:
            kept.append({**phase, "tasks": tasks})
    return kept
