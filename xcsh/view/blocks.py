"""Messages cut into the blocks that a reader steps through: prose, code, and calls with their results.

A block is small and does not depend on the window's width, so only those in view need to be laid out.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from xcsh.fields import Record, string, text_of
from xcsh.session.edits import FileEdit, edits_of
from xcsh.text import clean, count, first_line
from xcsh.view import diffs
from xcsh.view.parts import Part, main_argument, parts_of, short_argument, speaker_of
from xcsh.view.pieces import PartOfALine, markdown_pieces, pieces_of

_OUTPUT_LINES_SHOWN = 6
_SMALLEST_GROUP = 3
_WHOLE_IN_SUMMARY = 60  # characters of a call that fit its one line in any usual window
_REASON = r"(?i)error|fail|fatal|denied|refused|exception|not found|no such|cannot|invalid|timed out"
_BARE_STATUS = (
    r"(?i)\W*(the )?(command |process )?(exit(ed)?|ended|status)( with)?( code| status)?:? -?\d+\W*"
)


class Key(NamedTuple):
    """Orders the blocks of a transcript, and stays the same whatever is folded."""

    unit: int
    part: int
    piece: int = 0

    @property
    def is_group(self) -> bool:
        return self.piece < 0

    def with_piece(self, piece: int) -> "Key":
        return Key(self.unit, self.part, piece)


class Spoken(NamedTuple):
    message: Record
    entry: str = ""


class Block(NamedTuple):
    key: Key
    kind: str  # prose, fenced, diff, summary, rule, or the style of plain text
    text: str
    entry: str = ""
    speaker: str = ""  # where one begins to speak
    summary: tuple[tuple[str, str], ...] = ()  # the one line of a block of that kind
    opens: Key | None = None  # the fold that expanding this block turns
    inside: tuple[Key, ...] = ()  # the folds that hide it
    is_edit: bool = False


class _Part:
    """A part of a message, with its number in the unit; and if it is a call, with the result."""

    def __init__(self, number: int, part: Part, spoken: Spoken) -> None:
        self.number, self.spoken = number, spoken
        self.kind, self.text, self.call = part
        self.result: Spoken | None = None

    @property
    def failed(self) -> bool:
        return bool(self.result and self.result.message.get("isError"))

    @cached_property
    def edits(self) -> list[FileEdit]:
        return edits_of(self.call or {}, self.result.message if self.result else None)


class Unit:
    """One message, or a reply with the calls and results that follow it. Paths are shown from `folder`."""

    def __init__(
        self, number: int, messages: list[Spoken], *, folder: str = "", continues: bool = False
    ) -> None:
        self._number, self._folder = number, folder
        self._parts = _parts(messages)
        self._speaker = "" if continues or not messages else speaker_of(messages[0].message)

    def blocks(self, is_open: Callable[[Key], bool]) -> list[Block]:
        found: list[Block] = []
        for name, run in groupby(self._parts, self._group_name):
            parts = list(run)
            if name and [part.kind for part in parts].count("call") >= _SMALLEST_GROUP:
                found += self._group(first_line(name, 40), parts, is_open)
            else:
                for part in parts:
                    found += self._blocks_of(part, is_open)
        if found and self._speaker:
            found[0] = found[0]._replace(speaker=self._speaker)
        return found

    def raw_text(self, block: Block) -> str:
        """What copying the block gives: all of its code block, call, output or message, as it is stored."""
        part = self._parts[block.key.part]
        if block.kind == "fenced":
            return list(markdown_pieces(part.text))[block.key.piece].code or ""
        if part.call and block.kind == "summary" and not block.is_edit:
            return main_argument(part.call) or part.text
        if part.edits:
            return "\n".join(line for edit in part.edits for line in edit.diff)
        return text_of(part.result.message) if part.result else part.text

    def _group_name(self, part: _Part) -> str:
        """Edits and failures are what a reader looks for, so they are never tucked away."""
        if part.kind == "thinking" and part.number + 1 < len(self._parts):  # it goes with what it led to
            part = self._parts[part.number + 1]
        name = string(part.call.get("name")) if part.call else ""
        return "" if part.failed or name in ("edit", "write") else name.strip()

    def _group(self, name: str, parts: list[_Part], is_open: Callable[[Key], bool]) -> Iterator[Block]:
        fold = Key(self._number, parts[0].number, -1)
        calls = [part.call for part in parts if part.call]
        about = ", ".join(first_line(short_argument(call, self._folder), 60) for call in calls[:8])
        summary = (("note", f"{_marker(is_open(fold))} {name} ×{len(calls)}  {about}"),)
        yield Block(fold, "summary", "", parts[0].spoken.entry, summary=summary, opens=fold)
        for part in parts if is_open(fold) else ():
            yield from (
                block._replace(inside=(fold, *block.inside)) for block in self._blocks_of(part, is_open)
            )

    def _blocks_of(self, part: _Part, is_open: Callable[[Key], bool]) -> Iterator[Block]:
        fold = Key(self._number, part.number)
        if part.kind == "markdown":
            for number, piece in enumerate(markdown_pieces(part.text)):
                kind = "prose" if piece.code is None else "fenced"
                yield Block(fold.with_piece(number), kind, piece.text, part.spoken.entry)
        elif part.call:
            yield from _call(part, part.call, self._folder, fold, is_open(fold))
        elif part.kind in ("thinking", "output", "failure"):
            if is_open(fold):
                yield from _inside(
                    fold, [("error" if part.kind == "failure" else "note", part.text, part.spoken.entry)]
                )
            elif part.kind == "failure":
                yield _failure(part.spoken, fold)
        elif part.kind == "printed" and part.text.strip().count("\n") >= _OUTPUT_LINES_SHOWN + 2:
            yield from _long_output(part, fold, is_open(fold))
        else:
            style = part.kind if part.kind in ("code", "error", "note") else ""
            for number, text in enumerate(pieces_of(part.text)):
                yield Block(fold.with_piece(number), style, text, part.spoken.entry)


def _call(part: _Part, call: Record, folder: str, fold: Key, is_open: bool) -> Iterator[Block]:
    entry, result, edits = part.spoken.entry, part.result, part.edits
    heading, _, arguments = part.text.partition("\n")
    if edits:
        named = diffs.label(edits)
    else:
        named = [("note", first_line(f"{string(call.get('name'))} {short_argument(call, folder)}", 400))]
    summary = (("note", f"{_marker(is_open)} "), *named)
    yield Block(fold, "summary", heading, entry, summary=summary, opens=fold, is_edit=bool(edits))
    if not is_open:
        if result and part.failed:
            yield _failure(result, fold)
        return
    details = [] if edits else [("code", part.text if len(heading) > _WHOLE_IN_SUMMARY else arguments, entry)]
    for edit in edits:
        diff = diffs.for_reading(edit)
        details.append(("diff", "\n".join([f"--- {edit.path}", *diff] if len(edits) > 1 else diff), entry))
    if result and (part.failed or not edits):
        details.append(("error" if part.failed else "note", text_of(result.message), result.entry))
    blocks = list(_inside(fold, details))
    if blocks and blocks[-1].kind == "diff":  # or what follows would read as its last lines
        blocks[-1] = blocks[-1]._replace(text=blocks[-1].text + "\n")
    yield from blocks


def _failure(result: Spoken, fold: Key) -> Block:
    summary = (("error", "  ✗ "), ("", reason_for_failure(text_of(result.message))))
    return Block(fold.with_piece(1), "summary", "", result.entry, summary=summary, opens=fold)


def _inside(fold: Key, details: list[tuple[str, str, str]]) -> Iterator[Block]:
    """Each detail is a kind, a text and its entry."""
    pieces = ((kind, piece, entry) for kind, text, entry in details for piece in pieces_of(text))
    for number, (kind, text, entry) in enumerate(pieces, 1):
        yield Block(fold.with_piece(number), kind, text, entry, opens=fold, inside=(fold,))


def _long_output(part: _Part, fold: Key, is_open: bool) -> Iterator[Block]:
    """Its end is what was waited for, so that stays in view."""
    start, *end = part.text.strip("\n").rsplit("\n", _OUTPUT_LINES_SHOWN)
    hidden = count(start.count("\n") + 1, "earlier line")
    summary = (("note", f"{_marker(is_open)} {hidden}"),)
    yield Block(fold, "summary", "", part.spoken.entry, summary=summary, opens=fold)
    earlier = list(pieces_of(start))
    for number, text in enumerate([*earlier, *pieces_of("\n".join(end))], 1):
        inside = (fold,) if number <= len(earlier) else ()
        if is_open or not inside:
            yield Block(fold.with_piece(number), "", text, part.spoken.entry, opens=fold, inside=inside)


def with_whole_lines(blocks: list[Block]) -> Iterator[Block]:
    """For printing, where a line that was cut to be quick on a screen would be lost to grep."""
    run: list[Block] = []
    for block in blocks:
        if isinstance(block.text, PartOfALine):
            run.append(block)
        elif run:
            yield run[0]._replace(text="".join([each.text for each in (*run, block)]))
            run = []
        else:
            yield block


def reason_for_failure(output: str) -> str:
    """Programs give it near the end, and agents add the exit status after it."""
    lines = [line for line in map(str.strip, clean(output[-4000:]).split("\n")) if line]
    telling = [line for line in lines if not re.fullmatch(_BARE_STATUS, line)] or lines or ["no reason given"]
    return first_line(
        next((line for line in reversed(telling) if re.search(_REASON, line)), telling[-1]), 400
    )


def _marker(is_open: bool) -> str:
    return "▾" if is_open else "▸"


def _parts(messages: list[Spoken]) -> list[_Part]:
    """A result goes with its call, wherever it stands among the messages."""
    parts: list[_Part] = []
    unanswered: dict[str, _Part] = {}
    for spoken in messages:
        if asking := unanswered.pop(string(spoken.message.get("toolCallId")), None):
            asking.result = spoken
            continue
        for part in parts_of(spoken.message):
            if part.text.strip():
                parts.append(_Part(len(parts), part, spoken))
                if part.call and string(part.call.get("id")):
                    unanswered[part.call["id"]] = parts[-1]
    return parts
