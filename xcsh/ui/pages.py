"""The smaller screens: the list of keys, a choice, and a wait."""

from collections.abc import Callable, Sequence
from typing import Any

import urwid

from xcsh.keys import Keymap
from xcsh.text import clean, fold, holding_all
from xcsh.ui import bars
from xcsh.ui.field import Field
from xcsh.ui.widgets import LIST_KEYS, Lines, Rows, View, page_of, stacked
from xcsh.view.gutter import help_lines, text_lines


def action_of(keymap: Keymap, key: str, *places: str) -> str:
    """Outside the editor, Ctrl+C leaves at once."""
    action = keymap.action(key, *places)
    if action == "interrupt":
        raise KeyboardInterrupt
    return action


class Help:
    """It takes a screen's place until any key but one that scrolls."""

    def __init__(self, keymap: Keymap, title: str, groups: dict[str, list[str]]) -> None:
        self._keymap, self._title = keymap, title
        self._page = page_of(help_lines(groups))

    def arranged(self, columns: int, rows: int) -> Any:
        if rows <= 3:
            return self._page
        has_more = "bottom" not in self._page.ends_visible((columns, rows - 2), True)
        hints = self._keymap.hints(**({"page_down": "more"} if has_more else {}), cancel="back")
        return stacked([bars.rule(self._title, columns)], self._page, [bars.rule(hints, columns)])

    def stays_after(self, action: str) -> bool:
        if action in LIST_KEYS:
            self._page.act(action)
        return action in LIST_KEYS


class Chooser(View):
    """A choice. `answer` is an index into `options`, which are read only as they are shown or filtered."""

    def __init__(self, keymap: Keymap, title: str, options: Sequence[str], selected: int) -> None:
        super().__init__()
        self._keymap, self._title, self._options = keymap, title, options
        self._query, self._rows = Field("> "), Rows()
        self._folded: list[str] = []
        self.answer: int | None = None
        self._show(range(len(options)))
        if options:
            self._rows.set_focus(selected)
            self._rows.set_focus_valign("middle")

    def _show(self, shown: Sequence[int]) -> None:
        def widget(index: int) -> Lines:
            text = clean(self._options[index]).replace("\n", " ").expandtabs(1)
            return Lines(lambda _, focus: [bars.selectable([("", text)], selected=focus)])

        self._shown = shown
        self._rows.body = urwid.RecordListWalker(shown, widget, key=int)

    def height(self, columns: int) -> int:
        return len(text_lines(self._title, "bold", columns)) + max(len(self._options), 1) + 2

    def press(self, key: str) -> None:
        action, before = action_of(self._keymap, key), self._query.text
        if action == "cancel" or (action == "accept" and self._shown):
            self.answer = self._shown[self._rows.focus_position] if action == "accept" else None
            self.done = True
        elif action in LIST_KEYS:
            self._rows.act(action)
        else:
            self._query.press(key, action, self.size[0])
        if self._query.text != before:
            self._folded = self._folded or [fold(option) for option in self._options]
            self._show(holding_all(self._query.text, self._folded))

    def arranged(self, columns: int, rows: int) -> Any:
        if rows <= 3:
            return self._rows
        title = text_lines(self._title, "bold", columns)[: max(1, rows - 4)]
        hints = self._keymap.hints(accept="choose", cancel="cancel") + "   type to filter"
        return stacked(title, (1, self._query), self._rows, [[("note", hints)]])


class Waiting(View):
    def __init__(self, keymap: Keymap, until: Callable[[], bool]) -> None:
        super().__init__()
        self._keymap, self._until = keymap, until

    def press(self, key: str) -> None:
        self.done = self._keymap.action(key) in ("cancel", "interrupt")

    def work(self) -> None:
        self.done = self._until()

    def arranged(self, columns: int, rows: int) -> Any:
        return page_of([[("note", f"Waiting for the provider   {self._keymap.hints(cancel='stops')}")]])


class InEditorsPlace(View):
    """A view at the foot of the screen, under as much of the transcript as there is room for."""

    def __init__(self, inner: View, transcript: Rows, wanted_rows: Callable[[int], int]) -> None:
        super().__init__()
        self._inner, self._transcript, self._wanted_rows = inner, transcript, wanted_rows
        inner.done = False

    def press(self, key: str) -> None:
        self._inner.keypress(self.size, key)
        self.done = self._inner.done

    def work(self) -> float | None:
        wait = self._inner.work()
        self.done = self._inner.done
        return wait

    def arranged(self, columns: int, rows: int) -> Any:
        height = min(self._wanted_rows(columns), max(rows * 3 // 4, 18))
        if height > rows - 2:
            return self._inner
        pile = stacked(self._transcript, [bars.rule("", columns)], (height, self._inner))
        pile.focus_position = 2
        return pile
