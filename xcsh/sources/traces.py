"""Ruling out JSON that cannot hold a word, without parsing it.

Either a word is there in plain ASCII, or some of it is written otherwise: in UTF-8, or as escapes.
Such unusual characters are few, so they can be taken out and folded one by one.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable

from xcsh.text import fold

_ASCII = bytes(range(128))
_ESCAPE = rb"\\u([0-9a-fA-F]{4})"
_DOT_ABOVE = "\u0307"  # folding drops it after an i, which joins the letters around it
_REPLACEMENT = "\ufffd"  # stands for bytes that are no character
# JSON escapes these, or a reader may put them between the parts of a text.
_NOT_STORED_PLAINLY = r"""[^!-~]|["'\\/<>&]"""
_RAREST_FIRST = "zqjxkvwb=()-y:,_.gf9876543210muphdclrsnioate"  # any other sign is rarer still
_LONG_ENOUGH = 32


class _Trace:
    """What a folded word leaves in any JSON that holds it."""

    def __init__(self, word: str) -> None:
        run = max(re.split(_NOT_STORED_PLAINLY, word), key=len)[:_LONG_ENOUGH]
        self._has_run = _in_any_case(run)
        self._signs_of_another_spelling = {*run, _DOT_ABOVE}
        self._beyond_ascii = {part for part in _parts(word) if not part.isascii()} - {_REPLACEMENT}

    def is_in(self, json: bytes, unusual: str) -> bool:
        if self._beyond_ascii and not self._beyond_ascii <= _parts(unusual):
            return False
        return not self._signs_of_another_spelling.isdisjoint(unusual) or self._has_run(json)


def line_test(words: list[str]) -> Callable[[bytes], bool]:
    """A test that a line of JSON fails only if no text in it has any of these folded words."""
    traces = [_Trace(word) for word in words]
    return lambda line: _missing(traces, line) != traces


def may_hold_all(blocks: Iterable[bytes], words: list[str]) -> bool:
    """False only if one of these folded words is in no text. Each block is whole lines of JSON."""
    traces = [_Trace(word) for word in words]
    for block in blocks:
        traces = _missing(traces, block)
        if not traces:
            break
    return not traces


def _in_any_case(run: str) -> Callable[[bytes], bool]:
    """A test for some ASCII. Stopping at its rarest letter is twice as fast as lowering every byte."""
    rarest = min(run, key=_RAREST_FIRST.find, default="")
    end = run.find(rarest) + 1
    pattern = f"{re.escape(rarest)}(?i:(?<={re.escape(run[:end])}){re.escape(run[end:])})"
    search = re.compile(pattern.encode()).search
    lower, upper = rarest.encode(), rarest.upper().encode()
    return lambda json: search(json.replace(upper, lower)) is not None


def _missing(traces: list[_Trace], json: bytes) -> list[_Trace]:
    unusual = _unusual_characters(json)
    return [trace for trace in traces if not trace.is_in(json, unusual)]


def _unusual_characters(json: bytes) -> str:
    """Those that are not written as plain ASCII: once each, folded, in any order."""
    characters = ""
    if not json.isascii():
        characters += json.translate(None, _ASCII).decode(errors="replace")
    if escapes := re.findall(_ESCAPE, json):
        characters += bytes.fromhex(b"".join(escapes).decode()).decode("utf-16-be", "replace")
    return fold(" ".join(set(characters)))  # the spaces keep them from combining


def _parts(text: str) -> set[str]:
    """Letters and their accents apart, since a text may have them either way."""
    return set(unicodedata.normalize("NFD", text))
