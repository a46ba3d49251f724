"""The main screen: the transcript, the todos, the editor and the status line."""

import os
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from xcsh.keys import Keymap
from xcsh.runtime import browsing, commands
from xcsh.runtime.lifecycle import Runtime
from xcsh.session.prompts import typed
from xcsh.sources.summary import Row
from xcsh.ui import bars, session_bars
from xcsh.ui.approval import Approval
from xcsh.ui.field import Field
from xcsh.ui.pastes import Blind
from xcsh.ui.reader import Outside, Reader
from xcsh.ui.widgets import View, stacked
from xcsh.view import cells
from xcsh.view.cells import Line
from xcsh.view.gutter import help_lines, text_lines
from xcsh.view.progress import running
from xcsh.view.reading import Reading

_CLOCK_SECONDS = 0.25


class Request(NamedTuple):
    """A line for the runtime. That may ask questions, so it is sent while this screen is not running."""

    text: str
    follow_up: bool = False
    was_typed: bool = False


class Chat(View):
    """The live session's screen. It is `done` each time that it has a `request`."""

    def __init__(
        self, runtime: Runtime, keymap: Keymap, outside: Outside, edit_elsewhere: Callable[[str], str]
    ) -> None:
        super().__init__()
        self._runtime, self._keymap = runtime, keymap
        self._outside, self._edit_elsewhere = outside, edit_elsewhere
        self.editor = Field("> ", multiline=True)
        self.editor.edit.text_completer = self._completions
        self.request: Request | None = None
        self.welcome: list[Row] = []
        self.unseen: list[tuple[str, str]] = []  # notices that came while the end was out of view
        self._approval: Approval | None = None
        self._history: list[str] = []
        self._back = 0  # how far into the history the editor is
        self._draft = ""
        self._offers: list[tuple[str, str]] = []
        self._prefix = ""  # the first key of two
        self._is_leaving = False
        self._is_stale = False
        self._next_refresh = 0.0

    def show(self, reading: Reading) -> None:
        # `reader` is what is on the screen, which is not the session's own while another branch is shown.
        self._own = self.reader = Reader(reading, self._outside)
        self.welcome, self.unseen, self._back = [], [], 0
        self.changed()

    def show_another_branch(self, reading: Reading) -> None:
        self.reader = Reader(reading, self._outside)

    def grew(self) -> None:
        self._is_stale = True

    def give_back(self, text: str) -> None:
        self.editor.text = "\n\n".join(filter(None, (text, self.editor.text)))

    def work(self) -> float | None:
        turn, now = self._runtime.live.turn, time.monotonic()
        question = turn.awaiting if turn else None
        if question is not (self._approval.question if self._approval else None):
            self._approval = Approval(question) if question else None
        reply = turn.reply if turn else None
        was_searching = self.reader.is_searching
        waits = [
            self.reader.search_on(),
            self._add_up_cost(),
            _CLOCK_SECONDS if turn and turn.command else None,
        ]
        if self._is_stale and reply and now < self._next_refresh:
            waits.append(self._next_refresh - now)
        elif self._is_stale:
            self._own.reading.stream(list(reply.blocks) if reply else None)
            self._own.refresh()
            self._is_stale = False
            # A long reply takes longer to cut up, and must still leave most of the time to the keys.
            self._next_refresh = now + 8 * (time.monotonic() - now)
        if not self._is_stale or was_searching:
            self.changed()
        return min((wait for wait in waits if wait is not None), default=None)

    def prepare(self) -> None:
        if not self._runtime.live.turn:
            self.reader.prepare_pages()

    def _add_up_cost(self) -> float | None:
        session = self._runtime.live.session
        session.add_up_cost(session_bars.COSTED_AT_ONCE)
        return 0 if session.uncosted else None

    # Keys

    def press(self, key: str) -> None:
        if isinstance(key, Blind) and key.text:
            self.editor.insert(key.text)
            return
        prefix, self._prefix = self._prefix, ""
        if not prefix and self._keymap.begins_a_pair(key):
            self._prefix = f"{key} "
            return
        action = self._keymap.action(prefix + key, "session", "transcript")
        was_leaving, self._is_leaving = self._is_leaving, False
        if action != "complete":
            self._offers = []
        if self.reader.finding or (self.reader.is_searching and action in ("cancel", "interrupt")):
            self.reader.press(key, action)
        elif action == "interrupt":
            self._interrupt(was_leaving)
        elif not (self._press_in_session(key, action) or self._press_in_transcript(key, action)):
            self.editor.press(key, action, self.size[0])

    def _press_in_session(self, key: str, action: str) -> bool:
        editor = self.editor
        if not editor.text and key in [str(number) for number in range(1, len(self.welcome) + 1)]:
            self._ask(Request(f"/resume {self.welcome[int(key) - 1].path}"))
        elif action in ("accept", "follow_up"):
            self._send(follow_up=action == "follow_up")
        elif action == "cancel":
            self._cancel()
        elif action == "erase_right" and key != "delete" and not editor.text:
            self._ask(Request("/quit"))
        elif action in ("up", "down"):
            if not editor.press(key, action, self.size[0]):
                self._recall(1 if action == "up" else -1)
        elif action == "help":
            self._own.reading.add_lines([[], *help_lines(self._keymap.help("session", "transcript"))])
            self._to_the_end()
        elif action == "sessions":
            self._ask(Request("/resume"))
        elif action == "newline":
            editor.insert("\n")
        elif action == "editor":
            editor.text = self._edit_elsewhere(editor.text)
        else:
            return False
        return True

    def _press_in_transcript(self, key: str, action: str) -> bool:
        if self._approval and self._approval.scroll(action):
            return True
        if action == "bottom":
            self._to_the_end()
            return True
        return self.reader.press(key, action)

    def _cancel(self) -> None:
        if self._runtime.live.turn:
            self.give_back(self._runtime.live.abort())
            self.grew()
        else:
            self.reader.reading.look_for(())
            self._to_the_end()

    def _interrupt(self, was_leaving: bool) -> None:
        if self._runtime.live.turn:
            self._cancel()
        elif self.editor.text:
            self._history.append(self.editor.text)
            self.editor.text = ""
        elif was_leaving:
            raise KeyboardInterrupt
        else:
            self._is_leaving = True

    def _send(self, *, follow_up: bool) -> None:
        if (text := self.editor.text).strip():
            self._history.append(text)
            self.editor.text = ""
            self._ask(Request(text, follow_up, was_typed=True))

    def _ask(self, request: Request) -> None:
        self.request, self.done, self._back = request, True, 0
        if request.was_typed and not browsing.action_of(request.text):
            self._to_the_end()

    def _to_the_end(self) -> None:
        self.reader, self.unseen = self._own, []
        self.reader.follow()

    def _recall(self, step: int) -> None:
        said = [typed(entry.record) for entry in self._runtime.live.context.prompts()]
        if not self._back:
            self._draft = self.editor.text
        past = [self._draft, *dict.fromkeys(reversed(said + self._history))]
        self._back = max(0, min(self._back + step, len(past) - 1))
        self.editor.text = past[self._back]

    def _completions(self, text: Any, _cursor: int) -> list[tuple[str, int]]:
        """First as far as all candidates agree; then urwid offers each in turn."""
        offers = commands.completions(self._runtime, text) if text.startswith("/") else []
        lines = [line for line, _ in offers]
        shared = os.path.commonprefix(lines)
        self._offers = offers if len(offers) > 1 else []
        return [(line, len(line)) for line in ([shared] if len(shared) > len(text) else lines)]

    # Drawing

    def arranged(self, columns: int, rows: int) -> Any:
        field = self.reader.finding or self.editor
        field_rows = field.height(columns, rows // 3)
        foot = self._offer_lines(rows // 4) or [
            session_bars.session_status(self._runtime.live, self._keymap, columns)
        ]
        above = self._above_editor(columns)[: max(rows // 4, 2) if self._approval else rows // 4]
        room = rows - 1 - len(above) - field_rows - len(foot)
        if rows <= 4 or room < 1:
            return self._cramped(field, columns, rows)
        body: list[Any] = [self.reader]
        if self._approval and (height := self._approval.fit(columns, room)):
            body = [self._approval.page]
            if height < room:
                body = [[bars.rule("", columns)], (height, self._approval.page)]
            if height + 1 < room:
                body.insert(0, self.reader)
        return stacked(*body, [bars.rule(self._state(), columns)], above, (field_rows, field), foot)

    def _cramped(self, field: Field, columns: int, rows: int) -> Any:
        """Even here, nothing is to be allowed unseen."""
        if self._approval and rows > 2 and self._approval.fit(columns, rows - 2):
            state = self._state() if self._approval.is_cut else self._approval.question.text
            return stacked(self._approval.page, [bars.rule(state, columns)], (1, field))
        return stacked(self.reader, (1, field)) if rows > 1 else field

    def _above_editor(self, columns: int) -> list[Line]:
        live = self._runtime.live
        lines = text_lines(self._approval.question.text, "bold", columns) if self._approval else []
        if self.unseen and not self._shows_its_own_end():
            lines += (line for style, text in self.unseen for line in text_lines(text, style, columns))
        lines += session_bars.pending(live)
        if live.turn and live.turn.command:
            lines += running(live.turn.command, columns)
        return lines

    def _shows_its_own_end(self) -> bool:
        return self.reader is self._own and self.reader.shows_the_end

    def _state(self) -> str:
        turn, reader, hints = self._runtime.live.turn, self.reader, self._keymap.hints
        if self._is_leaving:
            return hints(interrupt="again leaves")
        if self._approval and self._approval.is_cut:
            return self._approval.out_of_view(self._keymap)
        parts = [f"{turn.activity}   {hints(cancel='stops')}"] if turn else []
        if reader is not self._own:
            parts.append("another branch")
        if not reader.follows:
            parts += [
                reader.position,
                reader.notice or hints(**session_bars.reader_meanings(reader.block, reader.reading)),
            ]
            parts.append(hints(bottom="to the end"))
        elif reader.notice:
            parts.append(reader.notice)
        return "   ".join(filter(None, parts))

    def _offer_lines(self, most: int) -> list[Line]:
        lines = [line for line, _ in self._offers]
        chosen = lines.index(self.editor.text) if self.editor.text in lines else -1
        words = [line.split()[-1] for line in lines]
        column, top = max(map(cells.width, words), default=0), max(0, chosen - most + 1)
        return [
            [
                ("selected" if at == chosen else "", f"  {cells.pad(words[at], column)}"),
                ("note", f"  {meaning}"),
            ]
            for at, (_, meaning) in enumerate(self._offers[top : top + most], top)
        ]
