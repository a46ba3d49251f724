"""`-p`: one turn, with the reply alone on stdout."""

import os
import sys

from xcsh.agent.shell import Command
from xcsh.agent.waiting import Waiting
from xcsh.errors import UsageError, XcshError
from xcsh.fields import Record
from xcsh.plain.console import if_slow, write_if_read
from xcsh.plain.host import LineHost
from xcsh.runtime import commands
from xcsh.runtime.turn import MOST_ROUNDS
from xcsh.text import clean, first_line
from xcsh.view.parts import ending_of

_WAITING = "Waiting for stdin to end, since it joins the prompt; </dev/null leaves it out.\n"


def whole_prompt(given: str) -> str:
    """The prompt from the command line, with whatever is piped in."""
    piped = ""
    if not os.isatty(0):
        with if_slow(lambda: write_if_read(sys.stderr, _WAITING)):
            piped = sys.stdin.buffer.read().decode(errors="replace")
    if prompt := "\n\n".join(part.strip("\n") for part in (given, piped) if part.strip()):
        return prompt
    raise UsageError("The prompt is empty; give one after -p, or on stdin.")


class OnceHost(LineHost):
    takes_commands = False

    def __init__(self) -> None:
        super().__init__(sys.stderr)
        self._wrote = False

    def history_changed(self) -> None:
        pass

    def progressed(self) -> None:
        question = self.live and self.live.turn and self.live.turn.awaiting
        if not question or (question.run and self.can_ask):  # `ask_once` fails at any other
            super().progressed()

    def write_reply(self, text: str, *, first: bool) -> None:
        write_if_read(sys.stdout, clean(text))
        self._wrote = True

    def message_added(self, message: Record) -> None:
        if message.get("role") == "assistant":
            self._stream(message["content"])
            self._streamed = 0
            if self._wrote:
                write_if_read(sys.stdout, "\n")
            self._wrote = False
            if message["stopReason"] == "length":
                self.say(ending_of(message))

    def _running_command(self) -> Command | None:
        return self.live.turn.command if self.live and self.live.turn else None

    def _wait_until_settled(self) -> None:
        while not self._settled():
            if command := self._running_command():
                self._wait_for(command)
            else:
                self.console.wait(lambda: self._settled() or self._running_command() is not None)

    def _wait_for(self, command: Command) -> None:
        """Tool calls are not shown here, so a slow one is named."""
        with Waiting(lambda notice: self.inbox.post(lambda: self.say(notice))) as waiting:
            waiting.now_for(f"`{first_line(command.line, 60)}`")
            self.console.wait(lambda: self._running_command() is not command)

    def ask_once(self, prompt: str) -> int:
        live = self.runtime.live
        self.runtime.prompt(prompt)
        while True:
            self._wait_until_settled()
            if not (live.turn and live.turn.awaiting):
                return 1 if live.failure else 0
            run = live.turn.awaiting.run
            if not run:
                raise XcshError(f"Stopped after {MOST_ROUNDS} rounds of tool calls; another prompt goes on.")
            if not self.can_ask:
                raise XcshError(f"The tool {run.name} needs approval, and there is no terminal; pass --yes.")
            self.progressed()
            answer = self.console.read("> ")
            if answer is None:
                raise KeyboardInterrupt
            commands.submit(self.runtime, f" {answer}")
