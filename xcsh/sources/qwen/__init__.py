"""Qwen Code: one JSONL file for each session, whose  name their parents."""

import os
import re
from collections.abc import Container, Iterator
from itertools import islice

from xcsh import files
from xcsh.errors import XcshError
from xcsh.fields import Record, mapping
from xcsh.session.records import LINE_LIMIT
from xcsh.sources import homes, jsonl
from xcsh.sources.source import Found, files_in, found_file
from xcsh.sources.summary import Row
from xcsh.sources.tally import head_row

_LINKS = rb'\{"uuid":"([\w-]+)","parentUuid":"([\w-]+)","sessionId":"[\w-]+","timestamp":"[^"]*",'
_BULK = (
    _LINKS + rb'"type":"system",(?:"\w+":"[^"\\]*",)*?'
    rb'"subtype":"(?:ui_telemetry|attribution_snapshot|file_history_snapshot)"'
)
_PLAIN_CWD = rb'\{"uuid":"[\w-]+","parentUuid":null,(?:"\w+":"[^"\\]*",)*?"cwd":"([^"\\]*)"'


class QwenSource(jsonl.JsonlSource):
    agents = ("qwen",)
    command = ("qwen", "--resume", "{id}")

    def find(self, usual_for: str = "", id_start: str = "") -> Iterator[Found]:
        def is_wanted(name: str) -> bool:
            is_session = name.endswith(".jsonl") and name.count(".") == 1  # side files are ID.KIND.jsonl
            return is_session and name.lower().startswith(id_start.lower())

        root = homes.qwen_projects()
        projects = files.names_in(root)
        if usual_for:
            projects = [name for name in projects if _letters_of(name) == _letters_of(usual_for)]
        for project in projects:
            chats = os.path.realpath(f"{root}/{project}/chats")
            for path, status in (*files_in(chats, is_wanted), *files_in(f"{chats}/archive", is_wanted)):
                yield found_file(self, path, status)

    def recognises(self, path: str) -> bool:
        """There is no header, and a first prompt with a picture is a long line."""
        try:
            return any(map(_is_a_record, islice(jsonl.glance(path, within=LINE_LIMIT), 8)))
        except (OSError, ValueError, XcshError):
            return False

    def entries(self, path: str) -> Iterator[Record]:
        from xcsh.sources.qwen.chat import Chat  # a list of sessions that have not changed reads none

        chat = Chat(path)
        for record in jsonl.read(path, _without_bulk, chat.lose_line):
            chat.take(record)
        return chat.finished()

    def head(self, path: str, name_within: int = 0) -> Row:
        from xcsh.sources.qwen.chat import Chat

        chat = Chat(path)
        for record in jsonl.glance(path, _without_bulk, LINE_LIMIT):
            chat.take(record)
            if record.get("type") == "assistant":
                break
        for record in jsonl.tail(path, name_within, _titles_only):
            chat.take_title(record)
        return head_row(path, chat.finished())

    def lies_outside(self, path: str, folders: Container[str]) -> bool:
        return jsonl.plainly_outside(path, _PLAIN_CWD, folders)


def _letters_of(name: str) -> list[str]:
    """A project's folder is named for its path, with dashes for all but letters and digits."""
    return re.findall("[A-Za-z0-9]+", name)


def _is_a_record(record: Record) -> bool:
    """Claude Code's have the same links, but `content` where these have `parts`."""
    has_body = "parts" in mapping(record.get("message")) or "systemPayload" in record
    return has_body and "uuid" in record and "sessionId" in record


def _without_bulk(line: bytes) -> Record | None:
    match = re.match(_BULK, line) if line.endswith(b"}\n") else None
    return {"uuid": match[1].decode(), "parentUuid": match[2].decode()} if match else None


def _titles_only(line: bytes) -> Record | None:
    return None if b'"custom_title"' in line else {}
