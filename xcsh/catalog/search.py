"""The one search, behind the picker and `xcsh search`."""

from __future__ import annotations

import re

from xcsh.catalog import index, matching
from xcsh.catalog.row import ASSISTANT, USER
from xcsh.text import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterator

    from xcsh.catalog.query import Query
    from xcsh.catalog.row import Row

    Found = dict[Row, str]  # the rows that match, each with what matched

_BATCH = 128


class Hit:
    """`words` are what matched, which after a typo is not what was typed. `said` holds matching tool text."""

    __slots__ = ("row", "words", "said", "corrected", "_places")

    def __init__(self, row: Row, words: list[str], said: dict[str, str] | None = None) -> None:
        self.row, self.words, self.said = row, words, said
        self.corrected = False
        self._places: dict[str, int | None] = {}

    def place_of(self, word: str) -> int | None:
        """Where a word stands in the row's text. Each frame asks again, and a long text takes a while."""
        if word not in self._places:
            self._places[word] = _locate(self.row, word)
        return self._places[word]


class _Term:
    def __init__(self, text: str, words: index.Index, *, exact: bool) -> None:
        self.text, self.exact, self._index = text, exact, words
        self._needle = text.encode(errors="replace")
        parts = index.split(self._needle)
        self._is_word = parts == [self._needle]
        self._matchers = [matching.containing(part, text) for part in parts]
        self._near: index.Matcher | None = None
        self._looked_up: dict[index.Segment | None, tuple[dict[int, str], set[int]]] = {None: ({}, set())}

    def allow_a_typo(self) -> bool:
        self._near = matching.misspelling(self.text) if self._is_word and not self.exact else None
        if self._near:
            self._matchers, self._looked_up = [self._near], {None: ({}, set())}
        return self._near is not None

    def in_names(self, rows: list[Row]) -> Found:
        text = self.text
        if self._near:
            labels = "\n".join([row.label for row in rows]).encode()
            return {rows[number]: word for number, word in self._near(labels)}
        found = {row: text for row in rows if text in row.label}
        if len(text) > 3:
            found.update({row: text for row in rows if row.id.startswith(text)})
        if not self.exact and (short := matching.abbreviation(text)):
            found = {row: match[0] for row in rows if row.title and (match := short(row.label))} | found
        return found

    def in_texts(self, rows: list[Row]) -> Found:
        found, segment_of, looked_up = {}, self._index.segment_of.get, self._looked_up
        for row in rows:
            segment = segment_of(row.key)
            if segment and segment not in looked_up:
                looked_up[segment] = self._look_up(segment)
            sure, ruled_out = looked_up[segment]
            if row.key not in ruled_out and (word := sure.get(row.key) or self._scan(row)):
                found[row] = word
        return found

    def _look_up(self, segment: index.Segment) -> tuple[dict[int, str], set[int]]:
        """The texts that are sure to match, and those that cannot. A phrase needs at least all its words."""
        found: dict[int, str] = {}
        ruled_out: set[int] = set()
        for matcher in self._matchers:
            found, complete = segment.look_up(matcher)
            if complete:
                ruled_out |= set(segment.keys) - found.keys()
        return found if self._is_word else {}, ruled_out

    def _scan(self, row: Row) -> str:
        if self._near:
            return next((word for _, word in self._near(index.word_list(index.words_of(row)))), "")
        return self.text if _locate(row, self.text) is not None else ""

    def in_places(self, rows: list[Row]) -> Found:
        """Id, folder and file name. The store's own folders are in every path, so only a path finds them."""
        text = self.text
        if self._near:  # allowed only because the word as typed is nowhere
            return {}
        folders = {cwd for cwd in {row.cwd for row in rows} if text in fold(cwd)}
        if not folders and text not in fold(" ".join([row.id + row.path for row in rows])):
            return {}
        is_path = "/" in text or text.endswith(".jsonl")
        return {
            row: text
            for row in rows
            if row.cwd in folders
            or text in fold(f"{row.id} {row.path if is_path else row.path[row.path.rfind('/') : -6]}")
        }


def search(
    rows: list[Row], query: Query, words: index.Index, on_file_read: Callable[[], None] = lambda: None
) -> Iterator[Hit | None]:
    """Hits, best first: by name, then by text, then by id or folder; within each, the newest first.

    None comes between slow steps, so that a caller can stop or draw.
    """
    for keep in query.filters:
        rows = [row for row in rows if keep(row)]
    if not query.terms:
        yield from (Hit(row, []) for row in rows)
        return
    rows = sorted(rows, key=lambda row: row.modified, reverse=True)
    if query.in_tools:
        from xcsh.catalog.toolsearch import search_tools

        for row in rows:
            said = yield from search_tools(row.path, query.terms)
            on_file_read()
            yield Hit(row, query.terms, said) if said else None
        return
    words.ensure_loaded()
    terms = [
        _Term(text, words, exact=text in query.exact) for text in sorted(query.terms, key=len, reverse=True)
    ]
    found = False
    for hit in _ranked(rows, terms):
        found = found or hit is not None
        yield hit
    if found:
        return
    unknown = []
    for term in terms:
        if len(terms) == 1 or not (yield from _occurs(rows, term)):
            unknown.append(term)
    if unknown and all(term.allow_a_typo() for term in unknown):
        for hit in _ranked(rows, terms):
            if hit:
                hit.corrected = True
            yield hit


def _occurs(rows: list[Row], term: _Term) -> Generator[None, None, bool]:
    for hit in _ranked(rows, [term]):
        if hit:
            return True
        yield None
    return False


def _ranked(rows: list[Row], terms: list[_Term]) -> Iterator[Hit | None]:
    names = [term.in_names(rows) for term in terms]
    by_name = set(names[0]).intersection(*names)
    yield from (Hit(row, [named[row] for named in names]) for row in rows if row in by_name)
    by_place = []
    for start in range(0, len(rows), _BATCH):
        yield None
        batch = [row for row in rows[start : start + _BATCH] if row not in by_name]
        matched: list[Found] = []
        placed: set[Row] = set()
        for term, named in zip(terms, names, strict=True):
            found = {row: named[row] for row in batch if row in named}
            found |= term.in_texts([row for row in batch if row not in found])
            places = term.in_places([row for row in batch if row not in found])
            matched.append(found | places)
            placed.update(places)
            batch = [row for row in batch if row in matched[-1]]
        hits = [Hit(row, [found[row] for found in matched]) for row in batch]
        by_place += [hit for hit in hits if hit.row in placed]
        yield from (hit for hit in hits if hit.row not in placed)
    yield from by_place


def _locate(row: Row, term: str) -> int | None:
    """Where in the row's text a folded term first stands, if it does. In a phrase, any spacing counts."""
    needle = term.encode(errors="replace")
    # Most words come early and as they were typed, so growing pieces are tried, only lower-cased.
    start, size = 0, 2048
    while start < row.text_size:
        piece = row.text(start, size + len(needle) + 4)
        lowered, at = piece[: size + len(needle)].lower(), -1
        while (at := lowered.find(needle, at + 1)) >= 0:
            with_next = piece[at : at + len(needle) + 4]  # an accent after it would make another letter
            if with_next.isascii() or term in fold(with_next.decode(errors="ignore")):
                return start + at
        start, size = start + size, size * 4
    find = re.compile(r"\s+".join(map(re.escape, term.split()))).search
    offset = 0
    for message in row.text().replace(USER, ASSISTANT).split(ASSISTANT):
        if (" " in term or not message.isascii()) and (match := find(fold(text := message.decode()))):
            return offset + len(text[: matching.unfolded(text, match.start())].encode())
        offset += len(message) + 1
    return None
