"""A session as a search gives it."""

from typing import NamedTuple

from xcsh.sources.summary import Row, Said


class Hit(NamedTuple):
    row: Row
    words: tuple[str, ...] = ()  # what matched, which after a typo is not what was typed
    said: tuple[Said, ...] = ()  # the best message; or, if none holds every word, one for each
    is_near: bool = False

    @property
    def entry(self) -> str:
        return self.said[0].entry if self.said else ""
