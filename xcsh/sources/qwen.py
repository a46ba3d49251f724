"""Qwen Code: one JSONL file for each session, whose records name their parents."""

import os
import re
from collections.abc import Container, Iterator
from itertools import islice

from xcsh import files
from xcsh.errors import XcshError
from xcsh.fields import Record, integer, mapping, records, string
from xcsh.session.records import LINE_LIMIT
from xcsh.sources import homes, jsonl
from xcsh.sources.parts import SUMMARY_ACCEPTED, PartsTranscript, gists, parts_of, spoken, typed
from xcsh.sources.source import Found, files_in, found_file
from xcsh.sources.summary import Row, head_row
from xcsh.sources.transcript import Usage
from xcsh.text import parse_time

_LINKS = rb'\{"uuid":"([\w-]+)","parentUuid":"([\w-]+)","sessionId":"[\w-]+","timestamp":"[^"]*",'
_BULK = (
    _LINKS + rb'"type":"system",(?:"\w+":"[^"\\]*",)*?'
    rb'"subtype":"(?:ui_telemetry|attribution_snapshot|file_history_snapshot)"'
)
_PLAIN_CWD = rb'\{"uuid":"[\w-]+","parentUuid":null,(?:"\w+":"[^"\\]*",)*?"cwd":"([^"\\]*)"'
_OUTSIDE_THE_CHAIN = ("session_artifact_", "session_sources_", "managed_session_")


class QwenSource(jsonl.JsonlSource):
    agents = ("qwen",)
    command = ("qwen", "--resume", "{id}")

    def find(self, usual_for: str = "", id_start: str = "") -> Iterator[Found]:
        def is_wanted(name: str) -> bool:
            is_session = name.endswith(".jsonl") and name.count(".") == 1  # side files are ID.KIND.jsonl
            return is_session and name.lower().startswith(id_start.lower())

        root = homes.qwen_projects()
        for project in files.names_in(root):
            chats = os.path.realpath(f"{root}/{project}/chats")
            for path, status in files_in(chats, is_wanted) + files_in(f"{chats}/archive", is_wanted):
                yield found_file(self, path, status)

    def recognises(self, path: str) -> bool:
        """There is no header, and a first prompt with a picture is a long line."""
        try:
            return any(map(_is_a_record, islice(jsonl.glance(path, within=LINE_LIMIT), 8)))
        except (OSError, ValueError, XcshError):
            return False

    def entries(self, path: str) -> Iterator[Record]:
        chat = _Chat(path)
        for record in jsonl.read(path, _without_bulk, chat.lose_line):
            chat.take(record)
        return chat.finished()

    def head(self, path: str, name_within: int = 0) -> Row:
        chat = _Chat(path)
        for record in jsonl.glance(path, _without_bulk, LINE_LIMIT):
            chat.take(record)
            if record.get("type") == "assistant":
                break
        for record in jsonl.tail(path, name_within, _titles_only):
            chat.take_title(record)
        return head_row(path, chat.finished())

    def lies_outside(self, path: str, folders: Container[str]) -> bool:
        return jsonl.plainly_outside(path, _PLAIN_CWD, folders)


def _is_a_record(record: Record) -> bool:
    """Claude Code's have the same links, but `content` where these have `parts`."""
    has_body = "parts" in mapping(record.get("message")) or "systemPayload" in record
    return has_body and "uuid" in record and "sessionId" in record


def _without_bulk(line: bytes) -> Record | None:
    match = re.match(_BULK, line) if line.endswith(b"}\n") else None
    return {"uuid": match[1].decode(), "parentUuid": match[2].decode()} if match else None


def _titles_only(line: bytes) -> Record | None:
    return None if b'"custom_title"' in line else {}


class _Chat(PartsTranscript):
    def __init__(self, path: str) -> None:
        super().__init__("qwen")
        self.unlisted = os.path.dirname(path).endswith(("/chats/archive", "/subagents"))
        self._seen: set[str] = set()

    def take(self, record: Record) -> None:
        uuid, subtype = string(record.get("uuid")), string(record.get("subtype"))
        if not uuid or record.get("isSidechain") or subtype.startswith(_OUTSIDE_THE_CHAIN):
            return
        self.follow(uuid if uuid in self._seen else record.get("parentUuid"))  # a record may come in pieces
        self._seen.add(uuid)
        if "type" in record:
            moment = parse_time(string(record.get("timestamp")), self.created)
            self._describe(record, moment)
            self._add_turn(uuid, moment, record)
        self.mark(uuid)

    def take_title(self, record: Record) -> None:
        if record.get("subtype") == "custom_title":
            self.title = string(mapping(record.get("systemPayload")).get("customTitle"))

    def _describe(self, record: Record, moment: float) -> None:
        self.id = self.id or string(record.get("sessionId"))
        self.cwd = self.cwd or string(record.get("cwd"))
        self.created = self.created or moment
        self.git_branch = string(record.get("gitBranch")) or self.git_branch
        self.forked_from = self.forked_from or string(mapping(record.get("forkedFrom")).get("sessionId"))
        self.take_title(record)

    def _add_turn(self, uuid: str, moment: float, record: Record) -> None:
        kind, subtype, payload = record["type"], record.get("subtype"), mapping(record.get("systemPayload"))
        parts = parts_of(mapping(record.get("message")).get("parts"))
        if kind == "user" and _is_typed(record):
            self.user_parts(uuid, moment, parts, string(payload.get("displayText")))
        elif kind == "assistant" and subtype != "realtime_message":
            if content := self.reply_blocks(uuid, parts):
                usage = _usage(mapping(record.get("usageMetadata")))
                self.reply(uuid, moment, content, string(record.get("model")), usage)
        elif kind == "tool_result":
            status = mapping(record.get("toolCallResult")).get("status")
            self.results(uuid, moment, parts, failed=status in ("error", "cancelled"))
        elif subtype == "chat_compression":
            self._compress(uuid, moment, records(payload.get("compressedHistory")))

    def _compress(self, uuid: str, moment: float, history: list[Record]) -> None:
        """The new history is a summary, a canned reply, and then files or copies of the last turns.

        One without a summary has only been rid of old tool output.
        """
        turns = [(string(turn.get("role")), parts_of(turn.get("parts"))) for turn in history]
        summary = ""
        for position, (role, parts) in enumerate(turns):
            if role == "user":
                summary = typed(parts)
            elif spoken(parts).startswith(SUMMARY_ACCEPTED):
                self.compaction(uuid, moment, summary, self.kept(gists(turns[position:])).first_entry)
                return


def _is_typed(record: Record) -> bool:
    """Notifications, timed prompts and the like are stored as the user's too."""
    is_prompt = record.get("subtype") in (None, "mid_turn_user_message")
    return is_prompt and record.get("provenance") in (None, "real_user")


def _usage(counts: Record) -> Usage:
    """Some providers count the thoughts among the candidates and some do not, but the total has them once."""
    sent, cached = integer(counts.get("promptTokenCount")), integer(counts.get("cachedContentTokenCount"))
    output = max(integer(counts.get("totalTokenCount")) - sent, integer(counts.get("candidatesTokenCount")))
    return Usage.from_whole_input(sent, output, cached)
