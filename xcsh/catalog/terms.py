"""One word or phrase of a query: how it is found in a text, and what the index can say about it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from xcsh.catalog import typos, words
from xcsh.catalog.query import Word
from xcsh.catalog.word_list import WordList


class Lookup(NamedTuple):
    """An FTS5 expression for at least the messages that hold a term; or "" if any message may."""

    expression: str
    is_exact: bool = False  # every message that it gives does hold the term


NOWHERE = Lookup('""', is_exact=True)  # the empty phrase matches nothing


class Term:
    """Matches as it was typed, anywhere in a text."""

    def __init__(self, word: Word) -> None:
        self.text, self.quoted = word
        self._words = words.split(self.text)
        self.is_one_word = self._words == [self.text]
        self._with_any_spacing = r"\s+".join(map(re.escape, self.text.split())) if " " in self.text else ""

    def find(self, folded: str) -> str:
        """What matches in a folded text, or "" if nothing does."""
        if self._with_any_spacing:
            return self.text if re.search(self._with_any_spacing, folded) else ""
        return self.text if self.text in folded else ""

    def as_whole_words(self) -> str:
        """An FTS5 phrase, or "" if the term is only punctuation."""
        return _phrase(self._words) if self._words else ""

    def look_up(self, word_list: WordList) -> Lookup:
        """The first and the last word of the term may be parts of longer ones. Those between are whole."""
        inner, parts = list(self._words), []
        if inner and words.is_letter(self.text[0]):
            parts.append(inner.pop(0) + ("" if self.is_one_word else "\n"))
        if inner and words.is_letter(self.text[-1]):
            parts.append("\n" + inner.pop())
        expressions = [_phrase(inner)] if inner else []
        for part in parts:
            holders = word_list.holding(part)
            if holders:
                expressions.append(_any_of(holders))
            elif holders is not None:
                return NOWHERE
        return Lookup(" AND ".join(expressions), is_exact=self.is_one_word and bool(expressions))

    def with_a_typo(self) -> "Term | None":
        is_unbroken = "".join(self._words) == self.text.replace("_", "")
        if is_unbroken and not self.quoted and typos.can_hold_a_typo(self.text):
            return NearTerm(Word(self.text))
        return None


class NearTerm(Term):
    """Matches the whole words that are one typo from what was typed."""

    def __init__(self, word: Word) -> None:
        super().__init__(word)
        self._misspelling = typos.Misspelling(self.text)
        self.telltales = self._misspelling.left, self._misspelling.right  # any match holds one of them

    def find(self, folded: str) -> str:
        return next(self._misspelling.words_in(folded), "")

    def look_up(self, word_list: WordList) -> Lookup:
        if self.is_one_word:
            likely = word_list.starting_or_ending(*self.telltales)
            holders = {word for word in set(self._misspelling.words_in(likely)) if f"\n{word}\n" in likely}
            return Lookup(_any_of(holders), is_exact=True) if holders else NOWHERE
        halves = [Term(Word(half)).look_up(word_list) for half in self.telltales]
        if not all(half.expression for half in halves):
            return Lookup("")
        return Lookup("(" + " OR ".join(f"({half.expression})" for half in halves) + ")")


def _phrase(sequence: list[str]) -> str:
    return f'"{" ".join(sequence)}"'


def _any_of(choices: Iterable[str]) -> str:
    return "(" + " OR ".join(f'"{word}"' for word in choices) + ")"
