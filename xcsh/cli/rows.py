"""A session as other programs read it: a JSON object, or a line of tab-separated values."""

import os

from xcsh.catalog.stores import Stores
from xcsh.errors import XcshError
from xcsh.fields import Record
from xcsh.sources.source import Launch
from xcsh.sources.summary import Row
from xcsh.text import clean, iso_time

TSV_COLUMNS = 7  # a search adds more


def as_json(row: Row, stores: Stores, configured: dict[str, list[str]], *, is_pinned: bool) -> Record:
    """`configured` has the user's hand-off commands, by agent."""
    return {
        "id": row.id,
        "path": row.path,
        "cwd": row.cwd or None,
        "agent": row.agent,
        "title": row.title or None,
        "first_message": row.first or "(no messages)",
        "message_count": row.messages,
        "created": iso_time(row.created),
        "modified": iso_time(row.modified),
        "pinned": is_pinned,
        "branch": row.branch or None,
        "unfinished": row.unfinished,
        "size": row.size or None,
        "model": row.model or None,
        "tokens": row.tokens,
        "cost": row.cost,
        "resume_command": _resume_command(row, stores, configured),
    }


def _resume_command(row: Row, stores: Stores, configured: dict[str, list[str]]) -> list[str] | None:
    """What gives the session to its own agent, when run in its folder. PATH is left to whoever runs it."""
    try:
        launches = stores.source_of(row).launches(row, configured)
    except (OSError, XcshError):
        return None
    return command_of(launches[0], row) if launches else None


def command_of(launch: Launch, row: Row) -> list[str]:
    command = launch.arguments_for(row)
    command[0] = os.path.expanduser(command[0])
    if not launch.environment:
        return command
    return ["env", *(f"{name}={value}" for name, value in launch.environment), *command]


def as_tsv(row: Row, *more: str) -> str:
    """Scripts count on the order of the columns, so a new one goes at the end."""
    columns = (row.id, iso_time(row.modified), row.agent, str(row.messages), row.name, row.cwd, row.path)
    return "\t".join(map(as_column, (*columns, *more)))


def as_column(text: str) -> str:
    return clean(text).replace("\t", " ").replace("\n", " ")
