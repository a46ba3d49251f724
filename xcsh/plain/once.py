"""`-p`: one turn, with the reply alone on stdout."""

from __future__ import annotations

import sys

from xcsh.errors import XcshError
from xcsh.fields import string
from xcsh.plain.host import LineHost
from xcsh.runtime import commands
from xcsh.text import clean
from xcsh.view.transcript import ending_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from xcsh.fields import Record


class OnceHost(LineHost):
    def __init__(self) -> None:
        super().__init__(sys.stderr)
        self._wrote = False

    def history_changed(self) -> None:
        pass

    def progressed(self) -> None:
        if self.can_ask or not self._settled():
            super().progressed()

    def write_reply(self, text: str, *, first: bool) -> None:
        sys.stdout.write(clean(text))
        sys.stdout.flush()
        self._wrote = True

    def message_added(self, message: Record) -> None:
        if message.get("role") == "assistant":
            self._stream(message["content"])
            self._streamed = 0
            if self._wrote:
                print(flush=True)
            self._wrote = False
            if message["stopReason"] == "length":
                self.say(ending_of(message))

    def ask_once(self, prompt: str) -> int:
        assert self.runtime
        live = self.runtime.live
        live.prompt(prompt)
        while True:
            self.wait(self._settled)
            if not (live.turn and live.turn.awaiting):
                return 1 if live.failure else 0
            if not self.can_ask:
                tool = string(live.turn.awaiting.get("name"))
                raise XcshError(f"The tool {tool} needs approval, and there is no terminal; pass --yes.")
            self.progressed()
            answer = self.console.read("> ")
            if answer is None:
                raise KeyboardInterrupt
            commands.submit(self.runtime, f" {answer}")
