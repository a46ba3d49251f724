"""From a TARGET, or from the picker, to one session file."""

from __future__ import annotations

from xcsh import paths
from xcsh.catalog import targets
from xcsh.errors import XcshError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from xcsh.catalog.row import Row
    from xcsh.catalog.stores import Project, Stores
    from xcsh.runtime.host import Host
    from xcsh.runtime.live import LiveSession


class NothingChosenError(XcshError):
    status = 130

    def __init__(self) -> None:
        super().__init__("No session selected")


def path_of(host: Host, stores: Stores, project: Project, target: str, command: str) -> str:
    if targets.is_path(target):
        return paths.absolute(target)
    return choose(host, stores, project, target, purpose=command)[0].path


def choose(
    host: Host,
    stores: Stores,
    project: Project,
    target: str | None,
    *,
    everywhere: bool = False,
    purpose: str = "resume",
    live: LiveSession | None = None,
) -> tuple[Row, bool]:
    """The session, and whether to hand it off. With no target, or several matches, the picker opens."""
    if target and (row := targets.whole_id_here(stores, project, target)):
        return row, False
    from xcsh.catalog.listing import Catalog

    catalog = Catalog(stores)
    rows = None if target is None else targets.candidates(catalog, project, target)
    if rows and len(rows) == 1:
        return rows[0], False
    if rows and target and not host.can_ask:
        raise targets.ambiguous(catalog, target, rows)
    from xcsh.runtime.finder import Finder

    finder = Finder(catalog, project, everywhere=everywhere, only=rows, live=live, purpose=purpose)
    try:
        finder.begin()
        if not finder.rows and not live:
            raise XcshError(catalog.none_found())
        if not host.can_ask:
            raise XcshError(
                "The picker needs a terminal; without one, take an id from xcsh list, as in --resume ID."
            )
        action = host.pick(finder)
    finally:
        finder.close()
    if not action or not finder.selected:
        raise NothingChosenError
    return finder.selected, action == "open" or purpose == "open"
