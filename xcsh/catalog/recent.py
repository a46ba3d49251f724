"""The newest sessions, from the start of their files alone. It needs no cache."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from xcsh.catalog.scopes import EVERYWHERE, Project, Scope
from xcsh.catalog.stores import Stores
from xcsh.errors import XcshError
from xcsh.sources.source import WHOLE_FILE, Found
from xcsh.sources.summary import Row
from xcsh.text import age, first_line, lies_ahead

_OFFERS = 30
_MISFILED_AMONG = 300
_NAME_WITHIN = 1 << 17
_ID_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"


def recent(stores: Stores, scope: Scope, name_within: int = WHOLE_FILE) -> Iterator[Row]:
    """The sessions that a list shows, newest mtime first."""
    return (
        row for row in _narrowed(stores, _newest_first(stores.find()), scope, name_within) if not row.unlisted
    )


def newest(stores: Stores, project: Project) -> Row | None:
    """The project's newest session, of any agent."""
    rows = _narrowed(stores, _likeliest_first(stores.find()), project, 0)
    return next((row for row in rows if not row.unlisted), None)


def newest_own_and_other(stores: Stores, project: Project) -> tuple[Row | None, Row | None]:
    """The newest session that xcsh can write to, and the newest of the rest if that is newer still."""
    found = _likeliest_first(stores.find())
    writable = (session for session in found if session.source.can_write(session.path))
    own = next(_narrowed(stores, writable, project, 0), None)
    before_it = takewhile(lambda session: not own or session.path != own.path, found)
    newer = (session for session in before_it if not session.source.can_write(session.path))
    return own, next((row for row in _narrowed(stores, newer, project, 0) if not row.unlisted), None)


def _narrowed(stores: Stores, found: Iterable[Found], scope: Scope, name_within: int) -> Iterator[Row]:
    return (
        stores.with_given_name(row) for row in heads(found, scope, name_within) if stores.lists(row.agent)
    )


def welcome(stores: Stores, scope: Scope, most: int) -> list[Row]:
    """The first few of `recent`, which also tell whether they are unfinished."""
    rows: list[Row] = []
    for session in _newest_first(stores.find()):
        for row in _narrowed(stores, [session], scope, WHOLE_FILE):
            with contextlib.suppress(OSError, XcshError):
                if not row.unlisted:
                    rows.append(row._replace(unfinished=session.source.ends_unfinished(session)))
        if len(rows) == most:
            break
    return rows


def _newest_first(found: Iterable[Found]) -> list[Found]:
    once_each = {session.path: session for session in found}.values()
    return sorted(once_each, key=lambda session: session.modified, reverse=True)


def _likeliest_first(found: Iterable[Found]) -> list[Found]:
    """Newest first, but those with a date in the future last."""
    by_date = _newest_first(found)
    ahead = list(takewhile(lambda session: lies_ahead(session.modified), by_date))
    return by_date[len(ahead) :] + ahead


def heads(found: Iterable[Found], scope: Scope, name_within: int) -> Iterator[Row]:
    for session in found:
        if scope is EVERYWHERE or not session.source.lies_outside(session.path, scope):
            try:
                row = session.source.head(session.path, name_within)
            except (OSError, XcshError):
                continue  # the full list names it
            if row.messages and row.cwd in scope:
                yield row


def by_id(stores: Stores, project: Project, start: str) -> Iterator[Row]:
    """The project's sessions whose id begins with `start`, newest first.

    It is quick because it opens few files, and so misses one that is in another project's folder, or
    that is named after another id.
    """
    return _starting(_narrowed(stores, _newest_first(stores.find(project.cwd, start)), project, 0), start)


def completions(stores: Stores, project: Project, start: str) -> list[tuple[str, str]]:
    """Ids with their names: this project's, else those of all."""
    rows = _offered(stores, _newest_first(stores.find(project.cwd, start)), project, start)
    if not rows:
        found = _newest_first(stores.find(id_start=start))
        misfiled = _offered(stores, found[:_MISFILED_AMONG], project, start)
        rows = misfiled or _offered(stores, found, EVERYWHERE, start)
    return [(row.id, f"{first_line(row.name, 40)} ({age(row.modified)})") for row in rows]


def _starting(rows: Iterator[Row], start: str) -> Iterator[Row]:
    return (row for row in rows if row.id.lower().startswith(start.lower()))


def _offered(stores: Stores, found: list[Found], scope: Scope, start: str) -> list[Row]:
    """The newest matches, and then each older one whose id does not begin as all of those before it do.

    A shell inserts what all offers begin with, which must not rule out a session that was left out.
    """

    def matches(sessions: Iterable[Found]) -> Iterator[Row]:
        rows = _starting(_narrowed(stores, sessions, scope, _NAME_WITHIN), start)
        return (row for row in rows if not row.unlisted and _is_safe_in_a_shell(row.id))

    remaining = iter(found)
    rows = list(islice(matches(remaining), _OFFERS))
    shared = os.path.commonprefix([row.id for row in rows])
    for session in remaining:
        if len(shared) <= len(start):
            break
        if _id_in_name(session, len(rows[-1].id)).startswith(shared):
            continue
        for row in matches([session]):
            if not row.id.startswith(shared):
                rows.append(row)
                shared = os.path.commonprefix([shared, row.id])
    return rows


def _is_safe_in_a_shell(session_id: str) -> bool:
    return not session_id.strip(_ID_CHARACTERS)


def _id_in_name(session: Found, length: int) -> str:
    """Where an agent's ids begin alike, it ends a session's name with the id. That spares opening it."""
    return session.path.rpartition("/")[2].partition(".json")[0][-length:]
