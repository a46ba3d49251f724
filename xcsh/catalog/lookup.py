"""Finding sessions by id or name, through the cache."""

from xcsh.catalog.query import Condition
from xcsh.catalog.scopes import EVERYWHERE, Project
from xcsh.catalog.sessions import HAS_A_MESSAGE, SHORTEST_ID, Catalog, id_is, id_starts_with
from xcsh.catalog.stores import Stores
from xcsh.errors import XcshError
from xcsh.sources.summary import Row
from xcsh.text import as_name, first_line, one_line

_MOST_NAMED = 10
_FILLS_THE_SLOT = 150  # bytes


def by_id_or_name(stores: Stores, project: Project, target: str) -> list[Row]:
    """An exact id anywhere; else names and id prefixes in this project; else those in all."""
    catalog = Catalog(stores).refresh_heads()
    if rows := catalog.rows(EVERYWHERE, id_is(target)):
        return [row for row in rows if row.cwd in project] or rows
    for scope in (project, EVERYWHERE):
        by_prefix = catalog.rows(scope, HAS_A_MESSAGE, id_starts_with(target))
        # Names need whole files read, which a prefix as long as those that the lists show can spare.
        if by_prefix and len(target) >= SHORTEST_ID:
            return by_prefix
        named = catalog.refresh(scope).rows(scope, _is_named(target))
        to_the_letter = [row for row in named if one_line(row.title) == one_line(target)]
        if rows := to_the_letter or named or by_prefix:
            return rows
    return []


def _is_named(name: str) -> Condition:
    """oh-my-pi's title slot cuts a long name, so a title that fills it stands for any name that starts so."""
    was_cut = f"length(CAST(title AS BLOB)) >= {_FILLS_THE_SLOT} AND title = substr(?, 1, length(title))"
    return Condition(f"title != '' AND (title = ? OR {was_cut})", (as_name(name), as_name(name)))


def ambiguous(stores: Stores, target: str, rows: list[Row]) -> XcshError:
    catalog = Catalog(stores).refresh({row.cwd for row in rows})
    read_whole = {row.path: row for row in catalog.sessions({row.cwd for row in rows})}
    shown = [read_whole.get(row.path, row) for row in rows[:_MOST_NAMED]]
    short_ids = catalog.recovering(lambda: catalog.short_ids(shown))
    has_twins = len({row.id for row in rows}) < len(rows)
    choices = [
        f"{row.path if has_twins else short_ids[row.id]} ({first_line(row.name, 30)})" for row in shown
    ]
    more = f" and {len(rows) - len(shown)} more" if len(rows) > len(shown) else ""
    return XcshError(f'Session "{target}" is ambiguous; give one of {one_line(", ".join(choices))}{more}')
