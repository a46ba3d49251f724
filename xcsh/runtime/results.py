"""A search that is taken a step at a time, between keys."""

from collections.abc import Iterator

from xcsh.catalog.hits import Hit
from xcsh.catalog.ranking import Match
from xcsh.catalog.search import Search

_MATCHES_A_STEP = 256


class Results:
    """One search, as far as it has come."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self.matches: list[Match] = []
        self.hits: dict[Match, Hit] = {}
        self.steps: Iterator[Match | None] | None = search.matches()

    def step(self) -> None:
        for match in self.steps or ():
            if match is None:
                return
            self.matches.append(match)
            if self.search.query.in_tools or not len(self.matches) % _MATCHES_A_STEP:
                return
        self.steps = None
