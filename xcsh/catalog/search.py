"""The one search, behind the picker and `xcsh search`."""

from collections.abc import Generator, Iterator
from functools import cached_property
from itertools import islice

from xcsh.catalog import typos
from xcsh.catalog.hits import Hit
from xcsh.catalog.messages import messages_of
from xcsh.catalog.query import Query
from xcsh.catalog.ranking import Match, Ranking
from xcsh.catalog.selection import Selection
from xcsh.catalog.sessions import Catalog
from xcsh.catalog.terms import Term
from xcsh.sources.summary import Row, Said
from xcsh.text import fold

_LAST_FEW = 30
_AROUND = 6  # messages on either side of a hit, for a preview


class Search:
    """Finds matches, which are only numbers. Those that are to be shown are then made into hits."""

    def __init__(self, catalog: Catalog, query: Query, selection: Selection) -> None:
        self._catalog, self._cache, self._messages = catalog, catalog.cache, catalog.cache.messages
        self.query, self.selection = query, selection
        self._terms = [Term(word) for word in query.words]
        self._in_tools: dict[int, Hit] = {}
        self.allows_typos = False
        self.files_read = 0
        # Looked up now, so that reading the files, which takes long, does not depend on the cache.
        self._to_read = self._cache.rows(selection.numbers) if query.in_tools and query.words else {}

    def matches(self) -> Iterator[Match | None]:
        """Best first. None comes between slow steps, so that a caller can stop or draw."""
        if not self._terms:
            yield from map(Match, self._catalog.pinned_first(self.selection))
        elif self.query.in_tools:
            yield from self._matches_in_tools()
        else:
            has_found = False
            for match in self._ranking.matches():
                has_found = has_found or match is not None
                yield match
            if not has_found and (yield from self._allow_typos()):
                self._ranking = self._ranking_of(self._terms)
                yield from self._ranking.matches()

    @cached_property
    def _ranking(self) -> Ranking:
        return self._ranking_of(self._terms)

    def _ranking_of(self, terms: list[Term]) -> Ranking:
        return Ranking(self._cache, self.selection, self._catalog.folders(), terms)

    def _allow_typos(self) -> Generator[None, None, bool]:
        """Only in the words that occur nowhere, and only if each of those can hold one."""
        terms = []
        for term in self._terms:
            is_known = len(self._terms) > 1 and (yield from self._occurs(term))
            if not (loosened := term if is_known else term.with_a_typo()):
                return False
            terms.append(loosened)
        self.allows_typos, self._terms = terms != self._terms, terms
        return self.allows_typos

    def _occurs(self, term: Term) -> Generator[None, None, bool]:
        for match in self._ranking_of([term]).matches():
            if match:
                return True
            yield None
        return False

    def _matches_in_tools(self) -> Iterator[Match | None]:
        from xcsh.catalog import toolsearch  # it brings the workers

        rows = self._to_read
        words = tuple(term.text for term in self._terms)
        numbers = [number for number in self.selection.numbers if number in rows]
        for said in toolsearch.find(self._catalog.stores, [rows[number] for number in numbers], self._terms):
            if said is None:
                yield None
                continue
            number = numbers[self.files_read]
            self.files_read += 1
            if said:
                self._in_tools[number] = Hit(rows[number], words, said)
            yield Match(number) if said else None

    def hits(self, matches: list[Match]) -> dict[Match, Hit]:
        """A session that another process has removed meanwhile is left out."""
        if self._in_tools:
            return {match: self._in_tools[match.session] for match in matches}
        rows = self._cache.rows(match.session for match in matches)
        return {match: self._hit(match, rows[match.session]) for match in matches if match.session in rows}

    def _hit(self, match: Match, row: Row) -> Hit:
        if not self._terms:
            return Hit(row)
        said = tuple(said for _, said in self._best_messages(match))
        texts = [fold(text) for text in (*(message.text for message in said), row.name, row.title)]
        words = tuple(self._what_matched(term, texts, row) for term in self._terms)
        return Hit(row, words, said, self.allows_typos)

    @staticmethod
    def _what_matched(term: Term, texts: list[str], row: Row) -> str:
        if word := next(filter(None, map(term.find, texts)), ""):
            return word
        is_short_for = typos.abbreviation(term.text)
        abbreviated = is_short_for(fold(row.title)) if is_short_for else None
        return abbreviated[0] if abbreviated else term.text

    def _best_messages(self, match: Match) -> list[tuple[int, Said]]:
        """For a match that has none: the newest that holds every term, else the newest for each term."""
        if match.message:
            return list(self._messages.newest_first([match.message]))
        for_each: dict[Term, tuple[int, Said]] = {}
        for number, said in self._worth_a_look(match.session):
            folded = fold(said.text)
            held = [term for term in self._terms if term.find(folded)]
            if len(held) == len(self._terms):
                return [(number, said)]
            for term in held:
                for_each.setdefault(term, (number, said))
        longest_first = sorted(for_each, key=lambda term: len(term.text), reverse=True)
        return list(dict.fromkeys(for_each[term] for term in longest_first))

    def _worth_a_look(self, session: int) -> Iterator[tuple[int, Said]]:
        """Newest first: the last few messages, which do for a common word, and then what the index leaves."""
        yield from islice(self._messages.newest_first(messages_of(session)), _LAST_FEW)
        yield from self._messages.newest_first(self._ranking.may_hold_a_term(session))

    def around(self, match: Match) -> list[Said]:
        """For a preview: the messages around the best one, or else the last of the session."""
        if hit := self._in_tools.get(match.session):
            return list(hit.said)
        span = messages_of(match.session)
        best = self._best_messages(match) if self._terms else []
        middle = next((number for number, _ in best or self._messages.newest_first(span)), span.start)
        near = range(max(span.start, middle - _AROUND), middle + _AROUND + 1)
        return [said for _, said in self._messages.newest_first(near)][::-1]
