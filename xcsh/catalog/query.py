"""The search language: words, phrases and filters."""

import functools
import re
import time
from collections.abc import Callable, Collection
from typing import NamedTuple

from xcsh import paths
from xcsh.errors import UsageError
from xcsh.sources.registry import AGENTS
from xcsh.text import fold, parse_time

LIMIT = 1000
_SPANS = {"h": 3600, "d": 86_400, "w": 604_800}


class Word(NamedTuple):
    text: str  # folded; a phrase has single spaces in it
    quoted: bool = False


class Condition(NamedTuple):
    """A test of the columns of the cache's `sessions` table."""

    sql: str
    values: tuple[object, ...] = ()


class Query:
    """With `typing`, an open quote is no mistake, and a last filter that is not whole yet is left out."""

    def __init__(self, text: str, *, typing: bool = False) -> None:
        self.words: list[Word] = []
        self.conditions: list[Condition] = []
        self.folder_tests: list[Callable[[str], bool]] = []
        self.in_tools = False
        if len(text) > LIMIT:
            raise UsageError(f"The query is over the limit of {LIMIT} characters; shorten it.")
        if text.count('"') % 2 and not typing:
            raise UsageError('The query has a " that is never closed; add the other one.')
        tokens = re.findall(r'(?:[^\s"]|"[^"]*"?)+', text) if '"' in text else text.split()
        for token in tokens:
            key, colon, value = token.partition(":")
            if not (colon and key in FILTERS):
                self._add_word(token)
            elif not (typing and _could_become_valid(key, value)):
                FILTERS[key].add(self, value.replace('"', ""))

    @property
    def is_empty(self) -> bool:
        return not (self.words or self.conditions or self.folder_tests)

    def _add_word(self, token: str) -> None:
        quoted = token.startswith('"')
        text = " ".join(fold(token.strip('"') if quoted else token).encode(errors="replace").decode().split())
        if text and text not in [word.text for word in self.words]:
            self.words.append(Word(text, quoted))


class Filter(NamedTuple):
    add: Callable[[Query, str], None]
    choices: Collection[str] = ()  # the values that are words
    unfinished: str = ""  # a pattern for the start of any other value


def _could_become_valid(key: str, value: str) -> bool:
    _, choices, unfinished = FILTERS[key]
    if value in choices:
        return False
    return any(choice.startswith(value) for choice in choices) or re.fullmatch(unfinished, value) is not None


def _in(query: Query, value: str) -> None:
    if value != "tools":
        raise UsageError(f"Bad filter in:{value}; there is in:tools, and quotes make it a word.")
    query.in_tools = True


def _agent(query: Query, value: str) -> None:
    if value not in AGENTS:
        raise UsageError(f"Bad filter agent:{value}; use {', '.join(AGENTS)}.")
    query.conditions.append(Condition("agent = ?", (value,)))


def _dir(query: Query, value: str) -> None:
    if not value:
        raise UsageError("The filter dir: needs a part of a path after it.")
    if value.partition("/")[0] in (".", "..", "~"):
        folder, resolved = paths.absolute(value), functools.cache(paths.resolved)
        query.folder_tests.append(lambda cwd: paths.within(resolved(cwd), folder))
    else:
        query.folder_tests.append(lambda cwd: fold(value) in fold(f"{cwd}/"))


def _after(query: Query, value: str) -> None:
    query.conditions.append(Condition("modified >= ?", (_moment("after", value),)))


def _before(query: Query, value: str) -> None:
    query.conditions.append(Condition("modified < ?", (_moment("before", value),)))


def _moment(key: str, value: str) -> float:
    if re.fullmatch(r"[0-9]{1,6}[hdw]", value):
        return time.time() - int(value[:-1]) * _SPANS[value[-1]]
    if value in _DAYS_BACK:
        value = time.strftime("%Y-%m-%d", time.localtime(time.time() - _SPANS["d"] * _DAYS_BACK[value]))
    moment = parse_time(value, -1)
    if moment == -1:
        raise UsageError(f"Bad date in {key}:{value}; use 2026-03-31, today, yesterday, 12h, 3d or 2w.")
    return moment


_DAYS_BACK = {"today": 0, "yesterday": 1}
_START_OF_A_DATE = r"\d{0,6}|\d{4}-(\d{0,2}|\d\d-\d?)|[-\d]{10}T(\d\d:)*\d?"

FILTERS = {
    "dir": Filter(_dir),
    "agent": Filter(_agent, AGENTS),
    "after": Filter(_after, _DAYS_BACK, _START_OF_A_DATE),
    "before": Filter(_before, _DAYS_BACK, _START_OF_A_DATE),
    "in": Filter(_in, ("tools",)),
}
