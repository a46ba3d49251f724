"""The one search, behind the picker and `xcsh search`."""

from __future__ import annotations

from xcsh.catalog import matching
from xcsh.catalog.row import MARK
from xcsh.text import fold, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterator

    from xcsh.catalog.query import Query
    from xcsh.catalog.row import Row

_BATCH = 64


class Hit:
    """`words` are what matched, which after a typo is not what was typed. `said` holds matching tool text."""

    __slots__ = ("row", "words", "said")

    def __init__(self, row: Row, words: list[str], said: dict[str, str] | None = None) -> None:
        self.row, self.words, self.said = row, words, said


class _Term:
    """Each test returns what matched, or ""."""

    def __init__(self, text: str, *, exact: bool) -> None:
        self.text = text
        self.exact = exact
        self.parts = text.encode(errors="replace").split()
        self.near: Callable[[str], str] | None = None
        self._abbreviation = None if exact else matching.abbreviation(text)
        self._is_path = "/" in text or text.endswith(".jsonl")
        self._in_cwd: dict[str, bool] = {}

    def in_name(self, row: Row) -> str:
        text = self.text
        if self.near:
            return self.near(row.label)
        if text in row.label or (len(text) > 3 and row.id.startswith(text)):
            return text
        match = row.title and self._abbreviation and self._abbreviation.search(row.label)
        return match[0] if match else ""

    def in_text(self, row: Row) -> str:
        words = row.words()
        if self.near:
            return self.near(words.decode())
        for part in self.parts:
            if words.find(part) < 0:
                return ""
        if len(self.parts) > 1 and not _has_phrase(row.text(), self.text):
            return ""
        return self.text

    def in_place(self, row: Row) -> str:
        """The store's own folders are in every path, so they count only for a term that is a path."""
        text = self.text
        if row.cwd not in self._in_cwd:
            self._in_cwd[row.cwd] = text in fold(row.cwd)
        place = row.path if self._is_path else row.path[row.path.rfind("/") : -len(".jsonl")]
        return text if self._in_cwd[row.cwd] or text in f"{row.id} {place}".lower() else ""


def _has_phrase(text: bytes, phrase: str) -> bool:
    import re

    pattern = r"\s+".join(map(re.escape, phrase.split()))
    if re.search(pattern.encode(errors="replace"), text.lower()):
        return True
    others = (part for part in text.split(MARK) if not part.isascii())
    return any(re.search(pattern, fold(part[1:].decode())) for part in others)


def search(rows: list[Row], query: Query) -> Iterator[Hit | None]:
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
            yield Hit(row, query.terms, said) if said else None
        return
    terms = [_Term(text, exact=text in query.exact) for text in sorted(query.terms, key=len, reverse=True)]
    found = False
    for hit in _ranked(rows, terms):
        found = found or hit is not None
        yield hit
    if found:
        return
    for term in terms:
        if len(terms) > 1 and (yield from _occurs(rows, term)):
            continue
        term.near = None if term.exact else matching.misspelling(term.text)
        if not term.near:
            return
    if any(term.near for term in terms):
        yield from _ranked(rows, terms)


def _occurs(rows: list[Row], term: _Term) -> Generator[None, None, bool]:
    for hit in _ranked(rows, [term]):
        if hit:
            return True
        yield None
    return False


def _ranked(rows: list[Row], terms: list[_Term]) -> Iterator[Hit | None]:
    first, *others = terms
    rest: list[tuple[Row, str]] = []
    for start in range(0, len(rows), _BATCH * 8):
        for row in rows[start : start + _BATCH * 8]:
            word = first.in_name(row)
            if word and all(words := [word, *(term.in_name(row) for term in others)]):
                yield Hit(row, words)
            else:
                rest.append((row, word))
        yield None
    by_place = []
    for index, (row, named) in enumerate(rest):
        if not index % _BATCH:
            yield None
        words, placed = [], False
        for term in terms:
            word = (named if term is first else term.in_name(row)) or term.in_text(row)
            placed = placed or not word
            if not word and not (word := term.in_place(row)):
                break
            words.append(word)
        else:
            if placed:
                by_place.append(Hit(row, words))
            else:
                yield Hit(row, words)
    yield from by_place


def locate(row: Row, word: str) -> int | None:
    """About where in the row's text a word first stands."""
    needle = word.encode(errors="replace")
    if (at := row.text(0, 4096).lower().find(needle)) >= 0:
        return at
    text = row.text()
    if (at := text.lower().find(needle)) >= 0:
        return at
    offset = 0
    for part in text.split(MARK):
        if " " in word or not part.isascii():
            body = part.decode()
            if found := matching.span(body.replace("\n", " "), word):
                return offset + len(body[: found[0]].encode())
            if " " in word and word in fold(one_line(body)):
                return offset + 1
        offset += len(part) + 1
    return None


def snippet(hit: Hit, width: int) -> str:
    """Why the session matched, in about `width` characters."""
    row = hit.row
    sources: list[tuple[str, str, bool]] = []
    for word in [word for word in hit.words if hit.said or word not in row.label] or hit.words[:1]:
        if any(word in fold(_excerpt(*source, width // 2)) for source in sources):
            continue
        if hit.said:
            sources.append((hit.said[word], word, False))
        elif (at := locate(row, word)) is not None:
            start = max(0, at - 2 * width)
            before, after = row.text(start, at - start), row.text(at, 4 * (width + len(word)))
            _, mark, before = before.rpartition(MARK)
            text = (before + after.partition(MARK)[0])[len(mark) :].decode(errors="ignore")
            sources.append((text, word, not mark))
        else:
            places = (row.title, row.id, row.cwd, row.path)
            sources.append((next((place for place in places if word in fold(place)), row.name), word, False))
    return " ".join(_excerpt(*source, width // len(sources)) for source in sources)


def _excerpt(text: str, word: str, cut_before: bool, width: int) -> str:
    text = one_line(text)
    start, end = matching.span(text, word) or (0, 0)
    lead = max(width - (end - start), 0) // 3
    left = max(0, start - (lead if text.isascii() else lead // 2))
    if left or cut_before:
        left = text.find(" ", left, start) + 1 or left
    right = max(end, left + width - 2)
    return f"{'…' * bool(left or cut_before)}{text[left:right]}{'…' * (right < len(text))}"
