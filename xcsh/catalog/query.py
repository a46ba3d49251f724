"""The search language: words, phrases and filters."""

from __future__ import annotations

import functools
import re
import time

from xcsh import paths
from xcsh.errors import UsageError
from xcsh.session.dialects import DIALECTS
from xcsh.text import fold, parse_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from xcsh.catalog.row import Row

LIMIT = 1000
_SPANS = {"h": 3600, "d": 86_400, "w": 604_800}


class Query:
    """With `typing`, an unfinished quote or filter is no mistake."""

    def __init__(self, text: str, *, typing: bool = False) -> None:
        self.terms: list[str] = []  # folded; a phrase has single spaces in it
        self.exact: set[str] = set()  # the terms that were quoted
        self.filters: list[Callable[[Row], bool]] = []
        self.in_tools = False
        self.names_folder = False
        if len(text) > LIMIT:
            raise UsageError(f"The query is over the limit of {LIMIT} characters; shorten it.")
        if text.count('"') % 2 and not typing:
            raise UsageError('The query has a " that is never closed; add the other one.')
        for token in re.findall(r'(?:[^\s"]|"[^"]*"?)+', text) if '"' in text else text.split():
            key, colon, value = token.partition(":")
            if colon and key in ("dir", "agent", "after", "before", "in"):
                if value or not typing:
                    self._add_filter(key, value.replace('"', ""))
            elif term := " ".join(fold(token.strip('"') if token[0] == '"' else token).split()):
                self.terms.append(term)
                if token[0] == '"':
                    self.exact.add(term)

    def _add_filter(self, key: str, value: str) -> None:
        if key == "in":
            if value != "tools":
                raise UsageError(f"Bad filter in:{value}; there is in:tools, and quotes make it a word.")
            self.in_tools = True
        elif key == "agent":
            if value not in DIALECTS:
                raise UsageError(f"Bad filter agent:{value}; use {', '.join(DIALECTS)}.")
            self.filters.append(lambda row: row.agent == value)
        elif key == "dir":
            if not value:
                raise UsageError("The filter dir: needs a part of a path after it.")
            self.filters.append(_in_folder(value))
            self.names_folder = True
        else:
            moment = _moment(key, value)
            self.filters.append(lambda row: (row.modified >= moment) == (key == "after"))


def _in_folder(value: str) -> Callable[[Row], bool]:
    if value.partition("/")[0] not in (".", "..", "~"):
        part = fold(value)
        return lambda row: part in fold(f"{row.cwd}/")
    folder, resolved = paths.absolute(value), functools.cache(paths.resolved)
    return lambda row: paths.within(resolved(row.cwd), folder)


def _moment(key: str, value: str) -> float:
    if re.fullmatch(r"[0-9]{1,6}[hdw]", value):
        return time.time() - int(value[:-1]) * _SPANS[value[-1]]
    if value in ("today", "yesterday"):
        value = time.strftime("%Y-%m-%d", time.localtime(time.time() - 86_400 * (value == "yesterday")))
    moment = parse_time(value, -1)
    if moment == -1:
        raise UsageError(f"Bad date in {key}:{value}; use 2026-03-31, today, yesterday, 12h, 3d or 2w.")
    return moment
