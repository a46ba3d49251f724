"""Sessions in opencode's database, in the tables of 1.x and of 2.x."""

from collections.abc import Iterator
from typing import NamedTuple

from xcsh.errors import XcshError
from xcsh.fields import Record, integer, records, string
from xcsh.sources.database_source import Listed, Stored, parsed, rows_watched
from xcsh.sources.databases import Address, Query, table_names
from xcsh.sources.opencode.conversation import Conversation, Message, new_transcript, seconds
from xcsh.sources.transcript import Transcript, Usage


class Layout(NamedTuple):
    """The names of one version's tables, and the columns that put their rows in order."""

    sessions: str
    messages: str
    message_order: str
    parts: str
    part_order: str


VERSION_1 = Layout("session", "message", "time_created, id", "part", "id")
VERSION_2 = Layout("session_v2", "session_message", "seq", "session_part", "ordinal")
LAYOUTS = (VERSION_2, VERSION_1)  # an upgrade leaves stale copies in the older tables
_COUNTERS = "event_sequence"  # since late in 1.x: how many changes each session has had
_MANY_SESSIONS = 500  # beyond which a list trusts a session's counter, and spares itself the rows
_DATA = "CAST(data AS BLOB) AS data"  # the parser takes bytes
READABLE = (_COUNTERS, *(name for each in LAYOUTS for name in (each.sessions, each.messages, each.parts)))


def _layouts(tables: set[str], database: str) -> list[Layout]:
    """A later version's table would make all that we can read stale."""
    is_later = any(name.startswith("session_v") and name[-1] in "3456789" for name in tables)
    layouts = [layout for layout in LAYOUTS if layout.sessions in tables]
    if is_later or not layouts:
        raise XcshError(f"{database} has a layout that this xcsh does not know.")
    return layouts


def listing(query: Query, database: str, id_start: str) -> Iterator[Listed]:
    tables, seen = table_names(query), set()
    for layout in _layouts(tables, database):
        (count,) = query(f"SELECT count(*) AS sessions FROM {layout.sessions}")
        changes = _changes(layout, _COUNTERS in tables, count["sessions"])
        sql = f"""
            SELECT id, directory, title, revert, time_updated, time_archived, {changes} AS changes
            FROM {layout.sessions} AS listed WHERE +parent_id IS NULL AND instr(lower(id), ?) = 1
        """
        for row in query(sql, id_start):
            if row["id"] not in seen:
                seen.add(row["id"])
                state = (layout.sessions, *row.values())
                yield Listed(row["id"], string(row["directory"]), seconds(row["time_updated"]), state)


def _changes(layout: Layout, has_counters: bool, sessions: int) -> str:
    """SQL for a value that changes with a message or a part, since the session's own row does not."""
    newest_first = ", ".join(f"{column} DESC" for column in layout.message_order.split(", "))
    signs = [
        f"(SELECT count(*) FROM {layout.messages} WHERE session_id = listed.id)",
        _last_update(layout.messages, newest_first, rows_watched(sessions)),
    ]
    if layout is VERSION_1:
        signs.append(_last_update(layout.parts, "rowid DESC", rows_watched(sessions)))
    newest_rows = " || ' ' || ".join(f"quote({sign})" for sign in signs)
    if not has_counters:
        return newest_rows
    counter = f"(SELECT seq FROM {_COUNTERS} WHERE aggregate_id = listed.id)"
    if sessions > _MANY_SESSIONS:
        return f"coalesce({counter}, {newest_rows})"
    return f"quote({counter}) || ' ' || {newest_rows}"


def _last_update(table: str, newest_first: str, rows: int) -> str:
    """An index gives the newest rows, and `time_updated` lies before their bulk."""
    newest = f"SELECT time_updated FROM {table} WHERE session_id = listed.id ORDER BY {newest_first}"
    return f"(SELECT max(time_updated) FROM ({newest} LIMIT {rows}))"


def stored(query: Query, address: Address) -> Stored | None:
    tables = table_names(query)
    for layout in _layouts(tables, address.database):
        for session in query(f"SELECT * FROM {layout.sessions} WHERE id = ?", address.id):
            transcript = _header(session, address)
            has_parts = layout is VERSION_1 or layout.parts in tables
            rows = _Rows(query, layout, has_parts, transcript)
            steps = Conversation(transcript).steps(rows.messages(), parsed(session.get("revert"), transcript))
            return Stored(transcript, seconds(session.get("time_updated")), steps, rows.texts())
    return None


def _header(session: Record, address: Address) -> Transcript:
    transcript = new_transcript(address.id, session, session.get("time_created"))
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
        return [{"id": row["id"]} | parsed(row["data"], self.transcript) for row in rows]

    def texts(self) -> Iterator[object]:
        tables = [self.layout.messages, self.layout.parts] if self.has_parts else [self.layout.messages]
        for table in tables:
            sql = f"SELECT {_DATA} FROM {table} WHERE session_id = ?"
            yield from (row["data"] for row in self.query(sql, self.transcript.id))
