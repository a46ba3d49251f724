"""Why a session matched, in one line."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from xcsh.catalog.hits import Hit
from xcsh.catalog.words import is_letter
from xcsh.text import fold, one_line

_MOST_PIECES = 4
_MOST_PLACES = 200  # of one word, among which the closest to the others is sought
# It ends before ASCII or a Chinese character, which folding never joins to what precedes them.
_STRETCH = "(?s).{1,1000}[^\\x00-\\x7f\u4e00-\u9fff]*"


class Span(NamedTuple):
    start: int
    end: int


def snippet(hit: Hit, width: int) -> str:
    """About `width` characters: as few pieces as will show each word."""
    row, left = hit.row, list(hit.words)
    spans: list[tuple[str, Span]] = []
    for text in (*(said.text for said in hit.said), row.title, row.first, row.id, row.cwd, row.path):
        found = closest_places(text, left)
        left = [word for word in left if word not in found]
        spans += [(text, span) for span in _joined(sorted(found.values()), width * 2 // 3)]
        if not left or (spans and all(word in fold(row.name) for word in left)):
            break
    pieces = spans[:_MOST_PIECES] or [(row.name, Span(0, 0))]
    return " ".join(_excerpt(text, span, width // len(pieces)) for text, span in pieces)


def closest_places(text: str, words: Sequence[str]) -> dict[str, Span]:
    """One place for each of the folded words that the text holds: whole words, and close together."""
    folded = fold(text)
    places = {word: found for word in words if (found := _places(folded, word))}
    if not places:
        return {}

    def nearest_to(anchor: Span) -> dict[str, Span]:
        return {word: _nearest(spans, anchor) for word, spans in places.items()}

    def extent(chosen: dict[str, Span]) -> int:
        return max(chosen.values()).end - min(chosen.values()).start

    anchors = min(places.values(), key=len)[: None if len(places) > 1 else 1]  # for one word, any will do
    best = min(map(nearest_to, anchors), key=extent)
    return {word: _unfolded(text, folded, span) for word, span in best.items()}


def all_places(text: str, words: Sequence[str]) -> list[Span]:
    """Everywhere that any of the folded words stands, in order and without overlaps."""
    folded = fold(text)
    spans = sorted(span for word in words for span in _occurrences(folded, word))
    return [_unfolded(text, folded, span) for span in _joined(spans, 0)]


def _occurrences(folded: str, word: str) -> list[Span]:
    if not word or word.partition(" ")[0] not in folded:
        return []
    pattern = r"\s+".join(map(re.escape, word.split()))
    return [Span(*match.span()) for match in islice(re.finditer(pattern, folded), _MOST_PLACES)]


def _places(folded: str, word: str) -> list[Span]:
    def is_whole(span: Span) -> bool:
        beside = folded[max(0, span.start - 1) : span.start] + folded[span.end : span.end + 1]
        return not any(map(is_letter, beside))

    spans = _occurrences(folded, word)
    return list(filter(is_whole, spans)) or spans


def _nearest(spans: list[Span], anchor: Span) -> Span:
    at = bisect_left(spans, anchor)
    return min(spans[max(0, at - 1) : at + 1], key=lambda span: abs(span.start - anchor.start))


def _joined(spans: list[Span], longest: int) -> list[Span]:
    """Spans that overlap, or that fit in `longest` together, become one."""
    joined: list[Span] = []
    for span in spans:
        if joined and (span.start <= joined[-1].end or span.end - joined[-1].start <= longest):
            joined[-1] = Span(joined[-1].start, max(span.end, joined[-1].end))
        else:
            joined.append(span)
    return joined


def _unfolded(text: str, folded: str, span: Span) -> Span:
    """From a place in `folded` to the one in `text`, which folding may have made longer or shorter."""
    if fold(text[span.start : span.end]) == folded[span.start : span.end]:
        return span
    start, end = (_place_before_folding(text, at) for at in span)
    return Span(start, max(end, start + 1))


def _place_before_folding(text: str, at: int) -> int:
    """Walks to the right stretch first, since a bisection folds all that it searches many times over."""
    for match in re.finditer(_STRETCH, text):
        stretch = match[0]
        length = len(fold(stretch))
        if at < length:
            break
        at -= length
    else:
        return len(text)
    cuts = range(len(stretch) + 1)
    return match.start() + bisect_right(cuts, at, key=lambda cut: len(fold(stretch[:cut]))) - 1


def _excerpt(text: str, span: Span, width: int) -> str:
    """The span, after a third of the room that is left. Wide scripts get half as much."""
    before = one_line(text[max(0, span.start - 4 * width) : span.start] + "|")[:-1]
    rest = one_line(text[span.start : span.end + 4 * width])
    lead = max(width - (span.end - span.start), 0) // (3 if before.isascii() else 6)
    fits = len(before + rest) <= (width if (before + rest).isascii() else width // 2)
    if len(before) > lead and not fits:
        kept = before[len(before) - lead :]
        before = "…" + (kept.partition(" ")[2] if " " in kept else kept)
    room = max(span.end - span.start, width - len(before) - 1)
    return before + (rest if len(rest) <= room else rest[:room] + "…")
