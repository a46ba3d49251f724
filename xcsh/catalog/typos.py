"""Looser ways to match a word: abbreviated in a name, or with one typo."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

_LETTER = r"[^\W_]"


def abbreviation(word: str) -> Callable[[str], re.Match[str] | None] | None:
    """Matches a name from the starts of neighbouring words (`fixweb`), or without vowels (`wbhk`).

    Any looser, and ordinary words would turn up by chance among a thousand names.
    """
    if not (3 <= len(word) <= 24 and word.isascii() and word.isalpha()):
        return None
    gap = r"(?:[a-z]*+[\W_]++)?" if set(word[1:]) & set("aeiou") else r"(?:[a-z]*+[\W_]++|[a-z]{1,3}?)??"
    return re.compile(f"{word[0]}(?<![a-z].){gap}" + gap.join(word[1:])).search


def can_hold_a_typo(word: str) -> bool:
    """Short words and numbers are one typo from too many others."""
    return 4 <= len(word) <= 64 and sum(map(str.isalpha, word)) * 2 > len(word)


class Misspelling:
    """Finds the whole words one typo from `word`: a letter wrong, missing or extra, or two swapped.

    One typo leaves one half of the word intact, and a pattern that starts with plain letters is far
    faster. So there is one pattern for each half.
    """

    def __init__(self, word: str) -> None:
        self._word, self._middle = word, len(word) // 2
        self.left, self.right = word[: self._middle], word[self._middle + 1 :]

    def words_in(self, text: str) -> Iterator[str]:
        if self.left in text:
            yield from (match[0] for match in self._by_start.finditer(text))
        if self.right in text:
            yield from (match[match.lastindex or 0] for match in self._by_end.finditer(text))

    @cached_property
    def _by_start(self) -> re.Pattern[str]:
        left, rest = re.escape(self.left), _escaped(self._word[self._middle :])
        endings = "|".join(sorted(map("".join, _variants(rest, len(rest) + 1))))
        return self._compiled(f"{left}(?<!{_LETTER}{left})(?:{endings})(?!{_LETTER})")

    @cached_property
    def _by_end(self) -> re.Pattern[str]:
        variants = sorted(map("".join, _variants(_escaped(self._word), self._middle)))
        wholes = "|".join(f"(?<=(?<!{_LETTER})({variant}))" for variant in variants)
        return self._compiled(f"{re.escape(self.right)}(?!{_LETTER})(?:{wholes})")

    def _compiled(self, pattern: str) -> re.Pattern[str]:
        return re.compile(pattern, re.ASCII if self._word.isascii() else 0)


def _escaped(text: str) -> list[str]:
    return [re.escape(letter) for letter in text]


def _variants(letters: list[str], places: int) -> set[tuple[str, ...]]:
    """The patterns for one typo that starts at any of the first so many places."""
    variants: set[tuple[str, ...]] = set()
    for at in range(places):
        before, after = letters[:at], letters[at:]
        missing, extra, wrong = after[1:], [_LETTER, *after], [_LETTER, *after[1:]]
        swapped = after[1::-1] + after[2:]
        variants.update((*before, *edit) for edit in (missing, extra, wrong, swapped))
    return variants
