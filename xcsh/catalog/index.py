"""Which sessions hold which words. It only ever saves time: a session that it does not cover is scanned.

A segment has the distinct words of up to 1,024 texts, a line each, and for each word the texts that hold it.
That list is a small part of the texts, so finding a substring or a typo in it is quick. Texts are known by
their checksum, so a segment is never wrong, only less and less useful.
"""

from __future__ import annotations

import os
from itertools import accumulate, islice, repeat

from xcsh import files
from xcsh.catalog import sealed
from xcsh.text import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Iterator

    from xcsh.catalog.row import Row

    # Given a list of words, yields in order the line number of each that matches, and what matched.
    Matcher = Callable[[bytes], Iterator[tuple[int, str]]]

_SEGMENT_TEXTS, _SEGMENT_BYTES = 1024, 32 << 20
_SMALL_SEGMENT = 4 << 20
_WORTH_INDEXING = 512 << 10
_COST_OF_A_TEXT = 4096
_MOST_SMALL_SEGMENTS = 4
_MOST_WORDS = 200  # by then nearly every text is known to match, and the few others are scanned

# Lower-cases, and turns into a space each byte that is no part of a word, the marks of messages among them.
_WORD_BYTES = bytes(
    byte if 0x80 <= byte < 0xFE or byte in b"abcdefghijklmnopqrstuvwxyz0123456789_" else ord(" ")
    for byte in bytes(range(256)).lower()
)


def split(text: bytes) -> list[bytes]:
    return text.translate(_WORD_BYTES).split()


def word_list(words: Iterable[bytes]) -> bytes:
    return b"\n".join([word if word.isascii() else fold(word.decode()).encode() for word in words])


def words_of(row: Row) -> set[bytes]:
    return set(split(row.text()))


class Segment:
    def __init__(self, path: str, file: sealed.Sealed, keys: list[int], size: int, words: int) -> None:
        self.path, self.keys = path, keys
        self._file, self._size, self._words = file, size, words

    def look_up(self, matcher: Matcher) -> tuple[dict[int, str], bool]:
        """What matched in each text, by its key; and whether the other texts are sure to have no match."""
        word_lines = self._file.read(0, self._size)
        matches = list(islice(matcher(word_lines or b""), _MOST_WORDS))
        if not matches:
            return {}, word_lines is not None
        first, last = matches[0][0], matches[-1][0]
        bounds = self._file.read(self._size + 4 * first, 4 * (last - first + 2))
        starts = memoryview(bounds or bytes(8)).cast("I")
        holders = self._file.read(self._size + 4 * (self._words + 1) + starts[0], starts[-1] - starts[0])
        if not bounds or not holders:
            return {}, False
        found: dict[int, str] = {}
        for number, word in reversed(matches):
            begin, end = starts[number - first] - starts[0], starts[number - first + 1] - starts[0]
            slots = memoryview(holders)[begin:end].cast("H")
            found.update(zip(slots, repeat(word)))
        return {self.keys[slot]: word for slot, word in found.items()}, len(matches) < _MOST_WORDS


class Index:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.segment_of: dict[int, Segment] = {}
        self._segments: list[Segment] = []
        self._loaded = False

    def ensure_loaded(self) -> None:
        if not self._loaded:
            self.load()

    def load(self) -> None:
        self._segments, self.segment_of, self._loaded = [], {}, True
        for name in sorted(name for name in files.names_in(self._folder) if name.startswith("words-")):
            path = f"{self._folder}/{name}"
            if opened := sealed.Sealed.open(path):
                self._segments.append(segment := Segment(path, opened[0], *opened[1]))
                self.segment_of.update(zip(segment.keys, repeat(segment)))
            else:
                files.discard(path)

    def forget(self, keys: Collection[int]) -> None:
        """No word of these texts may stay. The others in their segments are indexed again when needed."""
        self.load()
        for segment in self._segments:
            if any(key in keys for key in segment.keys):
                files.discard(segment.path)
        self.load()

    def covering(self, wanted: list[Row], known: Collection[Row], niceness: int) -> Iterator[float]:
        """Index the `wanted` rows, if enough are missing. Yields the share done, between short steps."""
        self.load()
        missing = {row.key: row for row in wanted if row.key not in self.segment_of and row.text_size}
        if _cost(missing.values()) < _WORTH_INDEXING or not os.access(self._folder, os.W_OK):
            return
        from xcsh.catalog.workers import spread

        rows = {row.key: row for row in known}
        in_use = {
            segment: [rows[key] for key in segment.keys if key in rows and self.segment_of[key] is segment]
            for segment in self._segments
        }
        small = [segment for segment, held in in_use.items() if _cost(held) < _SMALL_SEGMENT]
        for segment in small:
            if not in_use[segment] or len(small) > _MOST_SMALL_SEGMENTS:
                missing.update({row.key: row for row in in_use[segment]})
                files.discard(segment.path)
        batches = dict(enumerate(_batches(sorted(missing.values(), key=lambda row: -row.modified))[:255]))
        total = len(batches)
        for number in spread(
            list(batches), lambda number: list(self._build(batches[number])), niceness=niceness
        ):
            if number is not None:
                del batches[number]
            yield 1 - len(batches) / total
        while batches:
            for _ in self._build(batches.popitem()[1]):
                yield 1 - (len(batches) + 1) / total
        self.load()

    def _build(self, rows: list[Row]) -> Iterator[None]:
        from array import array
        from collections import defaultdict, deque

        slots: dict[bytes, list[bytes]] = defaultdict(list)
        for slot, row in enumerate(rows):
            # A loop over the words in Python would take twice as long.
            lists = map(slots.__getitem__, words_of(row))
            deque(map(list.append, lists, repeat(array("H", [slot]).tobytes())), 0)
            yield
        holders = [b"".join(held) for held in slots.values()]
        word_lines = word_list(slots)
        starts = array("I", accumulate(map(len, holders), initial=0)).tobytes()
        table = [row.key for row in rows], len(word_lines), len(holders)
        path = f"{self._folder}/words-{os.urandom(6).hex()}"
        sealed.write(path, table, [word_lines, starts, b"".join(holders)])


def _cost(rows: Iterable[Row]) -> int:
    return sum([row.text_size + _COST_OF_A_TEXT for row in rows])


def _batches(rows: list[Row]) -> list[list[Row]]:
    """The fewer segments, the fewer words are repeated; but every core should have one to build."""
    share = max(_SMALL_SEGMENT, min(_SEGMENT_BYTES, _cost(rows) // (os.cpu_count() or 1) + 1))
    batches: list[list[Row]] = []
    room = 0
    for row in rows:
        if room <= 0 or len(batches[-1]) == _SEGMENT_TEXTS:
            batches.append([])
            room = share
        batches[-1].append(row)
        room -= _cost([row])
    return batches
