"""The order of hits. They come in tiers, and within a tier the newest session is first.

1. Every term is in the name.
2. One message holds them all as whole words: side by side first, then the closer together the better.
   Among the closest few, a short message counts as closer, since words meet in a long one by chance.
3. One message holds them all, some as parts of words; again close ones first.
4. They are spread over the name and several messages.
5. Some are only in the id, the folder or the file name.

A tier is worked out only as far as hits are taken from it, so a first page costs little in any store.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from heapq import heappop, heappush
from typing import NamedTuple

from xcsh.catalog import typos
from xcsh.catalog.cache import Cache
from xcsh.catalog.messages import messages_of, sessions_of
from xcsh.catalog.query import Condition
from xcsh.catalog.selection import Selection, in_folders
from xcsh.catalog.terms import NOWHERE, NearTerm, Term
from xcsh.text import fold

# How many other words may stand among the terms, for each step of the second tier.
GAPS = (2, 5, 10, 20, 40, 80, 160)
ANY_GAP = 320  # what the last step counts as
WEIGHED = 20  # how many of the closest hits have their message's length looked at
SAME_SENTENCE = 10  # gaps much smaller than this are about equally good
CLOSE_PARTS = 100  # characters, for the third


class Match(NamedTuple):
    session: int
    message: int = 0  # the best one, if one holds every term


class _Candidates(NamedTuple):
    """What the index says about one shard."""

    messages: list[int] | None  # ascending; None if it rules out nothing
    are_sure: bool = False

    def of(self, session: int) -> range | list[int]:
        span = messages_of(session)
        if self.messages is None:
            return span
        return self.messages[bisect_left(self.messages, span.start) : bisect_left(self.messages, span.stop)]


class Ranking:
    def __init__(self, cached: Cache, selection: Selection, folders: list[bytes], terms: list[Term]) -> None:
        self._messages, self._selection, self._folders = cached.messages, selection, folders
        self._terms = sorted(terms, key=lambda term: len(term.text), reverse=True)
        self._taken: set[int] = set()
        cached.index.notice_other_writers()
        # Several tiers ask the same questions.
        self._matching = cache(cached.index.matching)
        self._named = cache(self._with_name)
        self._lookup = cache(lambda term, shard: term.look_up(cached.index.word_list(shard)))

    def matches(self) -> Iterator[Match | None]:
        """Best first. None comes between slow steps, so that a caller can stop or draw."""
        for tier in self._tiers():
            yield from self._taking(tier)

    def may_hold_a_term(self, session: int) -> range | list[int]:
        """At least those of the session's messages that hold any."""
        shard = self._selection.shard_of[session]
        candidates = [self._holding([term], shard) for term in self._terms]
        if any(each.messages is None for each in candidates):
            return messages_of(session)
        return [message for each in candidates for message in each.of(session)]

    def _taking(self, tier: Iterable[Match | None]) -> Iterator[Match | None]:
        """Notes each session, so that later tiers leave it out."""
        for match in tier:
            if match:
                self._taken.add(match.session)
            yield match

    def _tiers(self) -> Iterator[Iterable[Match | None]]:
        has_several = len(self._terms) > 1
        yield map(Match, self._newest_first(self._named_by_all()))
        phrases = [phrase for term in self._terms if (phrase := term.as_whole_words())]
        if phrases and not any(isinstance(term, NearTerm) for term in self._terms):
            if len(phrases) > 1:
                yield self._within_gap(phrases, 0)
                yield self._apart(phrases)
            else:
                yield self._within_gap(phrases, ANY_GAP)
        if has_several:
            yield self._in_one_message(
                lambda shard: self._as_parts(shard)._replace(are_sure=False), self._are_close
            )
        yield self._in_one_message(self._as_parts, self._holds_all)
        if has_several:
            yield self._spread(self._named)
        placed = {term: self._named(term) | self._with_place(term) for term in self._terms}
        if any(len(sessions) > len(self._named(term)) for term, sessions in placed.items()):
            yield self._spread(placed.__getitem__)

    def _within_gap(self, phrases: list[str], gap: int) -> Iterator[Match | None]:
        return self._in_one_message(partial(self._as_whole_words, phrases, gap), self._holds_all)

    def _apart(self, phrases: list[str]) -> Iterator[Match | None]:
        """The closest few in the order of gap times length, and then the rest in that of their gap."""
        closest_first = (
            (match, gap) for gap in (*GAPS, ANY_GAP) for match in self._taking(self._within_gap(phrases, gap))
        )
        looseness: dict[Match, int] = {}
        for match, gap in closest_first:
            if match:
                length = sum(len(said.text) for _, said in self._messages.newest_first([match.message]))
                looseness[match] = (gap + SAME_SENTENCE) * length
            if len(looseness) == WEIGHED:
                break
            yield None
        yield from sorted(looseness, key=looseness.__getitem__)
        yield from (match for match, _ in closest_first)

    def _newest_first(self, sessions: set[int]) -> list[int]:
        position = self._selection.position
        return sorted(sessions & position.keys(), key=position.__getitem__)

    def _named_by_all(self) -> set[int]:
        """Each term costs a look at every name, and the longest usually rules them all out."""
        longest, *others = self._terms
        sessions = self._named(longest)
        for term in others:
            if sessions:
                sessions = sessions & self._named(term)
        return sessions

    def _with_name(self, term: Term) -> set[int]:
        if isinstance(term, NearTerm):
            labels = self._selection.texts("label")
            likely = (number for part in term.telltales for number in self._selection.holding("label", part))
            return {number for number in likely if term.find(labels[number])}
        found = self._selection.holding("label", term.text)
        if len(term.text) > 3:
            found |= self._selection.where(Condition("id >= ? AND id < ?", (term.text, term.text + "\uffff")))
        if not term.quoted and (is_short_for := typos.abbreviation(term.text)):
            titles = self._selection.texts("title").items()
            found |= {number for number, title in titles if is_short_for(title)}
        return found

    def _with_place(self, term: Term) -> set[int]:
        """A store's own folders are in every path, and `.jsonl` in every file name, so neither counts."""
        if isinstance(term, NearTerm):  # allowed only because the word as typed is nowhere
            return set()
        found = self._selection.holding("place", term.text)
        if ".jsonl" in term.text:
            found |= self._selection.where(Condition("file_name = ?", (term.text.rpartition("/")[2],)))
        return found | self._selection.where(in_folders(self._folders, lambda cwd: term.text in fold(cwd)))

    def _as_whole_words(self, phrases: list[str], gap: int, shard: int) -> _Candidates:
        messages = self._matching(shard, " ".join(phrases))
        if messages and gap != ANY_GAP:
            messages = self._matching(shard, f"NEAR({' '.join(phrases)}, {gap + len(phrases) - 2})")
        return _Candidates(messages, are_sure=all(term.is_one_word for term in self._terms))

    def _as_parts(self, shard: int) -> _Candidates:
        return self._holding(self._terms, shard)

    def _holding(self, terms: list[Term], shard: int) -> _Candidates:
        lookups = []
        for term in terms:
            lookups.append(self._lookup(term, shard))
            if lookups[-1] is NOWHERE:
                return _Candidates([])
        expression = " AND ".join(lookup.expression for lookup in lookups if lookup.expression)
        messages = self._matching(shard, expression) if expression else None
        return _Candidates(messages, are_sure=all(lookup.is_exact for lookup in lookups))

    def _holds_all(self, folded: str) -> bool:
        return all(term.find(folded) for term in self._terms)

    def _are_close(self, folded: str) -> bool:
        longest = self._terms[0].find(folded)
        at = folded.find(longest) if longest and self._holds_all(folded) else -1
        while at >= 0:
            if self._holds_all(folded[max(0, at - CLOSE_PARTS) : at + len(longest) + CLOSE_PARTS]):
                return True
            at = folded.find(longest, at + 1)
        return False

    def _newest_passing(self, session: int, candidates: _Candidates, passes: Callable[[str], object]) -> int:
        numbers = candidates.of(session)
        if candidates.are_sure or not numbers:
            return numbers[-1] if numbers else 0
        return next(
            (number for number, said in self._messages.newest_first(numbers) if passes(fold(said.text))),
            0,
        )

    def _in_one_message(
        self, candidates_in: Callable[[int], _Candidates], passes: Callable[[str], bool]
    ) -> Iterator[Match | None]:
        candidates_in = cache(candidates_in)

        def sessions_in(shard: int) -> Iterable[int]:
            messages = candidates_in(shard).messages
            return self._selection.by_shard[shard] if messages is None else sessions_of(messages)

        def match(session: int, shard: int) -> Match | None:
            message = self._newest_passing(session, candidates_in(shard), passes)
            return Match(session, message) if message else None

        return self._shard_by_shard(sessions_in, match)

    def _spread(self, outside_text: Callable[[Term], set[int]]) -> Iterator[Match | None]:
        """Each term is in some message, or else the session is among those that `outside_text` gives."""

        def sessions_in(shard: int) -> set[int]:
            sessions = set(self._selection.by_shard[shard]) - self._taken
            for term in self._terms:
                if sessions and (messages := self._holding([term], shard).messages) is not None:
                    sessions &= sessions_of(messages) | outside_text(term)
            return sessions

        def match(session: int, shard: int) -> Match | None:
            in_text = (term for term in self._terms if session not in outside_text(term))
            if all(
                self._newest_passing(session, self._holding([term], shard), term.find) for term in in_text
            ):
                return Match(session)
            return None

        return self._shard_by_shard(sessions_in, match)

    def _shard_by_shard(
        self, sessions_in: Callable[[int], Iterable[int]], match: Callable[[int, int], Match | None]
    ) -> Iterator[Match | None]:
        """Tries candidates newest first, and asks a shard only when one of its own could be next."""
        position = self._selection.position
        waiting: list[tuple[int, int, int]] = []

        def newer_than(limit: int) -> Iterator[Match | None]:
            while waiting and waiting[0][0] < limit:
                _, session, shard = heappop(waiting)
                yield match(session, shard)

        for shard, (newest, *_) in self._selection.by_shard.items():
            yield from newer_than(position[newest])
            yield None
            for session in sessions_in(shard):
                if session in position and session not in self._taken:
                    heappush(waiting, (position[session], session, shard))
        yield from newer_than(len(position))
