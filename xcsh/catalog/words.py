"""What a word is, to the index and to a query alike.

Chinese and Japanese have no spaces, so each of their characters counts as a word; and so does each
symbol outside ASCII.
"""

import re

from xcsh.text import fold

# Named by the letters, since a pattern takes time to compile for each character in its ranges.
_OTHER_LETTERS = "\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u1fff\uac00-\ud7af"
_WORD = f"[0-9a-z{_OTHER_LETTERS}]+|[^\\x00-\\x7f]"  # of folded text, so there are no capitals
_STANDING_ALONE = f"[^\\x00-\\x7f{_OTHER_LETTERS}]+"
_LONGEST = 7000  # characters; FTS5 cuts a word off at 32 kB
_OVERLAP = 2000  # more than a query can hold


def split(folded: str) -> list[str]:
    if folded.isascii():
        return re.findall("[0-9a-z]+", folded)
    return re.findall(_WORD, folded)


def is_letter(character: str) -> bool:
    """Whether a word can go on beyond this character of folded text."""
    return character.isalnum() if character.isascii() else len(split(character * 2)) == 1


def for_index(text: str) -> str:
    """A text in which SQLite's `ascii` tokenizer, which lowers ASCII, finds the words of `split`."""
    if not text.isascii():
        text = "\n".join([line if line.isascii() else _spaced(line) for line in text.split("\n")])
    if len(text) > _LONGEST and max(map(len, text.split(" "))) > _LONGEST:
        return " ".join(map(_in_pieces, text.split(" ")))
    return text


def _spaced(text: str) -> str:
    return re.sub(_STANDING_ALONE, lambda run: f" {' '.join(run[0])} ", fold(text))


def _in_pieces(run: str) -> str:
    if len(run) <= _LONGEST:
        return run
    starts = range(0, len(run), _LONGEST - _OVERLAP)
    return " ".join(run[start : start + _LONGEST] for start in starts)
