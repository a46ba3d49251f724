"""Gemini CLI: one file for each session, a JSONL log or formerly one JSON object, in a project's folder."""

import os
from collections.abc import Container, Iterator
from functools import cached_property

from xcsh import files
from xcsh.errors import NotASessionError, XcshError
from xcsh.fields import Record, string
from xcsh.session import records
from xcsh.sources import jsonl
from xcsh.sources.gemini.store import Store
from xcsh.sources.source import Found, Launch, found_file
from xcsh.sources.summary import Row
from xcsh.sources.tally import head_row

_HEADER_WITHIN = 1 << 12


class GeminiSource(jsonl.JsonlSource):
    agents = ("gemini",)
    command = ("gemini", "--resume", "{id}")

    @cached_property
    def _store(self) -> Store:
        return Store()

    def find(self, usual_for: str = "", id_start: str = "") -> Iterator[Found]:
        self._store = Store()
        for chat in self._store.chats(usual_for, id_start):
            yield found_file(self, chat.path, chat.status, also=ascii(chat.cwd))

    def recognises(self, path: str) -> bool:
        if not path.endswith(".json"):
            return _is_header(jsonl.first_record(path))
        try:
            return b'"projectHash"' in files.read_bytes(path, _HEADER_WITHIN) or _is_header(_object_in(path))
        except (OSError, ValueError, XcshError):
            return False

    def entries(self, path: str) -> Iterator[Record]:
        from xcsh.sources.gemini.chat import Chat  # a list of sessions that have not changed reads none

        chat = Chat(path, self._store)
        if path.endswith(".json"):
            return chat.after([_object_in(path)])
        return chat.after(jsonl.read(path, on_damage=chat.lose_line))

    def head(self, path: str, name_within: int = 0) -> Row:
        if path.endswith(".json"):
            return super().head(path)
        from xcsh.sources.gemini.chat import Chat

        changes = [*_opening(path), *jsonl.tail(path, name_within, _titles_only)]
        return head_row(path, Chat(path, self._store).after(changes))

    def lies_outside(self, path: str, folders: Container[str]) -> bool:
        return self._store.cwd_of(path) not in folders

    def launches(self, row: Row, configured: dict[str, list[str]]) -> list[Launch]:
        """Gemini CLI finds by id only what is in its store, and takes a number for a place in its list."""
        if configured.get(row.agent) or (self._store.cwd_of(row.path) and not row.id.isdigit()):
            return super().launches(row, configured)
        return [Launch(["gemini", "--session-file", "{path}"])]


def _is_header(record: Record) -> bool:
    return bool(string(record.get("sessionId"))) and "projectHash" in record


def _object_in(path: str) -> Record:
    if os.path.getsize(path) >= records.LINE_LIMIT:
        raise XcshError(f"{path} is over the limit of {records.LINE_LIMIT >> 20} MiB for a JSON session.")
    data = files.read_bytes(path)
    session = next(jsonl.parsed([data]), None)
    if session is None:
        why = records.other_encoding(data) or "it is not one whole JSON object"
        raise NotASessionError(f"{path} is not a session: {why}.")
    return session


def _opening(path: str) -> Iterator[Record]:
    """The records up to the first reply."""
    for record in jsonl.glance(path, within=records.LINE_LIMIT):
        yield record
        if record.get("type") == "gemini":
            return


def _titles_only(line: bytes) -> Record | None:
    return None if line.find(b'"$set"', 0, 16) >= 0 and b'"summary"' in line else {}
