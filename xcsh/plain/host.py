"""Line mode as the runtime's host."""

import contextlib
import gc
from collections.abc import Callable
from typing import TextIO

from xcsh import programs
from xcsh.fields import Record, blocks, string
from xcsh.plain import reader
from xcsh.plain.chooser import LineChooser
from xcsh.plain.console import if_slow
from xcsh.plain.keyboard import LineCutError
from xcsh.plain.reader import Reader
from xcsh.runtime import browsing, status
from xcsh.runtime.activity import Question
from xcsh.runtime.front_end import FrontEnd
from xcsh.runtime.host import Place
from xcsh.sources.summary import Row
from xcsh.text import count
from xcsh.view import layout, parts
from xcsh.view.cells import Line

_STEERED = "Queued for the next step. /later TEXT waits for the turn's end; Ctrl+C stops."


class LineHost(LineChooser, FrontEnd):
    def __init__(self, output: TextIO) -> None:
        super().__init__(output)
        self._streamed = 0  # how much of the reply's text is out
        self._asked: Question | None = None
        self._draft = self._shown_draft = ""
        self._todos: list[Record] = []
        self._calls: list[Record] = []  # of the last reply, and not printed yet
        self._own: Reader | None = None
        self._visiting: Reader | None = None  # another branch, where a search found its words
        self._landing: Place | None = None

    def wait(self, done: Callable[[], bool]) -> None:
        def announce() -> None:
            self.inbox.post(lambda: self.say("Waiting for the provider; Ctrl+C stops."))

        with if_slow(announce), contextlib.suppress(KeyboardInterrupt):
            self.console.wait(done)

    def land(self, place: Place) -> None:
        self._landing = place

    def _land(self) -> None:
        place, self._landing = self._landing, None
        if place and self._own and self.live:
            if not self._own.reading.holds(place.entry):
                self._visiting = Reader.through(self.console, self.live.session, place.entry)
            (self._visiting or self._own).land(place)

    def browse(self, action: browsing.Action) -> None:
        assert self._own
        (self._visiting or self._own).perform(action)

    def copy(self, text: str) -> str:
        return reader.copy(self.console, text)

    def edit_prompt(self, start: str) -> None:
        text = "\n\n".join(filter(None, (self._draft, start)))
        self._draft, self._shown_draft = programs.edit(text, self.console.run_program), ""

    def show(self, lines: list[Line]) -> None:
        self.console.show(lines)

    def return_text(self, text: str) -> None:
        self._draft = "\n\n".join(filter(None, (text, self._draft)))

    def history_changed(self) -> None:
        assert self.live
        self._streamed, self._todos, self._calls = 0, [], []
        self._own, self._visiting = Reader.through(self.console, self.live.session, ""), None
        if self._landing:
            self._land()
        else:
            self._own.print_end()
        self._show_todos()
        if self.live.context.entries:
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
                from xcsh.view import approval  # it brings difflib, which start-up is spared

                lines = approval.approval_lines(turn.awaiting.run, self.console.columns)
                self.console.show(lines)
                self.say(f"(The request is the {count(len(lines), 'line')} above.)")
            self.say(turn.awaiting.text)

    def _stream(self, content: list[Record]) -> None:
        text = "\n".join(string(block.get("text")) for block in content if block.get("type") == "text")
        if text[self._streamed :]:
            self.write_reply(text[self._streamed :], first=not self._streamed)
        self._streamed = len(text)

    def write_reply(self, text: str, *, first: bool) -> None:
        if first:
            self.console.end_line()
        self.console.write(f"agent  {text}" if first else text)

    def message_added(self, message: Record) -> None:
        if self._own:
            self._own.reading.add_message(message)
        role = message.get("role")
        if role == "assistant":
            self._stream(blocks(message))
            self._streamed = 0
            rest = [block for block in blocks(message) if block.get("type") != "text"]
            self._calls = [] if parts.ending_of(message) else [b for b in rest if b.get("type") == "toolCall"]
            message = {**message, "content": [block for block in rest if block not in self._calls]}
        if role != "user" or not self.can_ask:  # the terminal has shown what was typed
            self._print(message)
        if self._calls and role in ("assistant", "toolResult"):
            # Calls run in order. Each is printed as its turn comes, so a failure stands under its own.
            self._print({"role": "assistant", "content": [self._calls.pop(0)]})

    def _print(self, message: Record) -> None:
        lines = layout.message_lines(message, self.console.columns, folder=self.runtime.live.cwd)
        self.console.show(filter(None, lines))

    def converse(self, welcome: list[Row] | None) -> None:
        gc.enable()  # off since start-up
        if welcome is not None:
            from xcsh.view import listing  # a session that is resumed is shown sooner without it

            how = "A number opens that session, /resume searches all, /help lists the commands."
            self.console.show(listing.welcome_lines(welcome, self.runtime.live.cwd, how))
        paths = {str(number): row.path for number, row in enumerate(welcome or [], 1)}
        self._hold_early_input()
        while not self.runtime.finished:
            try:
                if (line := self._next_line()) is not None:
                    number = line.rstrip()
                    self._submit(f"/resume {paths[number]}" if number in paths else line)
                    paths = {} if self.runtime.live.context.entries else paths
                elif self.console.keyboard.ended:
                    self.console.wait(self._settled)
                    return
            except KeyboardInterrupt:
                if not self.runtime.live.turn:
                    raise
                self.return_text(self.runtime.live.abort())

    def _hold_early_input(self) -> None:
        """What came before the first prompt may have been meant for the shell, so it waits for Enter."""
        if self.console.keyboard.fill_if_waiting():
            try:
                self.return_text(self.console.keyboard.take() or "")
            except LineCutError as error:
                self.say(str(error))

    def _settled(self) -> bool:
        return not (self.live and self.live.turn and not self.live.turn.awaiting)

    def _next_line(self) -> str | None:
        if not self.can_ask:  # piped lines are taken one turn at a time
            self.console.wait(self._settled)
        if not self._settled():
            return self.console.read("", until=self._settled)
        self._land()
        self._show_todos()
        self.progressed()  # a question comes before the prompt for its answer
        if self._draft and self._draft != self._shown_draft:
            self.say(f"Not sent; Enter alone sends it:\n{self._draft}")
        self._shown_draft = self._draft
        return self.console.read("> ")

    def _submit(self, line: str) -> None:
        from xcsh.runtime import commands  # not needed until a line is typed

        live = self.runtime.live
        is_command = line.startswith(("/", "!")) and "\n" not in line  # several lines are a paste
        if not (is_command or (live.turn and live.turn.awaiting)):
            line, self._draft, self._shown_draft = line if line.strip() else self._draft, "", ""
        if self._own and line.strip() and not (is_command and browsing.action_of(line)):
            self._own.marked = self._visiting = None
        steering, follow_ups = len(live.steering), len(live.follow_ups)
        if not commands.submit(self.runtime, line, may_be_command=is_command) and not is_command:
            self._draft = line.rstrip()
        elif len(live.steering) > steering:
            self.say(_STEERED)
        elif len(live.follow_ups) > follow_ups:
            self.say("Queued for the end of the turn.")
