"""The main screen: the transcript, the todos, the editor and the status line."""

import os

from xcsh.fields import text_of
from xcsh.keys import Keymap
from xcsh.runtime import commands, status
from xcsh.runtime.lifecycle import Runtime
from xcsh.runtime.live import LiveSession
from xcsh.sources.summary import Row
from xcsh.text import first_line
from xcsh.ui.conversation import Conversation
from xcsh.ui.display import View
from xcsh.ui.editor import Editor
from xcsh.ui.frames import Frame, Paste
from xcsh.view import cells, listing, transcript
from xcsh.view.cells import Line


class Chat(View):
    def __init__(self, runtime: Runtime, keymap: Keymap) -> None:
        self.runtime, self.keymap = runtime, keymap
        self.editor = Editor(multiline=True)
        self.conversation: Conversation | None = None
        self.welcome: list[Row] = []
        self._history: list[str] = []
        self._back = 0  # how far into the history the editor is
        self._draft = ""
        self._offers: list[tuple[str, str]] = []
        self._offered = -1
        self._leaving = False

    def show(self, live: LiveSession) -> None:
        self.conversation = Conversation(
            live, expanded=bool(self.conversation and self.conversation.expanded)
        )
        self.welcome, self._back = [], 0

    def greet(self, rows: list[Row]) -> None:
        assert self.conversation
        how = "A number opens that session. " + self.keymap.hints(sessions="search all", help="keys")
        self.conversation.add(listing.welcome_lines(rows, self.runtime.live.cwd, how))
        self.welcome = rows

    def press(self, key: str) -> None:
        action = "" if isinstance(key, Paste) else self.keymap.action(key, "session")
        leaving, self._leaving = self._leaving, False
        if action != "complete":
            self._offers, self._offered = [], -1
        editor, live = self.editor, self.runtime.live
        numbers = [str(number) for number in range(1, len(self.welcome) + 1)]
        if key in numbers and not editor.text and not isinstance(key, Paste):
            self._submit(f"/resume {self.welcome[int(key) - 1].path}")
        elif action in ("accept", "follow_up"):
            self._send(follow_up=action == "follow_up")
        elif action in ("cancel", "interrupt") and live.turn:
            self.give_back(live.abort())
        elif action == "interrupt" and editor.text:
            self._history.append(editor.text)
            editor.set("")
        elif action == "interrupt":
            if leaving:
                raise KeyboardInterrupt
            self._leaving = True
        elif action == "erase_right" and key != "delete" and not editor.text:
            self.runtime.finished = True
        elif action in ("up", "down"):
            self._move(-1 if action == "up" else 1)
        elif not self._press_other(action):
            editor.press(key, action)
        self.done = self.runtime.finished

    def _press_other(self, action: str) -> bool:
        assert self.conversation
        scroll = self.conversation.scroll
        if action in ("page_up", "page_down"):
            scroll.page(-1 if action == "page_up" else 1)
        elif action in ("top", "bottom"):
            scroll.top = (0, 0) if action == "top" else None
        elif action == "expand":
            self.conversation.toggle_expanded()
        elif action == "help":
            self.conversation.add(("", "\n".join(self.keymap.help("session"))))
            scroll.top = None
        elif action == "sessions":
            self._submit("/resume")
        elif action == "newline":
            self.editor.insert("\n")
        elif action == "complete":
            self._complete()
        else:
            return False
        return True

    def _send(self, *, follow_up: bool) -> None:
        text = self.editor.text
        if text.strip():
            self._history.append(text)
            self.editor.set("")
            if not self._submit(text, follow_up=follow_up):
                self.give_back(text)

    def _submit(self, text: str, *, follow_up: bool = False) -> bool:
        assert self.conversation
        self.conversation.scroll.top, self._back = None, 0
        taken = commands.submit(self.runtime, text, follow_up=follow_up)
        if self.runtime.live.turn:
            self.welcome = []
        return taken

    def give_back(self, text: str) -> None:
        self.editor.set("\n\n".join(filter(None, (text, self.editor.text))))

    def _move(self, step: int) -> None:
        if self.editor.move_line(step):
            return
        said = [text_of(entry.message) for entry in self.runtime.live.context.prompts()]
        if not self._back:
            self._draft = self.editor.text
        past = [self._draft, *dict.fromkeys(reversed(said + self._history))]
        self._back = max(0, min(self._back - step, len(past) - 1))
        self.editor.set(past[self._back])

    def _complete(self) -> None:
        """First as far as all candidates agree; then each in turn."""
        if not self._offers and self.editor.text.startswith("/"):
            self._offers = commands.completions(self.runtime, self.editor.text)
            shared = os.path.commonprefix([line for line, _ in self._offers])
            self.editor.set(max(shared, self.editor.text, key=len))
            if len(self._offers) == 1:
                self._offers = []
        elif self._offers:
            self._offered = (self._offered + 1) % len(self._offers)
            self.editor.set(self._offers[self._offered][0])

    def transcript(self, columns: int, rows: int) -> list[Line]:
        lines = self.conversation.render(columns, rows) if self.conversation and rows > 0 else []
        return lines + [[]] * (rows - len(lines))

    def render(self, columns: int, rows: int) -> Frame:
        editor, cursor = self.editor.render("> ", columns, max(1, rows // 3))
        above = [self._rule(columns), *self._pending(rows // 4)] if rows > 4 else []
        below = self._offer_lines(rows // 4) or [self._status(columns)] * (rows > 2)
        top = self.transcript(columns, rows - len(above) - len(editor) - len(below)) + above
        return [*top, *editor, *below], cursor and (cursor[0], cursor[1] + len(top))

    def _pending(self, most: int) -> list[Line]:
        live = self.runtime.live
        queues = (("next", live.steering), ("later", live.follow_ups))
        lines = [[("you", f"{when}: "), ("", first_line(text))] for when, queue in queues for text in queue]
        todos = transcript.todo_lines(live.context.todos)
        return (lines + sorted(todos, key=lambda line: line[0][0] == "note"))[:most]

    def _rule(self, columns: int) -> Line:
        turn, hints = self.runtime.live.turn, self.keymap.hints
        text = f"{turn.activity}   {hints(cancel='stops')}" if turn else ""
        if self.conversation and self.conversation.scroll.top:
            text = f"{text}   {hints(bottom='to the end')}".strip()
        text = hints(interrupt="again leaves") if self._leaving else text
        return [("note", cells.clip(f"── {text} " if text else "", columns).ljust(columns, "─"))]

    def _offer_lines(self, most: int) -> list[Line]:
        top = max(0, self._offered - most + 1)
        words = [line.split()[-1] for line, _ in self._offers]
        column = max(map(cells.width, words), default=0)
        return [
            [
                ("selected" if index == self._offered else "", f"  {cells.pad(words[index], column)}"),
                ("note", f"  {meaning}"),
            ]
            for index, (_, meaning) in enumerate(self._offers[top : top + most], top)
        ]

    def _status(self, columns: int) -> Line:
        live = self.runtime.live
        settings = f" · {status.settings(live)}"
        name = cells.clip(status.name(live), max(columns - cells.width(settings), 12))
        return cells.spread([("bold", name), ("note", settings)], self.keymap.hints(help="keys"), columns - 1)
