"""Looser ways to match a word: abbreviated in a name, or with one typo."""

import re
from collections.abc import Callable, Iterator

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
        middle = len(word) // 2
        self.left, self.right = word[:middle], word[middle + 1 :]
        letters = [re.escape(letter) for letter in word]
        variants = _variants(letters)
        with_left = {variant for variant in variants if list(variant[:middle]) == letters[:middle]}
        endings = "|".join(sorted("".join(variant[middle:]) for variant in with_left))
        wholes = "|".join(f"(?<=(?<!{_LETTER})({''.join(other)}))" for other in sorted(variants - with_left))
        left, right = re.escape(self.left), re.escape(self.right)
        flags = re.ASCII if word.isascii() else 0
        self._by_start = re.compile(f"{left}(?<!{_LETTER}{left})(?:{endings})(?!{_LETTER})", flags)
        self._by_end = re.compile(f"{right}(?!{_LETTER})(?:{wholes})", flags)

    def words_in(self, text: str) -> Iterator[str]:
        yield from (match[0] for match in self._by_start.finditer(text))
        yield from (match[match.lastindex or 0] for match in self._by_end.finditer(text))


def _variants(letters: list[str]) -> set[tuple[str, ...]]:
    variants: set[tuple[str, ...]] = set()
    for at in range(len(letters) + 1):
        before, after = letters[:at], letters[at:]
        missing, extra, wrong = after[1:], [_LETTER, *after], [_LETTER, *after[1:]]
        swapped = after[1::-1] + after[2:]
        variants.update((*before, *edit) for edit in (missing, extra, wrong, swapped))
    return variants
