"""From what the user typed to the sessions that it can mean. Every command that takes a TARGET asks here."""

import os

from xcsh import paths
from xcsh.catalog import recent
from xcsh.catalog.scopes import Project
from xcsh.catalog.stores import Stores
from xcsh.errors import NotASessionError, UsageError, XcshError, describe
from xcsh.sources.source import WHOLE_FILE
from xcsh.sources.summary import Row
from xcsh.text import as_name

_WHOLE_ID_LENGTHS = (16, 30, 36)


class NoSessionThereError(XcshError):
    """The target is a path, and neither a session's nor a name."""

    def __init__(self, path: str, cause: Exception) -> None:
        super().__init__(describe(cause))
        self.path, self.cause = path, cause


def resolve(stores: Stores, project: Project, target: str, name_within: int = WHOLE_FILE) -> list[Row]:
    """Never empty. A path wins, then an exact id, then names and id prefixes, this project's first.

    `name_within` is as for `Source.head`. A caller that will load the session has no need of its name.
    """
    if not target.strip():
        raise UsageError("The session id is empty; give a path, an id prefix or a name.")
    failure: Exception = not_found(target)
    if looks_like_a_path(target):
        try:
            return [_ready(stores, stores.row_at(paths.absolute(target), name_within))]
        except (FileNotFoundError, NotADirectoryError, NotASessionError) as error:
            failure = NoSessionThereError(paths.absolute(target), error)
        except OSError as error:  # a name such as `src/api` may be a folder too
            failure = error
    elif row := _whole_id_here(stores, project, target):
        return [_ready(stores, row)]
    from xcsh.catalog import lookup  # a path or a whole id is spared the 10 ms that the cache takes to load

    if rows := lookup.by_id_or_name(stores, project, target):
        return rows
    raise failure


def to_import(stores: Stores, project: Project, file: str) -> Row:
    """A file of any name; or else what the words mean as a target, since some sessions have no file."""
    if os.path.lexists(paths.absolute(file)) or looks_like_a_path(file):
        return stores.row_at(paths.absolute(file), name_within=0)
    first, *others = resolve(stores, project, file)
    if others:
        raise XcshError(f'Session "{file}" is ambiguous; give its path, or more of its id.')
    return first


def looks_like_a_path(target: str) -> bool:
    return (
        "/" in target
        or "\\" in target
        or target.endswith((".jsonl", ".jsonl.gz", ".jsonl.zst"))
        or "#" in target
    )


def _whole_id_here(stores: Stores, project: Project, target: str) -> Row | None:
    """What completion and the exit hint give is found without a look at any other session."""
    if len(target) not in _WHOLE_ID_LENGTHS or " " in target:
        return None
    rows = [row for row in recent.by_id(stores, project, target) if len(row.id) == len(target)]
    return rows[0] if len(rows) == 1 else None


def _ready(stores: Stores, row: Row) -> Row:
    """Do for one session what a refresh of the cache does for all."""
    from xcsh.session import strays  # it brings the loader, which the picker is spared

    if stores.can_write(row) and stores.own.in_project_folder(row.path):
        strays.gather(row.path)
    return stores.with_given_name(row)


def among(rows: list[Row], target: str) -> list[Row]:
    """The same rules, for a few rows that are in no store."""
    prefix = target.lower()
    by_id = [row for row in rows if row.id.lower() == prefix]
    by_name = [row for row in rows if row.title and as_name(row.title) == as_name(target)]
    return by_id or by_name or [row for row in rows if prefix and row.id.lower().startswith(prefix)]


def not_found(target: str) -> XcshError:
    return XcshError(f'Session "{target}" not found.')
