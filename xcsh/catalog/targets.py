"""From what the user typed to the sessions that it can mean."""

from __future__ import annotations

from xcsh.errors import UsageError, XcshError
from xcsh.text import first_line, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from xcsh.catalog.listing import Catalog
    from xcsh.catalog.row import Row
    from xcsh.catalog.stores import Project, Stores


def is_path(target: str) -> bool:
    return "/" in target or "\\" in target or target.endswith(".jsonl")


def whole_id_here(stores: Stores, project: Project, target: str) -> Row | None:
    """What completion and the exit hint give is found without a look at any other session."""
    if len(target) not in (16, 36):
        return None
    from xcsh.catalog.recent import by_id

    rows = [row for row in by_id(stores, project, target) if len(row.id) == len(target)]
    return rows[0] if len(rows) == 1 else None


def candidates(catalog: Catalog, project: Project, target: str) -> list[Row]:
    """An exact id anywhere; else id prefixes and names in this project; else those in all. Never empty."""
    if not target.strip():
        raise UsageError("The session id is empty; give a path, an id prefix or a name.")
    rows = catalog.refresh(()).rows.values()
    found = [row for row in rows if row.id.lower() == target.lower()]
    found = [row for row in found if row.cwd in project] or found
    for scope in (project, None):
        # Names need whole files read, which a prefix as long as those that the lists show can spare.
        if not found and len(target) >= 8:
            found = _by_prefix(catalog.sessions(scope), target)
        found = found or matching(catalog.refresh(scope).sessions(scope), target)
    if not found:
        raise not_found(target)
    return found


def _by_prefix(rows: Iterable[Row], target: str) -> list[Row]:
    prefix = target.lower()
    return [row for row in rows if row.id.lower().startswith(prefix) and row.count]


def matching(rows: list[Row], target: str) -> list[Row]:
    prefixed = _by_prefix(rows, target)
    return prefixed + [row for row in rows if row.title == target and row not in prefixed]


def not_found(target: str) -> XcshError:
    return XcshError(f'Session "{target}" not found.')


def ambiguous(catalog: Catalog, target: str, rows: list[Row]) -> XcshError:
    named = catalog.refresh({row.cwd for row in rows}).rows
    rows = [named.get(row.path, row) for row in rows]
    twins = len({row.id for row in rows}) < len(rows)
    names = [
        f"{row.path if twins else catalog.short_id(row.id)} ({first_line(row.name, 30)})" for row in rows
    ]
    more = f" and {len(names) - 10} more" if len(names) > 10 else ""
    listed = one_line(", ".join(names[:10]))
    return XcshError(f'Session "{target}" is ambiguous; give one of {listed}{more}')
