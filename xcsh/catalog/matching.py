"""How one search term is found in a piece of text: exactly, abbreviated, or with one typo."""

from __future__ import annotations

import re

from xcsh.text import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_NO_LETTER_BEFORE, _NO_LETTER_AFTER = r"(?<![^\W_])", r"(?![^\W_])"


def span(text: str, term: str) -> tuple[int, int] | None:
    """Where a folded term stands in text that is not folded."""
    start = fold(text).find(term)
    end = start + len(term)
    if start < 0:
        return None
    if fold(text[start:end]) == term:
        return start, end
    from bisect import bisect_right

    def unfolded(position: int) -> int:
        return bisect_right(range(len(text) + 1), position, key=lambda i: len(fold(text[:i]))) - 1

    return unfolded(start), max(unfolded(end), unfolded(start) + 1)


def abbreviation(term: str) -> re.Pattern[str] | None:
    """Matches a name from the starts of neighbouring words (`fixweb`), or without vowels (`wbhk`).

    Any looser, and ordinary words would turn up by chance among a thousand names.
    """
    if not (3 <= len(term) <= 24 and term.isascii() and term.isalpha()):
        return None
    gap = r"(?:[a-z]*+[\W_]++)?" if set(term[1:]) & set("aeiou") else r"(?:[a-z]*+[\W_]++|[a-z]{1,3}?)??"
    return re.compile(f"{term[0]}(?<![a-z].){gap}" + gap.join(term[1:]))


def misspelling(term: str) -> Callable[[str], str] | None:
    """Finds a whole word one typo from `term`: a letter wrong, missing or extra, or two swapped."""
    if not 4 <= len(term) <= 64 or " " in term or sum(map(str.isalpha, term)) * 2 <= len(term):
        return None
    letters = [re.escape(letter) for letter in term]
    variants: set[tuple[str, ...]] = set()
    for at in range(len(letters) + 1):
        before, after = letters[:at], letters[at:]
        edits = (after[1:], [".", *after], [".", *after[1:]], after[1::-1] + after[2:])
        variants.update((*before, *edit) for edit in edits)
    # One typo leaves one half intact, and a pattern that starts with plain letters is far faster.
    middle = len(letters) // 2
    left, right = "".join(letters[:middle]), "".join(letters[middle + 1 :])
    tails = {variant for variant in variants if list(variant[:middle]) == letters[:middle]}
    endings = "|".join(sorted("".join(variant[middle:]) for variant in tails))
    wholes = "|".join(f"(?<={_NO_LETTER_BEFORE}({''.join(v)}))" for v in sorted(variants - tails))
    flags = re.ASCII if term.isascii() else 0
    by_start = re.compile(f"{left}(?<![^\\W_]{left})(?:{endings}){_NO_LETTER_AFTER}", flags).search
    by_end = re.compile(f"{right}{_NO_LETTER_AFTER}(?:{wholes})", flags).search

    def find(folded: str) -> str:
        match = by_start(folded) or by_end(folded)
        return match[match.lastindex or 0].strip() if match else ""

    return find
