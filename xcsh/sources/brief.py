"""A transcript for `Source.skim`, which makes only what `summarise` reads."""

from collections.abc import Iterator

from xcsh.fields import Record
from xcsh.session import edited_files
from xcsh.sources.transcript import Tool, Transcript, Usage
from xcsh.text import iso_time


class BriefTranscript(Transcript):
    """It has the same entries, but a usage is only its totals, and only the last message has a time."""

    def __init__(self, agent: str, tools: dict[str, Tool]) -> None:
        super().__init__(agent, tools)
        self._last_message: Record = {}
        self._last_moment = 0.0

    def wants_output(self, call_id: str) -> bool:
        """It may be only its output that tells whether an edit was made."""
        return self.tool_of(call_id) in edited_files.TOOLS

    def stored_usage(self, usage: Usage) -> Record:
        return usage.stored() if usage.cost else {"totalTokens": usage.tokens}

    def finished(self) -> Iterator[Record]:
        self._last_message["timestamp"] = iso_time(self._last_moment)
        return super().finished()

    def _add_message(self, entry_id: str, moment: float, message: Record) -> Record:
        self._last_message, self._last_moment = self._append("message", entry_id), moment
        self._last_message["message"] = message
        return message
