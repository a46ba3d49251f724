"""Moving through a transcript in line mode, where each move prints the place that it leads to."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby, takewhile

from xcsh import programs
from xcsh.errors import XcshError, describe
from xcsh.plain.console import Console
from xcsh.runtime import browsing
from xcsh.runtime.browsing import Action
from xcsh.runtime.host import Place
from xcsh.session.tree import Session
from xcsh.text import clean, count, one_line
from xcsh.view import cells, jumps
from xcsh.view.blocks import Block, Key
from xcsh.view.cells import Line
from xcsh.view.cursor import JUMPS, Cursor, Move, finished
from xcsh.view.layout import block_lines
from xcsh.view.reading import Reading

_LINES_BEFORE, _PAGE_LINES, _LINES_ON_OPENING = 4, 16, 200
_MATCH_START, _MATCH_END = "[[", "]]"
_READING_HELP = f"""\
Enter         the next page           /expand     show or fold the marked call
/find TEXT    find text               /copy       copy what is marked
/next, /prev  the next or last match  /pager      open it all in $PAGER
q             back to the list        y           {{accept}}
/next and /prev also take: {", ".join(browsing.STEPS)}"""


class Reader:
    """With no block marked, it stands at the end."""

    def __init__(self, console: Console, reading: Reading, *, is_another_branch: bool = False) -> None:
        self._console, self.reading, self._is_another_branch = console, reading, is_another_branch
        self.marked: Block | None = None
        self._page: list[Block] = []  # what was printed last
        self._laid_out = lru_cache(_LINES_ON_OPENING)(_laid_out)  # a page is measured, and then printed

    @classmethod
    def through(cls, console: Console, session: Session, entry: str) -> "Reader":
        reading = Reading.of_branch(session, entry)
        return cls(console, reading, is_another_branch=reading.leaf != session.leaf)

    def print_end(self, most_lines: int = _LINES_ON_OPENING) -> None:
        self._page = self._filling(self.reading.walk(None, -1), most_lines)[::-1]
        if self._page and (earlier := self.reading.position(self._page[0])[0] - 1):
            self._console.print(f"({earlier} earlier messages are not shown; /pager has them all.)")
        self._print_page()

    def land(self, place: Place) -> None:
        self.reading.look_for(place.words)
        if block := jumps.to_entry(self.reading, place.entry):
            self._go_to(block)
        else:
            self.print_end(_PAGE_LINES)

    def perform(self, action: Action) -> None:
        move = self._move(action)
        if move.to:
            self._go_to(move.to, lines_before=0 if action.name.startswith("page") else _LINES_BEFORE)
        if move.notice:
            self._console.print(move.notice)

    def _move(self, action: Action) -> Move:
        cursor, name = Cursor(self.reading, self.marked, _LINES_ON_OPENING), action.name
        if name in ("find", "next_match", "previous_match") and not (action.text or self.reading.words):
            return Move(notice="Give the text: /find TEXT")
        if name == "find":
            return finished(cursor.find(action.text))
        if name in JUMPS:
            return finished(cursor.jump(name))
        if name == "expand_one":
            return cursor.expand()
        if name == "copy":
            return cursor.copy(lambda text: copy(self._console, text))
        if name == "pager":
            lines = self.reading.lines(self._console.columns)
            programs.page((cells.render(line, styled=False) for line in lines), self._console.run_program)
            return Move()
        return self._step(name)

    def _step(self, action: str) -> Move:
        """By a block, or by a page."""
        here = self.marked.key if self.marked else Key(len(self.reading), 0)
        if action in ("next_block", "page_down"):
            start = self._page[-1].key if self.marked and action == "page_down" else here
            found = next(self.reading.walk(start, 1), None)
            return Move(found, "" if found else "That is the end.")
        if action == "page_up":
            before = self._filling(
                self.reading.walk(self._page[0].key if self._page else here, -1), _PAGE_LINES
            )
            found = before[-1] if before else None
        else:
            found = next(self.reading.walk(here, -1), None)
        return Move(found, "" if found else "That is the start.")

    def _go_to(self, block: Block, lines_before: int = _LINES_BEFORE) -> None:
        self.marked = block
        before = self._filling(self.reading.walk(block.key, -1), lines_before)[::-1]
        after = self.reading.walk(block.key, 1)
        unfolded = takewhile(lambda later: later.opens == block.key or block.key in later.inside, after)
        whole = [block, *unfolded]
        room = _PAGE_LINES - sum(len(self._lines(shown)) for shown in whole)
        self._page = [*before, *whole, *self._filling(self.reading.walk(whole[-1].key, 1), room)]
        self._print_page()
        position = "{}/{}".format(*self.reading.position(block))
        branch = " on another branch" if self._is_another_branch else ""
        hints = ["/next", "/prev"] if self.reading.words else ["/next page", "/prev page"]
        if block.opens:
            hints.append("/expand")
        self._console.print(f"\n[{position}{branch} · {', '.join(hints)}, /copy this]")

    def _filling(self, blocks: Iterable[Block], room: int) -> list[Block]:
        """The first of them, up to the one that fills so many lines."""
        taken = []
        for block in blocks:
            if room <= 0:
                break
            taken.append(block)
            room -= len(self._lines(block))
        return taken

    def _print_page(self) -> None:
        self._console.show(line for block in self._page for line in self._lines(block))

    def _lines(self, block: Block) -> list[Line]:
        words, columns = self.reading.words, self._console.columns
        is_marked = self.marked is not None and block.key == self.marked.key
        columns = max(columns - len(words) * len(_MATCH_START + _MATCH_END), columns // 2)
        return self._laid_out(block, columns, words, is_marked)


def _laid_out(block: Block, columns: int, words: tuple[str, ...], is_marked: bool) -> list[Line]:
    lines = block_lines(block, columns, words, marked=is_marked)
    return list(map(_bracketed, lines)) if words else lines


def _bracketed(line: Line) -> Line:
    """Matches marked by characters, since no style can be shown."""
    shown: Line = []
    for is_match, spans in groupby(line, lambda span: span[0] == "match"):
        run = list(spans)
        shown += [("", _MATCH_START), *run, ("", _MATCH_END)] if is_match else run
    return shown


def copy(console: Console, text: str) -> str:
    """Returns what to tell the user."""
    from xcsh import clipboard  # it brings subprocess, which start-up is spared

    if clipboard.to_tmux(clean(text)):
        return f"Copied {count(len(text.splitlines()), 'line')}."
    console.print(text.removesuffix("\n"))
    return "(No clipboard is in reach, so that is the raw text.)"


def read_only(console: Console, session: Session, title: str, place: Place, accept: str) -> bool:
    """Let the user read a session. Returns whether they chose what `accept` describes."""
    console.print("\n".join(filter(None, (f"Reading {one_line(title)}", session.damage))))
    reader = Reader.through(console, session, place.entry)
    reader.land(place)
    while (line := console.read(f"Enter for more, y to {accept}, ? or q: ")) is not None:
        line = line.strip(" ")
        if line in ("y", "q", "/quit"):
            return line == "y"
        action = browsing.action_of({"": "/next page", "/copy": "/copy this"}.get(line, line))
        try:
            if action:
                reader.perform(action)
            else:
                console.print(_READING_HELP.format(accept=accept))
        except (OSError, XcshError) as error:
            console.print(describe(error))
    return False
