"""What a branch means: the messages that a model sees, and the settings in force."""

from collections.abc import Iterator
from functools import cached_property

from xcsh.fields import Record, mapping, records, string, text_block
from xcsh.session.prompts import names_a_session, typed
from xcsh.session.tree import Entry, Session, last
from xcsh.text import parse_time

CLEAR_KIND = "xcsh-clear"

_SPEAKING = {"message", "custom_message", "branch_summary"}
_EDITABLE = ("user", "assistant", "toolResult", "custom")
_TRANSIENT = ("prewalk-plan", "vibe-mode-context")


class Context:
    """A snapshot of the active branch. With `whole`, compacted and cleared turns are in it too.

    `leaf` names another branch.
    """

    def __init__(self, session: Session, *, whole: bool = False, leaf: str | None = None) -> None:
        self.branch = session.branch(leaf or session.leaf)
        settings = [entry for entry in self.branch if entry.kind != "message"]
        level, mode = last(settings, "thinking_level_change"), last(settings, "mode_change")
        self.thinking = (string(level.record.get("thinkingLevel")) or "off") if level else None
        self.mode = (string(mode.record.get("mode")) if mode else "") or "none"
        self.models = models(self.branch, session)
        self.model = self.models[0] if self.models else None
        self._session, self._is_whole = session, whole
        edits = [entry.record for entry in settings if entry.kind == "context_edit" and not whole]
        self._edits = {string(edit.get("targetId")): edit.get("replacement") for edit in edits}

    @classmethod
    def through(cls, session: Session, entry_id: str) -> "Context":
        """The whole active branch, or if the entry is not on that, the newest that it is on."""
        return cls(session, whole=True, leaf=_leaf_under(session, entry_id))

    @cached_property
    def entries(self) -> list[Entry]:
        if self._is_whole:
            return list(filter(is_shown, self.branch))
        return _selected(self.branch, self._session)

    @cached_property
    def todos(self) -> list[Record]:
        return _todos(self.branch)

    def prompts(self) -> Iterator[Entry]:
        """The branch's user messages, compacted ones included."""
        return (entry for entry in self.branch if entry.role == "user")

    def first_prompt(self) -> str:
        """The first thing on the branch that the user typed, and that can name the session."""
        candidates = (
            entry for entry in self.branch if entry.role == "user" or entry.kind == "custom_message"
        )
        return next(filter(names_a_session, (typed(entry.record) for entry in candidates)), "")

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


def _leaf_under(session: Session, entry_id: str) -> str | None:
    if entry_id not in session.entries or any(entry.id == entry_id for entry in session.branch(session.leaf)):
        return session.leaf
    under = {entry_id: None}
    for entry in session.entries.values():
        if entry.parent in under:
            under[entry.id] = None
    return next(reversed(under))


def is_shown(entry: Entry) -> bool:
    """Whether the entry says something to one who reads the whole branch."""
    return entry.kind in _SPEAKING or (entry.kind == "compaction" and not stands_for_clear(entry))


def _selected(branch: list[Entry], session: Session) -> list[Entry]:
    """The entries that the last compaction or `/clear` leaves, in the order the model reads them."""
    if reset := last(branch, "reset_boundary"):
        branch = branch[branch.index(reset) + 1 :]
    notes = [entry for entry in branch if _is_custom(entry, "experimental_context_notes")][-1:]
    cuts = [entry for entry in branch if entry.kind == "compaction" and not is_stub(entry)]
    if not cuts:
        return notes + [entry for entry in branch if entry.kind in _SPEAKING]
    cut = cuts[-1]
    position = branch.index(cut)
    kept = [entry for entry in kept_by(cut, session) if entry.role != "system"]
    if is_rollover(cut):
        request = [entry for entry in branch[:position] if entry.role == "user"][-1:]
        kept = [entry for entry in request if entry not in kept] + kept
    kept, later = ([entry for entry in part if entry.kind in _SPEAKING] for part in (kept, branch[position:]))
    if cut.record.get("summaryLast"):
        return [*notes, *kept, cut, *later]
    return [*notes, cut, *kept, *later]


def kept_by(compaction: Entry, session: Session) -> list[Entry]:
    """The entries before a compaction that the model still gets word for word."""
    first = string(compaction.record.get("firstKeptEntryId"))
    # A provider's own compaction names the last entry that it covers instead.
    covered = "" if first else string(compaction.record.get("providerReplayThroughEntryId"))
    kept, entry = [], compaction
    while entry.id != first and entry.parent != covered:
        if entry.parent is None or session.entries[entry.parent].kind == "reset_boundary":
            return []
        entry = session.entries[entry.parent]
        kept.append(entry)
    return kept[::-1]


def is_stub(compaction: Entry) -> bool:
    """Whether the summary only points to history in a form that xcsh cannot replay.

    That is a provider's encrypted state, or an archive drawn as pictures. The turns themselves are still in
    the file, so such a compaction counts as absent.
    """
    preserved = mapping(compaction.record.get("preserveData"))
    return bool(preserved.get("openaiRemoteCompaction") or preserved.get("snapcompact"))


def is_rollover(compaction: Entry) -> bool:
    """Whether the agent's own notes and the last request take the place of a summary."""
    return mapping(compaction.record.get("details")).get("kind") == "experimental-context-rollover"


def stands_for_clear(entry: Entry) -> bool:
    """Whether this is the compaction by which a copy tells pi of the `/clear` that follows."""
    return entry.kind == "compaction" and mapping(entry.record.get("details")).get("kind") == CLEAR_KIND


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


def named_model(entry: Entry) -> str:
    """The `provider/id` of a reply or of a `model_change`, in any agent's spelling; else ""."""
    if entry.role == "assistant":
        provider, model = string(entry.message.get("provider")), string(entry.message.get("model"))
    elif entry.kind == "model_change":
        provider, _, model = string(entry.record.get("model")).partition("/")
        if not model:
            provider, model = string(entry.record.get("provider")), string(entry.record.get("modelId"))
    else:
        return ""
    return f"{provider}/{model}" if provider and model else ""


def chosen_model(entry: Entry) -> str:
    """The model of a `model_change` for the default role; else ""."""
    is_choice = entry.kind == "model_change" and entry.record.get("role") in (None, "default")
    return named_model(entry) if is_choice else ""


def models(branch: list[Entry], session: Session) -> list[str]:
    """The models on which the session's own agent would resume the branch, in the order it tries them."""
    for_role = default = ""
    if session.owner.keeps_chosen_model:
        change = last(branch, "model_change")
        if change and change.record.get("role") != "fallback":
            for_role = named_model(change)
        default = next(filter(None, map(chosen_model, reversed(branch))), "")
    if not default:
        used = (named_model(e) if e.role == "assistant" else chosen_model(e) for e in reversed(branch))
        default = next(filter(None, used), "")
    return [model for model in dict.fromkeys((for_role, default)) if model]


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
