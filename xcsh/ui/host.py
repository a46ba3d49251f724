"""The screen as the runtime's host."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from xcsh.fields import Record
from xcsh.keys import Keymap
from xcsh.runtime.front_end import FrontEnd
from xcsh.sources.summary import Row
from xcsh.ui.chat import Chat
from xcsh.ui.display import Display, View
from xcsh.ui.frames import Frame, Paste

if TYPE_CHECKING:  # it brings the cache and the search
    from xcsh.runtime.row_actions import RowActions


class _InEditorsPlace(View):
    """A list at the foot of the screen, under as much of the transcript as there is room for."""

    def __init__(self, inner: View, chat: Chat) -> None:
        self._inner, self._chat = inner, chat

    def press(self, key: str) -> None:
        self._inner.press(key)
        self.done = self._inner.done

    def work(self) -> bool:
        busy = self._inner.work()
        self.done = self._inner.done
        return busy

    def render(self, columns: int, rows: int) -> Frame:
        height = max(rows * 3 // 4, min(rows, 18))
        lines, cursor = self._inner.render(columns, height)
        lines = lines[:height]
        above = [*self._chat.transcript(columns, rows - len(lines) - 1), [("note", "─" * columns)]]
        above = above if len(lines) < rows else []
        return above + lines, cursor and (cursor[0], cursor[1] + len(above))


class _Waiting(View):
    def __init__(self, keymap: Keymap, until: Callable[[], bool]) -> None:
        self._keymap, self._until = keymap, until

    def press(self, key: str) -> None:
        self.done = not isinstance(key, Paste) and self._keymap.action(key, "") in ("cancel", "interrupt")

    def work(self) -> bool:
        self.done = self.done or self._until()
        return self.done

    def render(self, columns: int, rows: int) -> Frame:
        return [[("note", f"Waiting for the provider   {self._keymap.hints(cancel='stops')}")]], None


class ScreenHost(FrontEnd):
    def __init__(self, keymap: Keymap) -> None:
        super().__init__(can_ask=True)
        self._keymap = keymap
        self._display = Display(self.inbox, keymap.keys["redraw"])
        self._chat: Chat | None = None

    def converse(self, welcome: list[Row] | None) -> None:
        assert self._chat
        if welcome is not None:
            self._chat.greet(welcome)
        self._display.run(self._chat)

    def close(self) -> None:
        self._display.give_back()

    def _run(self, view: View) -> None:
        self._display.run(_InEditorsPlace(view, self._chat) if self._chat else view)

    def choose(self, title: str, options: Sequence[str], selected: int = 0) -> int | None:
        from xcsh.ui.lists import Chooser

        chooser = Chooser(self._keymap, title, options, selected)
        self._run(chooser)
        return chooser.answer

    def pick(self, rows: RowActions) -> str:
        from xcsh.ui.picker import Picker

        picker = Picker(self._keymap, rows)
        self._run(picker)
        return picker.outcome

    def wait(self, done: Callable[[], bool]) -> None:
        if not done():
            self._run(_Waiting(self._keymap, done))

    def history_changed(self) -> None:
        from xcsh.ui.chat import Chat

        assert self.live
        self._chat = self._chat or Chat(self.runtime, self._keymap)
        self._chat.show(self.live)

    def say(self, text: str, style: str = "note") -> None:
        if self._chat and self._chat.conversation:
            self._chat.conversation.add((style, text))

    def message_added(self, message: Record) -> None:
        if self._chat and self._chat.conversation:
            self._chat.conversation.add(message)

    def return_text(self, text: str) -> None:
        if self._chat:
            self._chat.give_back(text)
