"""Numbered lists with search and paging: the picker, and the smaller choices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from xcsh.catalog.scopes import EVERYWHERE
from xcsh.keys import SEARCH_HELP
from xcsh.plain.console import Console
from xcsh.text import fold, holding_all, is_yes, one_line
from xcsh.view import cells, listing
from xcsh.view.gutter import text_lines
from xcsh.view.preview import preview_lines

if TYPE_CHECKING:  # it brings the cache and the search
    from xcsh.runtime.row_actions import RowActions

PAGE = 15
_PICKER_HELP = """\
NUMBER        choose that session       :open NUMBER         open in its agent
WORDS         search (/ before digits)  :show NUMBER         preview it
Enter, :back  next page, previous page  :rename NUMBER NAME  name it
:repo, :all   repository, all, or back  :pin NUMBER          pin or unpin it
q             cancel                    :rm NUMBER, :undo    trash it, and undo
:read NUMBER  only read it              :carry NUMBER        carry on a copy
:mark 1 3 5-9 mark or unmark those      :pin, :rm            the marked ones
:mark all     all of them, or else none"""


def _number(text: str, total: int) -> int | None:
    return int(text) - 1 if text.isdecimal() and len(text) < 10 and 0 < int(text) <= total else None


def _turned(top: int, line: str, total: int) -> int:
    if line == ":back":
        return max(0, top - PAGE)
    return top + PAGE if top + PAGE < total else 0


def choose(console: Console, title: str, options: Sequence[str], selected: int) -> int | None:
    shown: Sequence[int] = range(len(options))
    top = selected // PAGE * PAGE
    while True:
        console.print(title)
        for index in shown[top : top + PAGE]:
            console.print(cells.clip(f"{index + 1:3}  {options[index]}", console.columns))
        more = ", Enter or :back for more" if len(shown) > PAGE else ""
        line = console.read(f"Number, words to filter{more}, or q: ")
        if line is None or (line := line.strip()) == "q":
            return None
        if (number := _number(line, len(options))) is not None:
            return number
        if line in ("", ":back"):
            top = _turned(top, line, len(shown))
        else:
            found, top = holding_all(line, [fold(option) for option in options]), 0
            shown = found or range(len(options))
            if not found:
                console.print("Nothing matches.")


def pick(console: Console, actions: RowActions) -> str:
    finder, changed = actions.finder, True
    top = finder.index // PAGE * PAGE  # after `:read`, the page that it was left at
    while True:
        if changed:
            top = _show_page(console, actions, top)
        line = console.read("Number, words to search, Enter for more, ? or q: ")
        if line and "\n" in line:  # a paste is words to search for, whatever it begins with
            line = f"/{one_line(line)}"
        if line is None or (line := line.strip()) in ("q", "/quit"):
            return ""
        changed = True
        verb, number, name = [*line.split(maxsplit=2), "", "", ""][:3]
        if line.isdecimal():
            verb, number = ":choose", line
        index = _number(number, finder.count)
        if verb.startswith(":") and not actions.allows(verb[1:].replace("rm", "delete")):
            console.print(f"{verb} does not go with xcsh {actions.purpose}.")
            changed = False
        elif line in ("", ":back"):
            top = _turned(top, line, finder.count)
        elif line in (":all", ":repo"):
            (finder.toggle_all if line == ":all" else finder.toggle_repository)()
            top = 0
        elif line == ":undo":
            actions.undo()
        elif verb == ":mark" and number:
            changed = _mark(console, actions, line.split()[1:])
        elif line in (":pin", ":rm") and actions.marked:
            _change_marked(console, actions, line)
        elif verb in (":choose", ":open", ":carry", ":read") and index is not None:
            finder.index = index
            return "accept" if verb == ":choose" else verb[1:]
        elif verb in (":rename", ":pin", ":rm") and index is not None:
            _change(actions, verb, index, name)
        elif verb == ":show" and index is not None:
            finder.index = index
            for hit in finder.page(index, index + 1):
                console.show(preview_lines(hit, finder.preview(), console.columns, PAGE))
            changed = False
        elif number.isdecimal() and index is None and verb.startswith(":"):
            console.print(f"There is no row {number}; /{number} searches for it.")
            changed = False
        elif line == "?" or verb.startswith(":"):
            console.print("\n".join([_PICKER_HELP, *SEARCH_HELP]))
            changed = False
        else:
            finder.set_query(line.removeprefix("/"))
            top = 0


def _change(actions: RowActions, verb: str, index: int, name: str) -> None:
    row = actions.finder.page(index, index + 1)[0].row
    if verb == ":rename":
        actions.rename(row, name)
    elif verb == ":pin":
        actions.toggle_pin(row)
    else:
        actions.delete(row, ":undo undoes")


def _mark(console: Console, actions: RowActions, words: list[str]) -> bool:
    """Each word is a number or a range of them. Returns whether they were all understood."""
    if words == ["all"]:
        actions.mark_all()
        return True
    finder, rows = actions.finder, {}
    for word in words:
        start, _, end = word.partition("-")
        first, last = _number(start, finder.count), _number(end or start, finder.count)
        if first is None or last is None or last < first:
            console.print(f"There is no row {word}; give numbers as in :mark 1 3 5-9.")
            return False
        rows.update({hit.row.path: hit.row for hit in finder.page(first, last + 1)})
    actions.toggle_marks(list(rows.values()))
    return True


def _change_marked(console: Console, actions: RowActions, verb: str) -> None:
    if verb == ":pin":
        actions.pin_marked()
    elif is_yes(console.read(f"{actions.question_before_deleting()} [y/N] ") or ""):
        actions.delete_marked(":undo undoes")
    else:
        actions.finder.notice = "Nothing was deleted."


def _show_rows(console: Console, actions: RowActions, start: int, stop: int) -> None:
    finder = actions.finder
    columns = console.columns - 5
    for number, hit in enumerate(finder.page(start, stop), start + 1):
        short_id, marks = finder.short_ids[hit.row.id], actions.marks(hit.row)
        line = listing.row_line(
            hit.row,
            short_id,
            marks,
            columns,
            with_folder=finder.scope is EVERYWHERE,
            where=finder.where(hit.row),
        )
        mark = "*" if hit.row.path in actions.marked else " "
        console.show([[("", f"{number:3} {mark}"), *line]])
        if hit.words:
            console.show([[("", " " * 7), *listing.snippet_line(hit, columns - 2)]])


def _show_page(console: Console, actions: RowActions, top: int) -> int:
    finder = actions.finder
    finder.work(1)
    listed = 0  # rows of a slow search that were shown as they came
    while finder.busy:
        if not top and finder.is_adding_hits and listed < min(finder.count, PAGE):
            _show_rows(console, actions, listed, PAGE)
            listed = min(finder.count, PAGE)
        else:
            console.print(actions.heading)
        finder.work(2, enough=listed + 1 if not top and listed < PAGE else 0)
    top = top if top < finder.count else 0
    console.print(actions.heading)
    _show_rows(console, actions, top + listed, top + PAGE)
    widen = ":all" if finder.next_scope is EVERYWHERE else ":repo"
    if notice := finder.notice or (not finder.count and finder.empty_notice(widen)):
        console.show(text_lines(notice, "", console.columns))
    finder.notice = ""
    return top
