"""Rewording the entries that only their own agent understands, so that a copy means the same to all."""

import zlib

from xcsh.fields import blocks, string, text_of
from xcsh.session import blobs, context
from xcsh.session.tree import Entry, Session

_CLEARED = "The user cleared the conversation here. Nothing before this point applies."
_KEPT_PROMPTS, _SINCE = "The user's prompts so far:", "The summary of the work on them:"


def translated(entry: Entry, source: Session) -> list[Entry]:
    """What stands for an entry of `source` in a copy. The last of them has its id."""
    if blobs.PREFIX.encode() in entry.line:
        entry = Entry.of(blobs.inlined(entry.read(), source))
    else:
        entry.read()  # a damaged line is swapped for a link that keeps the chain whole
    if entry.kind == "reset_boundary":
        return _cleared(entry, source)
    if entry.kind == "compaction":
        return [_compaction(entry, source)]
    if model := context.chosen_model(entry):
        return [entry.changed(**model_fields(model))]
    return [entry]


def model_fields(model: str) -> dict[str, str]:
    """The fields of a `model_change`, in every agent's spelling."""
    provider, _, model_id = model.partition("/")
    return {"model": model, "provider": provider, "modelId": model_id}


def _cleared(boundary: Entry, source: Session) -> list[Entry]:
    """pi passes over the boundary, so a compaction that keeps nothing goes before it."""
    parent = source.entries.get(boundary.parent or "")
    if parent is None or context.stands_for_clear(parent):
        return [boundary]
    cut_id = boundary.id
    while cut_id in source.entries:  # derived, so that two copies of one session are alike
        cut_id = f"{zlib.crc32(cut_id.encode(errors='replace')):08x}"
    cut = {
        "type": "compaction",
        "id": cut_id,
        "parentId": boundary.parent,
        "timestamp": boundary.record.get("timestamp"),
        "summary": _CLEARED,
        "firstKeptEntryId": cut_id,
        "tokensBefore": 0,
        "details": {"kind": context.CLEAR_KIND},
    }
    return [Entry.of(cut), boundary.changed(parentId=cut_id)]


def _only_prompts(kept: list[Entry]) -> list[str]:
    """The words of the messages that a compaction leaves, if they are all prompts without a picture."""
    edited = {string(entry.record.get("targetId")) for entry in kept if entry.kind == "context_edit"}
    left = [entry.message for entry in kept if entry.kind == "message" and entry.id not in edited]
    has_only_text = all(block.get("type") == "text" for message in left for block in blocks(message))
    if has_only_text and all(message.get("role") == "user" for message in left):
        return [text_of(message) for message in left]
    return []


def _compaction(entry: Entry, source: Session) -> Entry:
    """pi believes any summary, and knows only one way to say what is kept."""
    if context.is_stub(entry) or context.is_rollover(entry):
        data = dict(entry.record)
        link = {name: data.pop(name, None) for name in ("type", "id", "parentId", "timestamp")}
        return Entry.of({**link, "type": "custom", "customType": "xcsh_foreign_compaction", "data": data})
    kept = context.kept_by(entry, source)
    if entry.record.get("summaryLast"):
        entry = entry.changed(summaryLast=False)
        # pi puts a summary first, so these would look unanswered; and an older pi knows no `context_edit`.
        if prompts := _only_prompts(kept):
            summary = "\n\n".join([_KEPT_PROMPTS, *prompts, _SINCE, string(entry.record.get("summary"))])
            return entry.changed(summary=summary, firstKeptEntryId=entry.id)
    first_id = kept[0].id if kept else entry.id
    return (
        entry
        if entry.record.get("firstKeptEntryId") == first_id
        else entry.changed(firstKeptEntryId=first_id)
    )
