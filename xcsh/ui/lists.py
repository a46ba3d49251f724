"""A list under a query line: what the picker and the smaller choices have in common."""

from collections.abc import Sequence

from xcsh.keys import Keymap
from xcsh.text import clean, fold, holding_all
from xcsh.ui.display import View
from xcsh.ui.editor import Editor
from xcsh.ui.frames import Frame, Paste
from xcsh.view import cells
from xcsh.view.cells import Line
from xcsh.view.transcript import text_lines


class ListView(View):
    place = ""

    def __init__(self, keymap: Keymap) -> None:
        self.keymap = keymap
        self.query = Editor()
        self._top = 0
        self._page = 10

    def action(self, key: str) -> str:
        action = "" if isinstance(key, Paste) else self.keymap.action(key, self.place)
        if action == "interrupt":
            raise KeyboardInterrupt
        return action

    def distance(self, action: str) -> int:
        steps = {"up": -1, "down": 1, "page_up": -self._page, "page_down": self._page}
        return (steps | {"top": -(1 << 30), "bottom": 1 << 30}).get(action, 0)

    def window(self, index: int, total: int, height: int) -> range:
        """The rows to show, scrolled as little as will keep `index` among them."""
        self._page = height = max(height, 1)
        self._top = max(0, min(self._top, index, total - height), index - height + 1)
        return range(self._top, min(total, self._top + height))


def marked(line: Line, selected: bool) -> Line:
    if selected:
        return [("selected", "▸ " + "".join(text for _, text in line))]
    return [("", "  "), *line]


class Chooser(ListView):
    """`answer` is an index into `options`, which are read only as they are shown or filtered."""

    def __init__(self, keymap: Keymap, title: str, options: Sequence[str], selected: int) -> None:
        super().__init__(keymap)
        self.title, self.options, self.index = title, options, selected
        self.answer: int | None = None
        self._shown: Sequence[int] = range(len(options))
        self._folded: list[str] = []

    def press(self, key: str) -> None:
        action, before = self.action(key), self.query.text
        if action == "cancel" or (action == "accept" and self._shown):
            self.answer, self.done = self._shown[self.index] if action == "accept" else None, True
        elif distance := self.distance(action):
            self.index = max(0, min(self.index + distance, len(self._shown) - 1))
        else:
            self.query.press(key, action)
        if self.query.text != before:
            self._folded = self._folded or [fold(option) for option in self.options]
            self._shown = holding_all(self.query.text, self._folded)
            self.index = 0

    def render(self, columns: int, rows: int) -> Frame:
        title = text_lines(self.title, "bold", columns)[: max(1, rows - 4)]
        query, cursor = self.query.render("> ", columns, 1)
        shown = self.window(self.index, len(self._shown), rows - len(title) - 2)
        texts = [
            cells.clip(clean(self.options[self._shown[i]]).replace("\n", " "), columns - 2) for i in shown
        ]
        body = [
            marked([("", text.expandtabs(1))], i == self.index) for i, text in zip(shown, texts, strict=True)
        ]
        hints = self.keymap.hints(accept="choose", cancel="cancel") + "   type to filter"
        return [*title, *query, *body, [("note", hints)]], cursor and (cursor[0], len(title))
