"""Line mode as the runtime's host."""

from __future__ import annotations

import contextlib
import gc
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TextIO

from xcsh import clipboard
from xcsh.fields import Record, blocks, string
from xcsh.plain import lists
from xcsh.plain.console import Console, if_slow
from xcsh.runtime import commands, status
from xcsh.runtime.activity import Question
from xcsh.runtime.front_end import FrontEnd
from xcsh.sources.summary import Row
from xcsh.text import clean, count
from xcsh.view import approval, layout, listing, parts
from xcsh.view.cells import Line

if TYPE_CHECKING:  # it brings the cache and the search
    from xcsh.runtime.row_actions import RowActions

_SHOWN_ON_OPENING = 200
_STEERED = "Queued for the next step. /later TEXT waits for the turn's end; Ctrl+C stops."


class LineHost(FrontEnd):
    def __init__(self, output: TextIO) -> None:
        super().__init__(can_ask=os.isatty(0))
        self.console = Console(self.inbox, output)
        self._streamed = 0  # how much of the reply's text is out
        self._asked: Question | None = None
        self._draft = self._shown_draft = ""
        self._todos: list[Record] = []

    def choose(self, title: str, options: Sequence[str], selected: int = 0) -> int | None:
        return lists.choose(self.console, title, options, selected)

    def pick(self, rows: RowActions) -> str:
        return lists.pick(self.console, rows)

    def wait(self, done: Callable[[], bool]) -> None:
        def announce() -> None:
            self.inbox.post(lambda: self.say("Waiting for the provider; Ctrl+C stops."))

        with if_slow(announce), contextlib.suppress(KeyboardInterrupt):
            self.console.wait(done)

    def copy(self, text: str) -> str:
        if clipboard.to_tmux(clean(text)):
            return f"Copied {count(len(text.splitlines()), 'line')}."
        self.console.print(text.removesuffix("\n"))
        return "(No clipboard is in reach, so that is the raw text.)"

    def close(self) -> None:
        try:
            self.console.end_line()
        except OSError:
            pass  # the terminal has closed

    def say(self, text: str, style: str = "note") -> None:
        self.console.print(text)

    def show(self, lines: list[Line]) -> None:
        self.console.show(lines)

    def return_text(self, text: str) -> None:
        self._draft = "\n\n".join(filter(None, (text, self._draft)))

    def history_changed(self) -> None:
        assert self.live
        context, lines, self._streamed, self._todos = self.live.context, list["Line"](), 0, []
        entries = list(context.entries)
        while entries and len(lines) < _SHOWN_ON_OPENING:
            for message in reversed(context.messages_of(entries.pop())):
                lines[:0] = layout.message_lines(message, self.console.columns)
        if entries:
            self.say(f"({len(entries)} earlier messages are not shown; xcsh show prints them all.)")
        self.console.show(lines)
        self._show_todos()
        if context.entries:
            self.say(f"\n[{status.name(self.live)} · {status.settings(self.live)}]")

    def _show_todos(self) -> None:
        if self.live and self.live.context.todos != self._todos:
            self._todos = self.live.context.todos
            self.console.show(parts.todo_lines(self._todos))

    def progressed(self) -> None:
        turn = self.live and self.live.turn
        if turn and turn.reply:
            self._stream(list(turn.reply.blocks))
        elif turn and turn.awaiting and turn.awaiting is not self._asked:
            self._asked = turn.awaiting
            if turn.awaiting.run:
                self.console.show(approval.approval_lines(turn.awaiting.run, self.console.columns))
            self.say(turn.awaiting.text)

    def _stream(self, content: list[Record]) -> None:
        text = "\n".join(string(block.get("text")) for block in content if block.get("type") == "text")
        if text[self._streamed :]:
            self.write_reply(text[self._streamed :], first=not self._streamed)
        self._streamed = len(text)

    def write_reply(self, text: str, *, first: bool) -> None:
        if first:
            self.console.end_line()
        self.console.write("agent  " * first + text)

    def message_added(self, message: Record) -> None:
        if message.get("role") == "assistant":
            self._stream(blocks(message))
            self._streamed = 0
            message = {**message, "content": [b for b in blocks(message) if b.get("type") != "text"]}
        if message.get("role") != "user" or not self.can_ask:  # the terminal has shown what was typed
            self.console.show(filter(None, layout.message_lines(message, self.console.columns)))

    def converse(self, welcome: list[Row] | None) -> None:
        gc.enable()  # off since start-up
        if welcome is not None:
            how = "A number opens that session, /resume searches all, /help lists the commands."
            self.console.show(listing.welcome_lines(welcome, self.runtime.live.cwd, how))
        paths = {str(number): row.path for number, row in enumerate(welcome or [], 1)}
        while not self.runtime.finished:
            try:
                if (line := self._next_line()) is not None:
                    self._submit(f"/resume {paths[line.strip()]}" if line.strip() in paths else line)
                    paths = {} if self.runtime.live.context.entries else paths
                elif self.console.ended:
                    self.console.wait(self._settled)
                    return
            except KeyboardInterrupt:
                if not self.runtime.live.turn:
                    raise
                self.return_text(self.runtime.live.abort())

    def _settled(self) -> bool:
        return not (self.live and self.live.turn and not self.live.turn.awaiting)

    def _next_line(self) -> str | None:
        if not self.can_ask:  # piped lines are taken one turn at a time
            self.console.wait(self._settled)
        if not self._settled():
            return self.console.read("", until=self._settled)
        self._show_todos()
        self.progressed()  # a question comes before the prompt for its answer
        if self._draft and self._draft != self._shown_draft:
            self.say(f"Not sent; Enter alone sends it:\n{self._draft}")
        self._shown_draft = self._draft
        return self.console.read("> ")

    def _submit(self, line: str) -> None:
        live, is_command = self.runtime.live, line.startswith(("/", "!"))
        if not (is_command or (live.turn and live.turn.awaiting)):
            if self.can_ask and line.strip():
                line = f"{line}\n{self.console.rest_of_paste()}"
            line, self._draft, self._shown_draft = line if line.strip() else self._draft, "", ""
        steering, follow_ups = len(live.steering), len(live.follow_ups)
        if not commands.submit(self.runtime, line) and not is_command:
            self._draft = line.rstrip()
        elif len(live.steering) > steering:
            self.say(_STEERED)
        elif len(live.follow_ups) > follow_ups:
            self.say("Queued for the end of the turn.")
