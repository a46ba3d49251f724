"""Reading one session from opencode's database."""

from collections.abc import Iterator
from typing import NamedTuple

from xcsh.fields import Record, integer, mapping, records, string
from xcsh.session.records import parse
from xcsh.sources.database_source import Stored, as_bytes, parsed
from xcsh.sources.databases import Address, Query, table_names
from xcsh.sources.opencode.conversation import EDITING_TOOLS, Conversation, Message, new_transcript
from xcsh.sources.opencode.tables import VERSION_1, VERSION_2, Layout, layouts_among, seconds
from xcsh.sources.transcript import Transcript, Usage

_DATA = "CAST(data AS BLOB) AS data"  # the parser takes bytes
_OUTPUT = b',"output":"'


def stored(query: Query, address: Address, *, in_brief: bool) -> Stored | None:
    tables = table_names(query)
    for layout in layouts_among(tables, address.database):
        for session in query(f"SELECT * FROM {layout.sessions} WHERE id = ?", address.id):
            transcript = _header(session, address, in_brief=in_brief)
            has_parts = layout is VERSION_1 or layout.parts in tables
            rows = _Rows(query, layout, has_parts, transcript, in_brief)
            steps = Conversation(transcript).steps(rows.messages(), parsed(session.get("revert"), transcript))
            return Stored(transcript, seconds(session.get("time_updated")), steps, rows.texts())
    return None


def _header(session: Record, address: Address, *, in_brief: bool) -> Transcript:
    transcript = new_transcript(address.id, session, session.get("time_created"), in_brief=in_brief)
    transcript.unlisted = bool(session.get("parent_id") or session.get("time_archived"))
    if original := string(session.get("fork_session_id")):
        transcript.forked_from = Address(address.database, original).path
    total = Usage(
        session.get("tokens_input"),
        integer(session.get("tokens_output")) + integer(session.get("tokens_reasoning")),
        session.get("tokens_cache_read"),
        session.get("tokens_cache_write"),
        session.get("cost"),
    )
    if any(total):  # it has titles and summaries too
        transcript.total = total
    return transcript


class _Rows(NamedTuple):
    """One session's rows, fetched only as they are asked for."""

    query: Query
    layout: Layout
    has_parts: bool
    transcript: Transcript
    in_brief: bool

    def messages(self) -> Iterator[Message]:
        kind = "type" if self.layout is VERSION_2 else "NULL"
        sql = f"SELECT id, {_DATA}, {kind} AS kind FROM {self.layout.messages} WHERE session_id = ?"
        for row in self.query(f"{sql} ORDER BY {self.layout.message_order}", self.transcript.id):
            data = parsed(row["data"], self.transcript)
            # 2.x keeps a reply's parts in their own table only while it is being written.
            parts = self._parts(row["id"]) or records(data.get("content"))
            if data:
                yield Message(string(row["id"]), string(row["kind"] or data.get("role")), data, parts)

    def _parts(self, message_id: object) -> list[Record]:
        if not self.has_parts:
            return []
        order = self.layout.part_order
        sql = f"SELECT {order} AS id, {_DATA} FROM {self.layout.parts} WHERE message_id = ?"
        rows = self.query(f"{sql} ORDER BY {order}", message_id)
        return [{"id": row["id"]} | self._part(as_bytes(row["data"])) for row in rows]

    def _part(self, data: bytes) -> Record:
        if self.in_brief and (call := _call_without_output(data)):
            return call
        return parsed(data, self.transcript)

    def texts(self) -> Iterator[object]:
        tables = [self.layout.messages, self.layout.parts] if self.has_parts else [self.layout.messages]
        for table in tables:
            sql = f"SELECT {_DATA} FROM {table} WHERE session_id = ?"
            yield from (row["data"] for row in self.query(sql, self.transcript.id))


def _call_without_output(data: bytes) -> Record | None:
    """A tool's part up to its output, which is most of a database. None unless a summary needs no more.

    What follows the output can tell that the call failed, but that matters only for an edit.
    """
    end = data.find(_OUTPUT)
    if end < 0 or not data.endswith(b"}}"):
        return None
    part = parse(data[:end] + b"}}") or {}
    is_call = part.get("type") == "tool" and "tool" in part and "callID" in part
    has_state = {"status", "input"} <= mapping(part.get("state")).keys()
    return part if is_call and has_state and part["tool"] not in EDITING_TOOLS else None
