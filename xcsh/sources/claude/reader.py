"""Reading one Claude Code file: whole, in brief, or only at its start or its end."""

import os
from collections.abc import Iterable, Iterator

from xcsh.errors import XcshError
from xcsh.fields import Record, mapping, string
from xcsh.session.records import LINE_LIMIT
from xcsh.sources import jsonl
from xcsh.sources.brief import BriefTranscript
from xcsh.sources.claude import store
from xcsh.sources.claude.history import TOOLS, History
from xcsh.sources.claude.log import Log
from xcsh.sources.claude.shortcuts import titles_only, without_bulk, without_output
from xcsh.sources.transcript import Transcript


class Reader:
    """A reading gives entries as `Source.entries` does."""

    def __init__(self, path: str, *, is_in_store: bool) -> None:
        self._path, self._is_in_store = path, is_in_store
        self._name = os.path.basename(path).removesuffix(".jsonl")
        self._is_a_sub_agents = self._name.startswith(store.SUB_AGENT)

    def has_a_turn(self) -> bool:
        """Whether the file starts as one of Claude Code's does."""
        try:
            return any(map(_is_a_turn, jsonl.glance(self._path, without_bulk, LINE_LIMIT >> 4)))
        except (OSError, ValueError, XcshError):
            return False

    def whole(self) -> Iterator[Record]:
        transcript = Transcript("claude", TOOLS)
        return self._told(
            self._log_of(jsonl.read(self._path, without_bulk, transcript.lose_line)), transcript
        )

    def in_brief(self) -> Iterator[Record]:
        return self._told_briefly(self._log_of(jsonl.read(self._path, without_output)))

    def opening(self, name_within: int) -> Iterator[Record] | None:
        """Up to the first prompt, with any title in the last bytes. None if that takes the whole file."""
        log = self._log_of([])
        for record in jsonl.glance(self._path, without_bulk, LINE_LIMIT):
            log.add(record)
            if log.has_a_naming_prompt and log.cwd:
                break
        if log.summaries and os.stat(self._path).st_size <= name_within:
            return None  # only all the lines tell whose they are
        for record in jsonl.tail(self._path, name_within, titles_only):
            log.add_note(record)
        return self._told_briefly(log)

    def ending(self, within: int) -> Iterator[Record]:
        return self._told_briefly(self._log_of(jsonl.tail(self._path, within, without_output)))

    def _log_of(self, records: Iterable[Record]) -> Log:
        log = Log(with_sidechains=self._is_a_sub_agents)
        for record in records:
            log.add(record)
        return log

    def _told_briefly(self, log: Log) -> Iterator[Record]:
        return self._told(log, BriefTranscript("claude", TOOLS))

    def _told(self, log: Log, transcript: Transcript) -> Iterator[Record]:
        """The file's name is the id, since copied lines keep that of their first session."""
        has_own_name = self._is_in_store or self._is_a_sub_agents or store.is_uuid(self._name)
        transcript.id = self._name if has_own_name else log.session_id or self._name
        History(log, transcript).tell()
        return transcript.finished()


def _is_a_turn(record: Record) -> bool:
    is_linked = bool(string(record.get("uuid"))) and "parentUuid" in record
    has_content = "content" in mapping(record.get("message"))
    return is_linked and has_content and record.get("type") in ("user", "assistant")
