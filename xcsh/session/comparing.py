"""The diff of two texts, for an edit whose agent stored none."""

import difflib
import io
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator

from xcsh.session.hunks import NO_NEWLINE, hunk

_MOST_PAIRS = 10_000  # of lines that difflib is given to compare, since its time grows faster than that


def between(old_text: str, new_text: str) -> list[str]:
    old, new = io.StringIO(old_text).readlines(), io.StringIO(new_text).readlines()
    diff = []
    for group in _Matcher(old, new).get_grouped_opcodes():
        body: list[str] = []
        for tag, old_start, old_end, new_start, new_end in group:
            if tag == "equal":
                body += _marked(" ", old[old_start:old_end])
            else:
                body += [*_marked("-", old[old_start:old_end]), *_marked("+", new[new_start:new_end])]
        _, old_start, _, new_start, _ = group[0]
        diff += hunk(body, old_start + 1, new_start + 1)
    return diff


def _marked(mark: str, lines: list[str]) -> list[str]:
    marked = [mark + line.removesuffix("\n") for line in lines]
    return [*marked, NO_NEWLINE] if lines and not lines[-1].endswith("\n") else marked


class _Matcher(difflib.SequenceMatcher[str]):
    """Cuts long texts at the lines that each has once, and leaves difflib only the short stretches."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[difflib.Match]:
        old, new = self._old, self._new
        found: list[difflib.Match] = []
        old_at = new_at = 0
        anchors = _anchors(old, new) if len(old) * len(new) > _MOST_PAIRS else []
        for old_end, new_end in [*anchors, (len(old), len(new))]:
            for a, b, size in _matches(old[old_at:old_end], new[new_at:new_end]):
                if found and (found[-1].a + found[-1].size, found[-1].b + found[-1].size) == (
                    old_at + a,
                    new_at + b,
                ):
                    found[-1] = found[-1]._replace(size=found[-1].size + size)
                elif size:
                    found.append(difflib.Match(old_at + a, new_at + b, size))
            old_at, new_at = old_end, new_end
        return [*found, difflib.Match(len(old), len(new), 0)]


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The places of the most lines that are once in each text, and in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    old_place = {line: at for at, line in enumerate(old) if in_old[line] == in_new[line] == 1}
    ends: list[tuple[int, int]] = []  # the last pair of the best run of each length
    before: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in ((old_place[line], at) for at, line in enumerate(new) if line in old_place):
        length = bisect_left(ends, pair)
        before[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    run, last = [], ends[-1] if ends else None
    while last:
        earlier = before[last]
        if earlier != (last[0] - 1, last[1] - 1):  # right after another anchor, a cut would add nothing
            run.append(last)
        last = earlier
    return run[::-1]


def _matches(old: list[str], new: list[str]) -> Iterator[difflib.Match]:
    """The common start and end; and what is common between them, if that is short."""
    most, start, end = min(len(old), len(new)), 0, 0
    while start < most and old[start] == new[start]:
        start += 1
    while start + end < most and old[-1 - end] == new[-1 - end]:
        end += 1
    yield difflib.Match(0, 0, start)
    old_rest, new_rest = old[start : len(old) - end], new[start : len(new) - end]
    if len(old_rest) * len(new_rest) <= _MOST_PAIRS and not set(old_rest).isdisjoint(new_rest):
        for a, b, size in difflib.SequenceMatcher(None, old_rest, new_rest, False).get_matching_blocks():
            yield difflib.Match(start + a, start + b, size)
    yield difflib.Match(len(old) - end, len(new) - end, end)
