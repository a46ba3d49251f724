"""From Qwen Code's records to entries."""

import os

from xcsh.fields import Record, integer, mapping, records, string
from xcsh.sources.parts import SUMMARY_ACCEPTED, PartsTranscript, gists, parts_of, spoken, typed
from xcsh.sources.transcript import Usage
from xcsh.text import parse_time

_OUTSIDE_THE_CHAIN = ("session_artifact_", "session_sources_", "managed_session_")


class Chat(PartsTranscript):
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
