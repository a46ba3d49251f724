"""A whole branch as a reader moves through it. Only the messages that are reached are decoded."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from xcsh.fields import Record
from xcsh.session.context import Context, is_shown, is_stub, stands_for_clear
from xcsh.session.edited_files import TOOLS as EDITING_TOOLS
from xcsh.session.tree import Entry, Session
from xcsh.view.blocks import Block, Key, Spoken, Unit, with_whole_lines
from xcsh.view.cells import Line
from xcsh.view.layout import block_lines

_SHORT_RUN, _LONGEST_RUN = 12, 40  # entries of calls and results that are laid out together
_KEPT = 200


class Notice(NamedTuple):
    style: str
    text: str
    lines: Sequence[Line] = ()  # ready ones, in place of the text


class Reading:
    """`entries` are those to show. What happens later is added after them.

    It is a row of numbered units: a prompt, a reply with its calls, or a notice. Each is cut into blocks.
    """

    def __init__(self, context: Context, entries: list[Entry], folder: str) -> None:
        self._context, self._entries, self._folder = context, entries, folder
        self._starts = _unit_starts(entries)
        self._added: list[list[Spoken] | Notice] = []
        self._is_streaming = False
        self._units: dict[int, Unit | Notice] = {}  # decoded
        self._blocks: dict[int, list[Block]] = {}  # of those, as they are folded now
        self._toggled: set[Key] = set()
        self.ruled_out: set[int] = set()  # the units that hold none of the words
        self.expanded = False
        self.words: tuple[str, ...] = ()  # folded; what is looked for

    @classmethod
    def of_branch(cls, session: Session, through: str = "") -> "Reading":
        """The active branch, unless the entry `through` is on another."""
        return cls.of_whole(Context.through(session, through), session.cwd)

    @classmethod
    def of_whole(cls, context: Context, folder: str) -> "Reading":
        """All of a context's branch, with the places where it was cleared."""
        entries = [entry for entry in context.branch if is_shown(entry) or entry.kind == "reset_boundary"]
        return cls(context, entries, folder)

    @property
    def leaf(self) -> str | None:
        return self._context.branch[-1].id if self._context.branch else None

    def __len__(self) -> int:
        return len(self._starts) + len(self._added)

    # What changes it

    def add_notice(self, style: str, text: str) -> None:
        self._insert(Notice(style, text))

    def add_lines(self, lines: list[Line]) -> int:
        """Returns their unit's number."""
        return self._insert(Notice("", "", lines))

    def replace_lines(self, number: int, lines: list[Line]) -> None:
        self._added[number - len(self._starts)] = Notice("", "", lines)
        self._forget(number)

    def add_message(self, message: Record) -> None:
        """A reply takes the place of the one that was streaming, and a result joins its call."""
        if message.get("role") == "assistant":
            self.stream(None)
        replies = [at for at, unit in enumerate(self._added) if isinstance(unit, list)]
        if (
            message.get("role") == "toolResult"
            and replies
            and isinstance(last := self._added[replies[-1]], list)
        ):
            last.append(Spoken(message))
            self._forget(len(self._starts) + replies[-1])
        else:
            self._insert([Spoken(message)])

    def stream(self, content: list[Record] | None) -> None:
        """Show a reply in progress at the end; with None, no longer."""
        if self._is_streaming:
            self._added.pop()
            self._forget(len(self))
        self._is_streaming = content is not None
        if content is not None:
            self._added.append([Spoken({"role": "assistant", "content": content})])

    def _insert(self, unit: list[Spoken] | Notice) -> int:
        self._forget(len(self) - 1)  # a reply in progress stays last, so its number changes
        at = len(self._added) - 1 if self._is_streaming else len(self._added)
        self._added.insert(at, unit)
        return len(self._starts) + at

    def toggle(self, block: Block) -> None:
        if block.opens:
            self._toggled ^= {block.opens}
            self._blocks.pop(block.key.unit, None)

    def toggle_all(self) -> None:
        self.expanded, self._toggled, self._blocks = not self.expanded, set(), {}

    def _is_open(self, fold: Key) -> bool:
        return self.expanded != (fold in self._toggled)

    # Its blocks

    def blocks(self, number: int) -> list[Block]:
        if number not in self._blocks:
            self._blocks[number] = self._cut(number, self._unit(number), self._is_open)
        return self._blocks[number]

    def _cut(self, number: int, unit: Unit | Notice, is_open: Callable[[Key], bool]) -> list[Block]:
        if isinstance(unit, Notice) and unit.lines:
            return [
                Block(Key(number, at), "line", "", summary=tuple(line)) for at, line in enumerate(unit.lines)
            ]
        if isinstance(unit, Notice):
            return [Block(Key(number, 0), f"notice {unit.style}", unit.text)]
        blocks = unit.blocks(is_open)
        first = self._entries[self._starts[number]] if number < len(self._starts) else None
        if first and (cut := _what_was_cut(first)):
            blocks.insert(0, Block(Key(number, -1), "rule", cut, first.id))
        return blocks

    def _unit(self, number: int) -> Unit | Notice:
        if number not in self._units:
            if len(self._units) > _KEPT:
                self._forget(next(iter(self._units)))
            self._units[number] = self._decode(number)
        return self._units[number]

    def _forget(self, number: int) -> None:
        self._units.pop(number, None)
        self._blocks.pop(number, None)

    def _decode(self, number: int, *, with_output: bool = True) -> Unit | Notice:
        content = self._content(number, with_output=with_output)
        if isinstance(content, Notice):
            return content
        continues = self.role(number) == self.role(number - 1) == "assistant"
        return Unit(number, content, folder=self._folder, continues=continues)

    def _content(self, number: int, *, with_output: bool) -> list[Spoken] | Notice:
        if number >= len(self._starts):
            return self._added[number - len(self._starts)]
        spoken = []
        for entry in self.entries_of(number):
            # Output is most of a file. What an edit's result says is shown even when it is folded.
            if not with_output and entry.tool not in EDITING_TOOLS and (call := entry.call_that_succeeded()):
                spoken.append(Spoken({"role": "toolResult", "toolCallId": call}, entry.id))
            else:
                spoken += [Spoken(message, entry.id) for message in self._context.messages_of(entry)]
        return spoken

    def entries_of(self, number: int) -> list[Entry]:
        end = self._starts[number + 1] if number + 1 < len(self._starts) else len(self._entries)
        return self._entries[self._starts[number] : end]

    def role(self, number: int) -> str:
        if 0 <= number < len(self._starts):
            return self._entries[self._starts[number]].role
        content = self._added[number - len(self._starts)] if number >= 0 else None
        return str(content[0].message.get("role")) if isinstance(content, list) else ""

    def walk(self, start: Key | None, step: int) -> Iterator[Block]:
        """The blocks after `start`, or with a step of -1 before it. None stands for the other end."""
        for number in self.units_from(start, step):
            yield from beyond(self.blocks(number), start, step)

    def units_from(self, start: Key | None, step: int) -> range:
        if step > 0:
            return range(start.unit if start else 0, len(self))
        return range(min(start.unit if start else len(self), len(self) - 1), -1, -1)

    def nearest(self, key: Key) -> Block | None:
        """The block with this key, or if that has been folded away, the one before it."""
        just_after = key.with_piece(key.piece + 1)
        return next(self.walk(just_after, -1), None) or next(self.walk(None, 1), None)

    def last_lines(self, columns: int, count: int) -> list[Line]:
        lines: list[Line] = []
        for block in self.walk(None, -1):
            lines[:0] = block_lines(block, columns, self.words)
            if len(lines) >= count:
                break
        return lines[len(lines) - count :] if len(lines) > count else lines

    def lines(self, columns: int, marked: str = "") -> Iterator[Line]:
        """All of it, for a page on which nothing can be expanded, so each call has a line of its own.

        The entry `marked` is unfolded, and has a bar beside it.
        """
        opened = self._folds_of(marked) if marked else set()

        def is_open(fold: Key) -> bool:
            return fold.is_group or fold in opened or self._is_open(fold)

        shows_output = bool(opened or self.expanded or self._toggled)
        for number in range(len(self)):
            blocks = self._cut(number, self._decode(number, with_output=shows_output), is_open)
            for block in with_whole_lines(blocks):
                if not block.key.is_group:
                    yield from block_lines(block, columns, marked=bool(marked) and block.entry == marked)

    def _folds_of(self, entry_id: str) -> set[Key]:
        number = self.unit_of(entry_id)
        blocks = [] if number is None else self.unfolded(number)
        return {fold for block in blocks if block.entry == entry_id for fold in block.inside}

    def raw_text(self, block: Block) -> str:
        unit = self._unit(block.key.unit)
        return unit.raw_text(block) if isinstance(unit, Unit) and block.kind != "rule" else block.text

    def position(self, block: Block) -> tuple[int, int]:
        """Which message the block belongs to, and how many there are."""
        total = len(self._entries) + sum(len(unit) for unit in self._added if isinstance(unit, list))
        if block.key.unit >= len(self._starts):
            later = self._added[block.key.unit - len(self._starts) + 1 :]
            return total - sum(len(unit) for unit in later if isinstance(unit, list)), total
        ids = [entry.id for entry in self.entries_of(block.key.unit)]
        return self._starts[block.key.unit] + 1 + (ids.index(block.entry) if block.entry in ids else 0), total

    # For those who look for a place in it

    def look_for(self, words: Sequence[str]) -> None:
        self.words, self.ruled_out = tuple(words), set()

    def unit_of(self, entry_id: str) -> int | None:
        at = self._positions.get(entry_id)
        return None if at is None else bisect_right(self._starts, at) - 1

    def holds(self, entry_id: str) -> bool:
        return entry_id in self._positions

    def is_stored(self, number: int) -> bool:
        """Whether the unit has `entries_of` it, rather than having been added later."""
        return number < len(self._starts)

    def unfolded(self, number: int) -> list[Block]:
        unit = self._unit(number)
        return unit.blocks(lambda fold: True) if isinstance(unit, Unit) else []

    def revealed(self, block: Block) -> Block | None:
        """The block, after opening the folds that hide it."""
        for key in block.inside:
            if not self._is_open(key):
                self.toggle(block._replace(opens=key))
        return self.nearest(block.key)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {entry.id: position for position, entry in enumerate(self._entries)}


def beyond(blocks: list[Block], start: Key | None, step: int) -> list[Block]:
    """Those after `start`, or with a step of -1 those before it, the nearest first."""
    return [
        block
        for block in blocks[::step]
        if start is None or (block.key > start if step > 0 else block.key < start)
    ]


def _unit_starts(entries: list[Entry]) -> list[int]:
    """A result stays with its call, and the reply after it with both, so that calls can group."""
    starts: list[int] = []
    is_in_reply = False
    for at, entry in enumerate(entries):
        if is_in_reply and entry.role == "toolResult":
            continue
        may_join = is_in_reply and entry.role == "assistant" and entries[at - 1].role == "toolResult"
        if not (may_join and _lengthens_run(entry, at - starts[-1])):
            starts.append(at)
            is_in_reply = entry.role == "assistant"
    return starts


def _lengthens_run(reply: Entry, length: int) -> bool:
    """A long run ends at a reply with text, where no group is parted. To look at every reply is slow."""
    return length < _SHORT_RUN or (length < _LONGEST_RUN and b'"text"' not in reply.line)


def _what_was_cut(entry: Entry) -> str:
    if entry.kind == "reset_boundary":
        return "Cleared: the model sees nothing above"
    if entry.kind == "compaction" and not is_stub(entry) and not stands_for_clear(entry):
        return "Compacted: the model sees a summary of what is above"
    return ""
