"""How one search term is found in a piece of text: exactly, abbreviated, or with one typo."""

from __future__ import annotations

import re

from xcsh.text import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from xcsh.catalog.index import Matcher

_NO_LETTER_BEFORE, _NO_LETTER_AFTER = r"(?<![^\W_])", r"(?![^\W_])"


def span(text: str, term: str) -> tuple[int, int] | None:
    """Where a folded term stands in text that is not folded."""
    start = fold(text).find(term)
    end = start + len(term)
    if start < 0:
        return None
    if fold(text[start:end]) == term:
        return start, end
    return unfolded(text, start), max(unfolded(text, end), unfolded(text, start) + 1)


def unfolded(text: str, position: int) -> int:
    """From a position in `fold(text)` to the one in `text`."""
    from bisect import bisect_right

    return bisect_right(range(len(text) + 1), position, key=lambda end: len(fold(text[:end]))) - 1


def containing(part: bytes, term: str) -> Matcher:
    def matches(lines: bytes) -> Iterator[tuple[int, str]]:
        number = counted = end = 0
        while end >= 0 and (at := lines.find(part, end)) >= 0:
            number, counted = number + lines.count(b"\n", counted, at), at
            yield number, term
            end = lines.find(b"\n", at)

    return matches


def abbreviation(term: str) -> Callable[[str], re.Match[str] | None] | None:
    """Matches a name from the starts of neighbouring words (`fixweb`), or without vowels (`wbhk`).

    Any looser, and ordinary words would turn up by chance among a thousand names.
    """
    if not (3 <= len(term) <= 24 and term.isascii() and term.isalpha()):
        return None
    gap = r"(?:[a-z]*+[\W_]++)?" if set(term[1:]) & set("aeiou") else r"(?:[a-z]*+[\W_]++|[a-z]{1,3}?)??"
    return re.compile(f"{term[0]}(?<![a-z].){gap}" + gap.join(term[1:])).search


def misspelling(term: str) -> Matcher | None:
    """Finds a whole word one typo from `term`: a letter wrong, missing or extra, or two swapped."""
    if not 4 <= len(term) <= 64 or sum(map(str.isalpha, term)) * 2 <= len(term):
        return None
    letters = [re.escape(letter) for letter in term]
    variants: set[tuple[str, ...]] = set()
    for at in range(len(letters) + 1):
        before, after = letters[:at], letters[at:]
        edits = (after[1:], [r"\S", *after], [r"\S", *after[1:]], after[1::-1] + after[2:])
        variants.update((*before, *edit) for edit in edits)
    # One typo leaves one half intact, and a pattern that starts with plain letters is far faster.
    middle = len(letters) // 2
    left, right = "".join(letters[:middle]), "".join(letters[middle + 1 :])
    tails = {variant for variant in variants if list(variant[:middle]) == letters[:middle]}
    endings = "|".join(sorted("".join(variant[middle:]) for variant in tails))
    wholes = "|".join(f"(?<={_NO_LETTER_BEFORE}({''.join(v)}))" for v in sorted(variants - tails))
    flags = re.ASCII if term.isascii() else 0
    by_start = re.compile(f"{left}(?<![^\\W_]{left})(?:{endings}){_NO_LETTER_AFTER}", flags).finditer
    by_end = re.compile(f"{right}{_NO_LETTER_AFTER}(?:{wholes})", flags).finditer

    def matches(lines: bytes) -> Iterator[tuple[int, str]]:
        text = lines.decode(errors="replace")
        number = counted = 0
        for match in sorted([*by_start(text), *by_end(text)], key=re.Match.start):
            number, counted = number + text.count("\n", counted, match.start()), match.start()
            yield number, match[match.lastindex or 0]

    return matches
