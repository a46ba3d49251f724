"""The tables of opencode 1.x and 2.x, and which sessions they hold."""

from collections.abc import Iterator
from typing import NamedTuple

from xcsh.errors import XcshError
from xcsh.fields import integer, string
from xcsh.sources.database_source import Listed, checksum, rows_watched
from xcsh.sources.databases import Query, table_names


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
READABLE = (_COUNTERS, *(name for each in LAYOUTS for name in (each.sessions, each.messages, each.parts)))


def layouts_among(tables: set[str], database: str) -> list[Layout]:
    """A later version's table would make all that we can read stale."""
    is_later = any(name.startswith("session_v") and name[-1] in "3456789" for name in tables)
    layouts = [layout for layout in LAYOUTS if layout.sessions in tables]
    if is_later or not layouts:
        raise XcshError(f"{database} has a layout that this xcsh does not know.")
    return layouts


def listing(query: Query, database: str, id_start: str, *, stamped: bool) -> Iterator[Listed]:
    tables, seen = table_names(query), set()
    for layout in layouts_among(tables, database):
        (count,) = query(f"SELECT count(*) AS sessions FROM {layout.sessions}")
        changes = _changes(layout, _COUNTERS in tables, count["sessions"]) if stamped else "NULL"
        sql = f"""
            SELECT id, directory, title, revert, time_updated, time_archived, {changes} AS changes
            FROM {layout.sessions} AS listed WHERE +parent_id IS NULL AND instr(lower(id), ?) = 1
        """
        for row in query(sql, id_start):
            if row["id"] not in seen:
                seen.add(row["id"])
                stamp = checksum((layout.sessions, *row.values())) if stamped else ""
                yield Listed(row["id"], string(row["directory"]), seconds(row["time_updated"]), stamp)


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


def seconds(milliseconds: object) -> float:
    return integer(milliseconds) / 1000
