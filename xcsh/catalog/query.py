"""The search language: words, phrases and filters."""

import functools
import os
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
        self.in_tools = self.only_pinned = False
        if len(text) > LIMIT:
            raise UsageError(f"The query is over the limit of {LIMIT} characters; shorten it.")
        if text.count('"') % 2 and not typing:
            raise UsageError('The query has a " that is never closed; add the other one.')
        tokens = re.findall(r'(?:[^\s"]|"[^"]*"?)+', text) if '"' in text else text.split()
        for token in tokens:
            key, colon, value = token.partition(":")
            if not (colon and key in FILTERS):
                self._add_word(token)
                continue
            try:
                FILTERS[key].add(self, value := _unquoted(value))
            except UsageError:
                if not (typing and _could_become_valid(key, value)):
                    raise

    @classmethod
    def from_arguments(cls, arguments: list[str]) -> "Query":
        return cls(" ".join(map(_with_quotes_back, arguments)))

    @property
    def is_empty(self) -> bool:
        return not (self.words or self.conditions or self.folder_tests or self.only_pinned)

    def _add_word(self, token: str) -> None:
        quoted = token.startswith('"')
        text = _comparable(token.strip('"') if quoted else token)
        if text and text not in [word.text for word in self.words]:
            self.words.append(Word(text, quoted))


def _unquoted(value: str) -> str:
    """Within quotes, two quotes stand for one."""
    return re.sub(r'"((?:[^"]|"")*)"?', lambda quoted: quoted[1].replace('""', '"'), value)


def _with_quotes_back(argument: str) -> str:
    """A shell takes them off ran:"git push"."""
    if not argument.startswith("ran:") or argument.startswith('ran:"'):
        return argument
    command, *filters = re.split(rf"\s(?=(?:{'|'.join(FILTERS)}):)", argument.removeprefix("ran:"))
    command = command.replace('"', '""')
    return " ".join([f'ran:"{command}"', *filters])


def _comparable(text: str) -> str:
    return " ".join(fold(text).encode(errors="replace").decode().split())


class Filter(NamedTuple):
    add: Callable[[Query, str], None]
    choices: Collection[str] = ()  # the values that are words
    unfinished: str = ""  # a pattern for the start of any other value


def _could_become_valid(key: str, value: str) -> bool:
    _, choices, unfinished = FILTERS[key]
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
    if _names_a_place(value):
        folder, resolved = paths.absolute(value), functools.cache(paths.resolved)
        query.folder_tests.append(lambda cwd: paths.within(resolved(cwd), folder))
    else:
        query.folder_tests.append(lambda cwd: fold(value) in fold(f"{cwd}/"))


def _names_a_place(value: str) -> bool:
    return value.partition("/")[0] in (".", "..", "~")


def _edited(query: Query, value: str) -> None:
    if not value.strip():
        raise UsageError("The filter edited: needs a part of a path after it.")
    if not _names_a_place(value):
        query.conditions.append(_has_line("edits", _comparable(value)))
        return
    as_typed = os.path.normpath(os.path.join(paths.cwd(), os.path.expanduser(value)))
    places = sorted({_comparable(place).rstrip("/") for place in (as_typed, paths.absolute(value))})
    query.conditions.append(_has_line("edits", *(f"\n{place}{end}" for place in places for end in "\n/")))


def _ran(query: Query, value: str) -> None:
    if not value.strip():
        raise UsageError('The filter ran: needs a part of a command after it, as in ran:"git push".')
    query.conditions.append(_has_line("commands", _comparable(value)))


def _has_line(table: str, *any_of: str) -> Condition:
    tests = " OR ".join("lines GLOB ?" for _ in any_of)
    sql = f"EXISTS (SELECT 1 FROM {table} WHERE number = sessions.number AND ({tests}))"
    return Condition(sql, tuple(map(_holding, any_of)))


def _holding(text: str) -> str:
    """A GLOB pattern for whatever holds the text. It is far quicker than `instr`."""
    return "*" + re.sub(r"[*?[]", r"[\g<0>]", text.replace("\0", "\ufffd")) + "*"


def _branch(query: Query, value: str) -> None:
    if not value:
        raise UsageError("The filter branch: needs a part of a branch's name after it.")
    query.conditions.append(Condition("instr(branch, ?)", (_comparable(value),)))


def _is(query: Query, value: str) -> None:
    if value not in _STATES:
        raise UsageError(f"Bad filter is:{value}; use {', '.join(_STATES)}.")
    if value == "pinned":
        query.only_pinned = True
    else:
        query.conditions.append(Condition("title != ''" if value == "named" else "unfinished"))


def _msgs(query: Query, value: str) -> None:
    if not (test := re.fullmatch(r"([<>]?=?)([0-9]{1,9})", value)):
        raise UsageError(f"Bad filter msgs:{value}; use a count such as 2, <3, <=3, >50 or >=50.")
    query.conditions.append(Condition(f"messages > 0 AND messages {test[1] or '='} ?", (int(test[2]),)))


def _after(query: Query, value: str) -> None:
    query.conditions.append(Condition("modified >= ?", (_moment("after", value),)))


def _before(query: Query, value: str) -> None:
    query.conditions.append(Condition("modified < ?", (_moment("before", value),)))


def _moment(key: str, value: str) -> float:
    if re.fullmatch(r"[0-9]{1,6}[hdw]", value):
        return time.time() - int(value[:-1]) * _SPANS[value[-1]]
    for day in _DAYS:
        if len(value) >= 3 and day.startswith(value.lower()):
            return _start_of(day)
    moment = parse_time(value, -1)
    if moment == -1:
        raise UsageError(
            f"Bad date in {key}:{value}; use 2026-03-31, today, yesterday, monday, 12h, 3d or 2w."
        )
    return moment


def _start_of(day: str) -> float:
    """Local midnight. A weekday is the latest such day, which may be today."""
    now = time.localtime()
    back = {"today": 0, "yesterday": 1}.get(day)
    if back is None:
        back = (now.tm_wday - _WEEKDAYS.index(day)) % 7
    return time.mktime((now.tm_year, now.tm_mon, now.tm_mday - back, 0, 0, 0, 0, 0, -1))


_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS = ("today", "yesterday", *_WEEKDAYS)
_STATES = ("unfinished", "pinned", "named")
_START_OF_A_DATE = r"\d{0,6}|\d{4}-(\d{0,2}|\d\d-\d?)|[-\d]{10}T(\d\d:)*\d?"

FILTERS = {
    "dir": Filter(_dir),
    "agent": Filter(_agent, AGENTS),
    "after": Filter(_after, _DAYS, _START_OF_A_DATE),
    "before": Filter(_before, _DAYS, _START_OF_A_DATE),
    "edited": Filter(_edited),
    "ran": Filter(_ran),
    "branch": Filter(_branch),
    "is": Filter(_is, _STATES),
    "msgs": Filter(_msgs, unfinished="[<>]?=?"),
    "in": Filter(_in, ("tools",)),
}
