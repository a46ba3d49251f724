"""What a session did: the files that it edited, the commands that it ran, and what its replies used."""

import os

from xcsh.fields import Record, mapping, string, tool_calls
from xcsh.session import edited_files, usage


class Deeds:
    """It is told of the messages on all branches, in the file's order."""

    def __init__(self, header: Record) -> None:
        self._header = header
        self._awaited: dict[str, Record] = {}  # an edit counts once its result shows that it was made
        self._edited: set[str] = set()
        self._commands: set[str] = set()
        self._tokens, self._cost = 0, 0.0
        self._is_priced = False

    def add(self, message: Record) -> None:
        match message.get("role"):
            case "assistant":
                self._add_reply(message)
            case "toolResult":
                if call := self._awaited.pop(string(message.get("toolCallId")), None):
                    self._edited.update(edited_files.paths_changed(call, message))
            case "bashExecution":
                self._commands.add(string(message.get("command")))

    def _add_reply(self, reply: Record) -> None:
        for call in tool_calls(reply):
            if call.get("name") == "bash":
                self._commands.add(string(mapping(call.get("arguments")).get("command")))
            elif call.get("name") in edited_files.TOOLS:
                self._awaited[string(call.get("id"))] = call
        used = mapping(reply.get("usage"))
        self._tokens += usage.tokens_of(used)
        if "cost" in used:
            self._cost += usage.cost_of(used)
            # A reply that was put into pi's form has a cost of 0 where its agent gave none.
            self._is_priced |= reply.get("api") != self._header.get("agent", "")

    @property
    def edited(self) -> list[str]:
        """Whole paths, if the session's folder is known."""
        cwd = string(self._header.get("cwd"))
        at_home = (os.path.expanduser("~") + path[1:] if path[:2] == "~/" else path for path in self._edited)
        return sorted({os.path.normpath(os.path.join(cwd, path)) for path in at_home})

    @property
    def commands(self) -> list[str]:
        return sorted(self._commands - {""})

    @property
    def tokens(self) -> int | None:
        """Sent and received, with those that were cached."""
        return max(self._tokens, usage.tokens_of(mapping(self._header.get("totalUsage")))) or None

    @property
    def cost(self) -> float | None:
        cost = max(self._cost, usage.cost_of(mapping(self._header.get("totalUsage"))))
        return round(cost, 6) if cost or self._is_priced else None
