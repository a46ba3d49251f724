"""Why a session matched, in one line."""

from __future__ import annotations

from xcsh.catalog.matching import span
from xcsh.catalog.row import MARKS, turns
from xcsh.text import fold, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from xcsh.catalog.search import Hit

_MOST_PIECES = 4


def snippet(hit: Hit, width: int) -> str:
    """About `width` characters: as few pieces as will show each word that the name does not."""
    words = [word for word in hit.words if hit.said or word not in hit.row.label] or hit.words[:1]
    if not hit.said:
        words.sort(key=lambda word: hit.place_of(word) or 0)
    pieces: list[str] = []
    for shares in range(1, min(len(words), _MOST_PIECES) + 1):
        pieces = []
        for word in words:
            if not any(word in fold(piece) for piece in pieces):
                pieces.append(_excerpt(*_source(hit, word, width), width // shares))
        if len(pieces) <= shares:
            break
    return " ".join(pieces[:_MOST_PIECES])


def _source(hit: Hit, word: str, width: int) -> tuple[str, str, bool]:
    """Text around the word, the word, and whether the text starts in mid-message."""
    row = hit.row
    if hit.said:
        return hit.said[word], word, False
    if (at := hit.place_of(word)) is not None:
        start = max(0, at - 2 * width)
        text = row.text(start, at - start + 4 * (width + len(word)))
        begins = max(text.rfind(mark, 0, at - start) for mark in MARKS)
        return turns(text[max(begins, 0) :])[0][1], word, begins < 0
    places = (row.title, row.id, row.cwd, row.path)
    return next((place for place in places if word in fold(place)), row.name), word, False


def _excerpt(text: str, word: str, cut_before: bool, width: int) -> str:
    text = one_line(text)
    start, end = span(text, word) or (0, 0)
    lead = max(width - (end - start), 0) // (3 if text.isascii() else 6)
    left = 0 if 2 * len(text) <= width or (len(text) <= width and text.isascii()) else max(0, start - lead)
    if left or cut_before:
        left = text.find(" ", left, start) + 1 or left
    right = max(end, left + width - 2)
    return f"{'…' * bool(left or cut_before)}{text[left:right]}{'…' * (right < len(text))}"
