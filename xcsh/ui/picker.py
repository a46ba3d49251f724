"""The session picker."""

from xcsh.catalog.scopes import EVERYWHERE
from xcsh.keys import SEARCH_HELP, Keymap, label
from xcsh.runtime.row_actions import RowActions
from xcsh.sources.summary import Row
from xcsh.text import one_line
from xcsh.ui.editor import Editor
from xcsh.ui.frames import Frame
from xcsh.ui.lists import ListView, marked
from xcsh.view import cells, listing
from xcsh.view.cells import Line

_SLICE_SECONDS = 0.012
_TYPE_AHEAD_SECONDS = 5


class Picker(ListView):
    place = "picker"

    def __init__(self, keymap: Keymap, actions: RowActions) -> None:
        super().__init__(keymap)
        self.actions, self.finder = actions, actions.finder
        self.outcome = ""
        self._seen = False  # whether the hits for what has been typed were ever drawn
        self._renaming: tuple[Row, Editor] | None = None
        self._help_from: int | None = None

    def work(self) -> bool:
        self.finder.work(_SLICE_SECONDS, enough=0 if self._seen else self._page)
        return self.finder.busy

    def press(self, key: str) -> None:
        action, finder = self.action(key), self.finder
        if key == "delete" and (self._renaming or self.query.cursor < len(self.query.text)):
            action = "erase_right"  # with a character under the cursor, it can only be meant for that
        if not self.actions.allows(action):
            return
        if self._renaming:
            self._press_renaming(key, action, *self._renaming)
        elif self._help_from is not None:
            distance = self.distance(action)
            self._help_from = max(0, self._help_from + distance) if distance else None
        elif action in ("cancel", "help"):
            self.done, self._help_from = action == "cancel", 0
        elif action in ("scope", "undo"):
            finder.toggle_scope() if action == "scope" else self.actions.undo()
            self._seen = False
        elif self.distance(action) or action in ("accept", "open", "carry", "rename", "pin", "delete"):
            self._press_on_row(action)
        else:
            before = self.query.text
            self.query.press(key, action)
            if self.query.text != before:
                finder.set_query(self.query.text)
                self._seen = False

    def _press_on_row(self, action: str) -> None:
        finder = self.finder
        if not self._seen or action == "bottom":  # a key typed ahead means the row that would have been seen
            finder.work(_TYPE_AHEAD_SECONDS, enough=finder.index + max(self.distance(action), 0) + 1)
        hit, finder.notice = finder.selected, ""
        if hit is None:
            return
        row = hit.row
        if action in ("accept", "open", "carry"):
            self.outcome, self.done = action, True
        elif action == "rename":
            self._renaming = row, Editor(one_line(row.title))
        elif action == "pin":
            self.actions.toggle_pin(row)
        elif action == "delete":
            self.actions.delete(row, self.keymap.hints(undo="undoes") or "xcsh restore undoes")
        else:
            finder.move(self.distance(action))

    def _press_renaming(self, key: str, action: str, row: Row, name: Editor) -> None:
        if action in ("accept", "cancel"):
            self._renaming = None
            if action == "accept":
                self.actions.rename(row, name.text)
        else:
            name.press(key, action)

    def render(self, columns: int, rows: int) -> Frame:
        finder, keymap = self.finder, self.keymap
        if self._help_from is not None:
            texts = [*SEARCH_HELP, "", *keymap.help("picker")]
            self._help_from = min(self._help_from, max(0, len(texts) - rows + 1))
            shown = _filled([[("", text)] for text in texts[self._help_from :]], rows - 1)
            return [*shown, [("note", keymap.hints(page_down="more", cancel="back"))]], None
        scope = keymap.hints(
            scope="all projects" if finder.scope is not EVERYWHERE or finder.only else "this project"
        )
        heading = cells.spread([("bold", self.actions.heading)], scope, columns - 1)
        editor, prompt = (self._renaming[1], "Name: ") if self._renaming else (self.query, "> ")
        query, cursor = editor.render(prompt, columns, 1)
        preview_rows = min(12, (rows - 4) // 3) if rows >= 14 else 0
        height = max(1, rows - 3 - preview_rows - bool(preview_rows))
        lines = [heading, *query, *_filled(self._rows(columns, height), height)]
        if preview_rows:
            preview = (
                listing.preview_lines(hit, finder.preview(), columns, preview_rows)
                if (hit := finder.selected)
                else []
            )
            lines += [[("note", "─" * columns)], *_filled(preview, preview_rows)]
        self._seen = bool(finder.count)
        return [*lines, self._footer()], cursor and (cursor[0], 1)

    def _rows(self, columns: int, height: int) -> list[Line]:
        finder = self.finder
        if not finder.count:
            widen = label(self.keymap.keys["scope"][0]) if self.keymap.keys["scope"] else "--all"
            return [] if finder.busy else [[("note", "  " + finder.empty_notice(widen))]]
        with_snippets = bool(finder.query.words) and height > 1
        lines = []
        shown = self.window(finder.index, finder.count, height // (1 + with_snippets))
        for index, hit in enumerate(finder.page(shown.start, shown.stop), shown.start):
            short_id, marks = finder.short_ids[hit.row.id], self.actions.marks(hit.row)
            line = listing.row_line(
                hit.row, short_id, marks, columns - 2, with_folder=finder.scope is EVERYWHERE
            )
            lines.append(marked(line, index == finder.index))
            if with_snippets:
                lines.append([("", "    "), *listing.snippet_line(hit, columns - 4)])
        return lines

    def _footer(self) -> Line:
        finder = self.finder
        if finder.notice:
            return [("bold", one_line(finder.notice))]
        if self._renaming:
            return [("note", self.keymap.hints(accept="rename", cancel="cancel"))]
        meanings = self.actions.meanings(finder.selected.row) if finder.selected else {}
        meanings |= {action: action for action in ("rename", "delete") if self.actions.allows(action)}
        return [("note", self.keymap.hints(**meanings, help="keys", cancel="cancel"))]


def _filled(lines: list[Line], height: int) -> list[Line]:
    return lines[:height] + [[]] * (height - len(lines))
