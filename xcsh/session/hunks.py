"""The hunks of a unified diff, from two texts or from the diff that an agent stored."""

import difflib
import io
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator

NO_NEWLINE = "\\ No newline at end of file"
_UNPLACED = " (line not recorded)"
_MOST_PAIRS = 10_000  # of lines that difflib is given to compare, since its time grows faster than that
_NUMBERED = r"([-+ ]) *(\d{1,9})(?:[ |│](.*))?$"


def hunk(body: list[str], old_start: int, new_start: int) -> list[str]:
    """Marked lines under their header. A side without lines names the line before, as diff does."""
    marks = [line[:1] for line in body]
    old, new = marks.count(" ") + marks.count("-"), marks.count(" ") + marks.count("+")
    old_start = max(old_start, 1) if old else max(old_start - 1, 0)
    new_start = max(new_start, 1) if new else max(new_start - 1, 0)
    return [f"@@ -{old_start},{old} +{new_start},{new} @@", *body]


def unplaced(diff: list[str]) -> list[str]:
    """Say that the numbers count from the start of an excerpt, and not of the file."""
    return [line + _UNPLACED if line.startswith("@@") else line for line in diff]


def is_unplaced(line: str) -> bool:
    return line.startswith("@@") and line.endswith(_UNPLACED)


def between(old_text: str, new_text: str) -> list[str]:
    """The diff of two texts."""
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


def from_patch(lines: list[str]) -> list[str]:
    """One file's part of a patch, whose headers may be missing, bare or miscounted."""
    parts: list[tuple[str, list[str]]] = [("", [])]
    body = parts[0][1]
    for line in lines:
        if line.startswith("@@"):
            body = []
            parts.append((line, body))
        elif line[:1] in ("", " ", "+", "-", "\\"):
            body.append(line or " ")
    diff = []
    for header, body in parts:
        if not any(line.startswith(("+", "-")) for line in body):
            continue
        if place := re.match(r"@@ -(\d{1,9})(,0)?[,\d]* \+(\d{1,9})(,0)?", header):
            old, no_old, new, no_new = place.groups()
            diff += hunk(body, int(old) + bool(no_old), int(new) + bool(no_new))
        else:
            diff += unplaced(hunk(body, 1, 1))
    return diff


def from_numbered(text: str) -> list[str]:
    """The diff in a result, each line of which has its mark and then its number."""
    diff: list[str] = []
    body: list[str] = []
    start = 0  # of the hunk in the old file. Only a changed line tells: old versions misnumber the others
    next_old = shift = hunk_shift = 0
    for line in [*text.split("\n"), ""]:
        found = re.match(_NUMBERED, line)
        mark, number, content = found.groups("") if found else ("", "0", "")
        old_number = int(number) - shift if mark == "+" else int(number)
        if not found or (start and mark != "+" and old_number > next_old):
            if start:
                diff += hunk(body, start, start + hunk_shift)
            body, start = [], 0
        if not found:
            continue
        if mark != " " and not start:
            start, next_old, hunk_shift = max(old_number - len(body), 1), old_number, shift
        body.append(mark + content)
        if mark == "+":
            shift += 1
        else:
            next_old += 1
            if mark == "-":
                shift -= 1
    return diff
