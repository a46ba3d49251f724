"""From a TARGET, or from the picker, to one session."""

from typing import TYPE_CHECKING, NamedTuple

from xcsh.catalog import targets
from xcsh.catalog.installed import program_for
from xcsh.catalog.scopes import Project, Scope
from xcsh.catalog.stores import Stores
from xcsh.config import Settings
from xcsh.errors import XcshError, describe
from xcsh.runtime.host import Host, Place
from xcsh.sources import writers
from xcsh.sources.summary import Row
from xcsh.text import first_line

if TYPE_CHECKING:  # the picker alone needs no live session
    from xcsh.runtime.live import LiveSession
    from xcsh.runtime.row_actions import RowActions


class NothingChosenError(XcshError):
    status = 130

    def __init__(self) -> None:
        super().__init__("No session selected")


class Choice(NamedTuple):
    row: Row
    place: Place | None = None
    hands_off: bool = False
    in_agent: str = ""  # to carry it on in, if not its own


class Picking:
    """`purpose` is what the session is wanted for: `resume`, `open`, `pick`, or a command's name."""

    def __init__(
        self,
        host: Host,
        stores: Stores,
        project: Project,
        settings: Settings,
        purpose: str,
        live: "LiveSession | None" = None,
    ) -> None:
        self._host, self._stores, self._project = host, stores, project
        self._settings, self._purpose, self._live = settings, purpose, live

    def by_target(self, target: str) -> Choice:
        return self.among(targets.resolve(self._stores, self._project, target, name_within=0), target)

    def among(self, rows: list[Row], target: str) -> Choice:
        """If the target could mean several, the picker opens on those."""
        if len(rows) == 1:
            return Choice(rows[0])
        if not self._host.can_ask:
            from xcsh.catalog import lookup

            raise lookup.ambiguous(self._stores, target, rows)
        return self.from_list(only=rows)

    def from_list(
        self, scope: Scope | None = None, *, only: list[Row] | None = None, why: str = ""
    ) -> Choice:
        # The cache and the search take 15 ms to load, which a path or a whole id is spared.
        from xcsh.catalog.sessions import Catalog
        from xcsh.runtime.finder import Finder
        from xcsh.runtime.row_actions import RowActions

        finder = Finder(Catalog(self._stores), self._project, scope=scope, only=only)
        try:
            finder.begin()
            if not finder.total and self._host.can_ask:
                finder.turn_to_repository()
            if not finder.total and not self._live:
                raise XcshError(finder.catalog.none_found(self._project))
            if not self._host.can_ask:
                raise XcshError(
                    "The picker needs a terminal; without one, take an id from xcsh list, as in --resume ID."
                )
            finder.notice = why or finder.notice
            rows = RowActions(finder, self._purpose, self._live, self._settings.handoff)
            while (action := self._host.pick(rows)) and (hit := finder.selected):
                place = Place(hit.entry, hit.words)
                if action == "read" and not self._read(rows, hit.row, place):
                    continue
                in_agent = self._ask_for_agent(hit.row) if action == "carry" else ""
                if in_agent or action != "carry":
                    return Choice(
                        hit.row, place if hit.entry else None, "open" in (action, self._purpose), in_agent
                    )
        finally:
            finder.close()
        raise NothingChosenError

    def _read(self, rows: "RowActions", row: Row, place: Place) -> bool:
        try:
            session = self._stores.load(row)
        except (OSError, XcshError) as error:
            rows.finder.notice = describe(error)
            return False
        return self._host.read(session, row.name, place, rows.meanings(row)["accept"])

    def _ask_for_agent(self, row: Row) -> str:
        """Those that are installed come first."""
        others = [agent for agent in writers.AGENTS if agent != row.agent]
        missing = [agent for agent in others if not program_for(self._stores, agent, self._settings.handoff)]
        agents = [agent for agent in others if agent not in missing] + missing
        options = [f"{agent} (not installed)" if agent in missing else agent for agent in agents]
        answer = self._host.choose(f'Carry on a copy of "{first_line(row.name, 40)}" in', options)
        return "" if answer is None else agents[answer]
