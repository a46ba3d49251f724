"""Finding a place in a reading: an entry, a prompt, code, or the words that are looked for."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from xcsh.sources.traces import line_test
from xcsh.text import fold
from xcsh.view.blocks import Block, Key
from xcsh.view.reading import Reading, beyond

# A way through a long session takes longer than a key may. So it gives None for each unit that it
# passes, where the caller can pause; the first block that it gives is the place.
Search = Iterator[Block | None]
_Needs = Callable[[Iterable[bool]], bool]  # `all` or `any`

_FENCES = ("```", "~~~")
_TRACES_OF_CODE = (b"```", b"~~~", b'"edit"', b'"write"')


def to_entry(reading: Reading, entry_id: str) -> Block | None:
    """The entry's block that holds most of the words, unfolded if need be."""
    if (number := reading.unit_of(entry_id)) is None:
        return None
    own = [block for block in reading.unfolded(number) if block.entry == entry_id]
    best = max(own, key=lambda block: len(_words_in(block, reading)), default=None)
    return reading.revealed(best) if best else None


def to_prompt(reading: Reading, start: Key, step: int) -> Search:
    for number in reading.units_from(start, step):
        if reading.role(number) == "user":
            yield from beyond(reading.blocks(number)[:1], start, step)
        yield None


def to_code_or_edit(reading: Reading, start: Key, step: int) -> Search:
    for number in reading.units_from(start, step):
        if not reading.is_stored(number) or _may_hold_code(reading, number):
            yield from filter(_begins_code, beyond(reading.blocks(number), start, step))
        yield None


def _may_hold_code(reading: Reading, number: int) -> bool:
    replies = [entry.line for entry in reading.entries_of(number) if entry.role == "assistant"]
    return any(trace in line for line in replies for trace in _TRACES_OF_CODE)


def _begins_code(block: Block) -> bool:
    return block.is_edit or (block.kind == "fenced" and block.text.lstrip().startswith(_FENCES))


def to_match(reading: Reading, start: Key, step: int) -> Search:
    """The next block with any of the words, in a message with all if there is one. It wraps around."""
    for needs in (all, any) if len(reading.words) > 1 else (all,):
        for origin in (start, None):
            for block in _matches(reading, origin, step, needs):
                yield reading.revealed(block) if block else None


def _matches(reading: Reading, start: Key | None, step: int, needs: _Needs) -> Search:
    tests = [line_test([word]) for word in reading.words]
    for number in reading.units_from(start, step):
        if number in reading.ruled_out:
            continue
        yield None
        if reading.is_stored(number):  # its raw lines rule most units out, which saves decoding them
            lines = b"".join([entry.line for entry in reading.entries_of(number)])
            may_hold = [test(lines) for test in tests]
            if not any(may_hold):
                reading.ruled_out.add(number)
            if not needs(may_hold):
                continue
        yield from beyond(_holding(reading, number, needs), start, step)


def _holding(reading: Reading, number: int, needs: _Needs) -> list[Block]:
    held = [(block, _words_in(block, reading)) for block in reading.unfolded(number)]
    by_entry: defaultdict[str, set[str]] = defaultdict(set)
    for block, words in held:
        by_entry[block.entry] |= words
    if reading.is_stored(number) and not any(by_entry.values()):
        reading.ruled_out.add(number)
    return [
        block
        for block, words in held
        if words and needs(word in by_entry[block.entry] for word in reading.words)
    ]


def as_phrase(text: str) -> str:
    """The form in which text is looked for, and looked through."""
    return " ".join(fold(text).split())


def _words_in(block: Block, reading: Reading) -> set[str]:
    text = as_phrase(block.text)
    return {word for word in reading.words if word in text}
