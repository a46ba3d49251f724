"""From the rows of a Crush session to entries."""

from collections.abc import Iterator

from xcsh.fields import Record, integer, mapping, records, string, text_of
from xcsh.sources.brief import BriefTranscript
from xcsh.sources.database_source import (
    Stored,
    as_bytes,
    parsed,
)
from xcsh.sources.databases import Query
from xcsh.sources.transcript import Tool, Transcript, Usage, model_name, picture, texts, thoughts

_EDIT = Tool("edit", {"file_path": "path", "old_string": "oldText", "new_string": "newText"})
_TOOLS = {
    "view": Tool("read", {"file_path": "path"}),
    "write": Tool("write", {"file_path": "path"}),
    "edit": _EDIT,
    "multiedit": _EDIT,
}
_STOP_REASONS = {
    "canceled": "aborted",
    "permission_denied": "aborted",
    "error": "error",
    "max_tokens": "length",
}
_PLACEHOLDER_TITLES = ("New Session", "Untitled Session")


def stored(query: Query, session_id: str, cwd: str, *, in_brief: bool) -> Stored | None:
    for session in query("SELECT * FROM sessions WHERE id = ?", session_id):
        transcript = BriefTranscript("crush", _TOOLS) if in_brief else Transcript("crush", _TOOLS)
        transcript.id, transcript.cwd = session_id, cwd
        transcript.created = integer(session.get("created_at"))
        transcript.unlisted = bool(session.get("parent_session_id"))
        if session.get("title") not in _PLACEHOLDER_TITLES:
            transcript.title = string(session.get("title"))
        transcript.total = Usage(cost=session.get("cost"))  # its token counts are the last request's
        steps = _steps(transcript, _messages(query, session_id), session.get("summary_message_id"))
        parts = (message["parts"] for message in _messages(query, session_id))
        return Stored(transcript, integer(session.get("updated_at")), steps, parts)
    return None


def _messages(query: Query, session_id: str) -> Iterator[Record]:
    """One at a time: no index has this order, and a sort would first copy them all."""
    in_order = "SELECT rowid FROM messages WHERE session_id = ? ORDER BY created_at, rowid"
    for row in query(in_order, session_id):
        yield from query("SELECT * FROM messages WHERE rowid = ? AND parts NOT NULL", row["rowid"])


def _steps(transcript: Transcript, messages: Iterator[Record], summary_id: object) -> Iterator[None]:
    """The history restarts at the summary that the session names. One after that was never finished."""
    is_before_restart = bool(summary_id)
    for message in messages:
        entry_id, moment = string(message.get("id")), integer(message.get("created_at"))
        parts = records(parsed(b'{"parts":%b}' % as_bytes(message["parts"]), transcript).get("parts"))
        content = [block for part in parts for block in _blocks(part, transcript)]
        if entry_id == summary_id or message.get("is_summary_message"):
            if is_before_restart:
                transcript.compaction(entry_id, moment, text_of({"content": content}))
            is_before_restart &= entry_id != summary_id
        elif message.get("role") == "user":
            transcript.prompt(entry_id, moment, content)
        elif message.get("role") == "assistant" and parts:
            model = model_name(message.get("provider"), message.get("model"))
            _set_ending(transcript.reply(entry_id, moment, content, model), parts)
        for result in _data_of(parts, "tool_result"):
            call_id, failed = string(result.get("tool_call_id")), result.get("is_error") is True
            output = _output(result) if transcript.wants_output(call_id) else []
            transcript.result(entry_id, moment, call_id, output, failed=failed)
        yield


def _data_of(parts: list[Record], kind: str) -> list[Record]:
    return [mapping(part.get("data")) for part in parts if part.get("type") == kind]


def _output(result: Record) -> list[Record]:
    return texts(result.get("content")) + picture(result.get("mime_type"), result.get("data"))


def _blocks(part: Record, transcript: Transcript) -> list[Record]:
    kind, data = part.get("type"), mapping(part.get("data"))
    if kind == "text":
        return texts(data.get("text"))
    if kind == "reasoning":
        return thoughts(data.get("thinking"))
    if kind == "tool_call":
        return [transcript.call(string(data.get("id")), string(data.get("name")), data.get("input") or {})]
    if kind == "binary":
        return picture(data.get("MIMEType"), data.get("Data"))
    return []


def _set_ending(reply: Record, parts: list[Record]) -> None:
    for finish in _data_of(parts, "finish"):
        if reason := _STOP_REASONS.get(string(finish.get("reason"))):
            reply["stopReason"] = reason
            if why := string(finish.get("details")) or string(finish.get("message")):
                reply["errorMessage"] = why
