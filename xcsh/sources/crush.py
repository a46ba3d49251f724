"""Crush: a database in each project, and one file that lists the projects."""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress

from xcsh import files, paths
from xcsh.errors import XcshError
from xcsh.fields import Record, integer, mapping, records, string, text_of
from xcsh.session.records import parse
from xcsh.sources import homes
from xcsh.sources.database_source import (
    DatabaseSource,
    Listed,
    Stored,
    as_bytes,
    checksum,
    parsed,
    rows_watched,
)
from xcsh.sources.databases import Address, Query
from xcsh.sources.source import Found, Launch
from xcsh.sources.summary import Row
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
_USUAL_FOLDER = ".crush"

# Times are whole seconds, so the reply that may still be growing is part of the stamp.
_LISTING = """
    SELECT *,
        (SELECT max(rowid) || ' ' || count(*) FROM messages WHERE session_id = listed.id) AS extent,
        (SELECT parts FROM messages WHERE session_id = listed.id AND role = 'assistant'
         ORDER BY rowid DESC LIMIT 1) AS last_reply,
        (SELECT max(updated_at) FROM (
            SELECT updated_at FROM messages WHERE session_id = listed.id ORDER BY rowid DESC LIMIT ?
        )) AS last_update
    FROM sessions AS listed WHERE coalesce(parent_session_id, '') = '' AND instr(lower(id), ?) = 1
"""


class CrushSource(DatabaseSource):
    agents = ("crush",)
    command = ("crush", "--session", "{id}")
    tables = ("sessions", "messages")
    layouts = ({"sessions", "messages", "goose_db_version"},)

    def __init__(self) -> None:
        super().__init__()
        self._projects: dict[str, str] | None = None  # each database's project

    def databases(self) -> dict[str, str]:
        if self._projects is None:
            self._projects = {}
            with suppress(OSError, XcshError):  # `find` names it
                self._projects = _read_projects()
        return self._projects

    def find(self, usual_for: str = "", id_start: str = "") -> Iterable[Found]:
        try:
            self._projects = _read_projects()
        except (OSError, XcshError) as error:
            return [self.unreadable(homes.crush_projects(), error)]
        return [
            found
            for database, project in self._projects.items()
            if not usual_for or paths.resolved(project) == usual_for
            for found in self.found_in(database, id_start)
        ]

    def listing(self, query: Query, database: str, id_start: str) -> Iterator[Listed]:
        (count,) = query("SELECT count(*) AS sessions FROM sessions")
        cwd = self._project_of(database)
        for row in query(_LISTING, rows_watched(count["sessions"] * len(self.databases())), id_start):
            yield Listed(row["id"], cwd, integer(row.get("updated_at")), checksum((cwd, row)))

    def _project_of(self, database: str) -> str:
        project, folder = os.path.split(os.path.dirname(database))
        return self.databases().get(database) or (project if folder == _USUAL_FOLDER else "")

    def stored(self, query: Query, address: Address) -> Stored | None:
        for session in query("SELECT * FROM sessions WHERE id = ?", address.id):
            transcript = Transcript("crush", _TOOLS)
            transcript.id, transcript.cwd = address.id, self._project_of(address.database)
            transcript.created = integer(session.get("created_at"))
            transcript.unlisted = bool(session.get("parent_session_id"))
            if session.get("title") not in _PLACEHOLDER_TITLES:
                transcript.title = string(session.get("title"))
            transcript.total = Usage(cost=session.get("cost"))  # its token counts are the last request's
            steps = _steps(transcript, _messages(query, address.id), session.get("summary_message_id"))
            parts = (message["parts"] for message in _messages(query, address.id))
            return Stored(transcript, integer(session.get("updated_at")), steps, parts)
        return None

    def opened(self, path: str) -> AbstractContextManager[Stored]:
        if path == homes.crush_projects():
            _read_projects()  # says why it cannot be read
        return super().opened(path)

    def launches(self, row: Row, configured: dict[str, list[str]]) -> list[Launch]:
        folder = os.path.dirname(Address.of(row.path).database)
        if configured.get(row.agent) or folder == paths.resolved(f"{row.cwd}/{_USUAL_FOLDER}"):
            return super().launches(row, configured)
        return [Launch([*self.command, "--data-dir", folder])]


def _read_projects() -> dict[str, str]:
    """Each project's folder, by the path of its database."""
    try:
        listed = parse(files.read_bytes(homes.crush_projects()))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    if listed is None:
        raise XcshError(
            f"{homes.crush_projects()} holds no JSON object, so Crush's sessions cannot be found."
        )
    projects: dict[str, str] = {}
    for project in records(listed.get("projects")):
        cwd = string(project.get("path"))
        database = os.path.join(cwd, string(project.get("data_dir")) or _USUAL_FOLDER, "crush.db")
        if os.path.isabs(database) and os.path.exists(database):
            projects.setdefault(os.path.realpath(database), cwd)
    return projects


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
            output = texts(result.get("content")) + picture(result.get("mime_type"), result.get("data"))
            transcript.result(entry_id, moment, call_id, output, failed=failed)
        yield


def _data_of(parts: list[Record], kind: str) -> list[Record]:
    return [mapping(part.get("data")) for part in parts if part.get("type") == kind]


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
