"""Replaying the lines of Codex's files as entries.

The model is sent the items, and never the events that repeat them, so only items make messages. That holds
for every mode and age of file.
"""

from collections.abc import Iterator
from itertools import dropwhile, takewhile

from xcsh.fields import Record, blocks, integer, mapping, records, string, text_of, tool_calls
from xcsh.session.prompts import names_a_session
from xcsh.sources.brief import BriefTranscript
from xcsh.sources.codex import items
from xcsh.sources.transcript import NO_USAGE, Transcript, Usage, texts, thoughts
from xcsh.text import parse_time


class Conversation:
    def __init__(self, *, in_brief: bool) -> None:
        kind = BriefTranscript if in_brief else Transcript
        self.transcript = kind("codex", items.TOOLS)
        self.provider = ""
        self.is_named = False  # by a prompt
        self._model = ""
        self._line: Record = {}  # the one in hand
        self._position = 0  # how many entries came before it
        self._last_moment = 0.0
        self._reply: Record | None = None  # while more items may join it
        self._uncounted: Record | None = None  # the last reply, until its usage comes
        self._early_usage: Usage | None = None  # some versions write it before the reply
        self._turns: set[str] = set()  # the entries with which the user began one
        self._kept: dict[str, list[Record]] = {}  # by each compaction

    @property
    def _id(self) -> str:
        return f"{self._position:08x}"

    @property
    def _moment(self) -> float:
        time = string(self._line.get("timestamp"))
        self._last_moment = parse_time(time, self._last_moment or self.transcript.created)
        return self._last_moment

    def add(self, line: Record) -> None:
        kind, payload = line.get("type"), mapping(line.get("payload"))
        self._line, self._position = line, len(self.transcript.entries)
        if kind == "event_msg":
            self._add_event(payload)
        elif kind == "turn_context":
            self._model, self._reply = string(payload.get("model")) or self._model, None
        elif kind == "compacted":
            self._compact(payload)
        elif kind == "response_item" and not mapping(line.get("metadata")).get("compaction_output"):
            self._add_item(payload)
        elif "payload" not in line:  # the oldest files
            self._add_item(line)

    def go_on_from(self, leaf: str | None) -> None:
        self.transcript.leaf = leaf
        self._end_turn()

    def _end_turn(self) -> None:
        self._reply = self._uncounted = self._early_usage = None

    def _backwards(self) -> Iterator[Record]:
        return self.transcript.backwards(self.transcript.leaf)

    def _add_item(self, item: Record) -> None:
        call_id = string(item.get("call_id")) or string(item.get("id")) or f"call_{self._id}"
        match item.get("type"):
            case "message" if item.get("role") == "user":
                self._add_prompt(item)
            case "message" if item.get("role") == "assistant":
                if self._reply and text_of(self._reply) and not tool_calls(self._reply):
                    self._reply = None
                self._add_to_reply(items.content(blocks(item)))
            case "reasoning":
                parts = records(item.get("summary")) or records(item.get("content"))
                self._add_to_reply(thoughts(*(part.get("text") for part in parts)))
            case "function_call":
                self._add_call(call_id, string(item.get("name")), item.get("arguments"))
            case "custom_tool_call":
                self._add_call(call_id, string(item.get("name")), {"input": string(item.get("input"))})
            case "local_shell_call":
                self._add_call(
                    call_id, "local_shell", {"command": mapping(item.get("action")).get("command")}
                )
            case "web_search_call":  # the provider runs it, and keeps what it found
                self._add_call(call_id, "web_search", item.get("action"))
                self._add_result(call_id, "")
            case "function_call_output" | "custom_tool_call_output":
                self._add_result(call_id, item.get("output"))

    def _add_prompt(self, message: Record) -> None:
        if content := items.typed(message):
            self._end_turn()
            self.transcript.prompt(self._id, self._moment, content)
            self._turns.add(self._id)
            self.is_named = self.is_named or names_a_session(text_of({"content": content}))
        for text in (string(part.get("text")) for part in blocks(message)):
            self.transcript.cwd = self.transcript.cwd or items.folder_in(text)
            if not content and (ran := items.user_shell(text)):
                self._reply = None
                self.transcript.shell(self._id, self._moment, ran.command, ran.output)["exitCode"] = (
                    ran.status
                )

    def _add_to_reply(self, content: list[Record]) -> None:
        if content:
            self._reply = self._reply or self._new_reply()
            self._reply["content"] += content

    def _new_reply(self) -> Record:
        model = f"{self.provider or 'openai'}/{self._model}"
        reply = self.transcript.reply(self._id, self._moment, [], model, self._early_usage)
        self._uncounted, self._early_usage = None if self._early_usage else reply, None
        return reply

    def _add_call(self, call_id: str, name: str, arguments: object) -> None:
        call = self.transcript.call(call_id, name, arguments)
        if call["name"] == "bash":
            command = call["arguments"]["command"] = items.one_string(call["arguments"].get("command"))
            if patch := items.patch_applied_by(command):
                call = self.transcript.call(call_id, "apply_patch", {"input": patch})
        self._reply = self._reply or self._new_reply()
        self._reply["content"].append(call)
        self._reply["stopReason"] = "toolUse"

    def _add_result(self, call_id: str, given: object) -> None:
        output = items.output(given) if self.transcript.wants_output(call_id) else items.NO_OUTPUT
        self._reply = None
        self.transcript.result(self._id, self._moment, call_id, output.content, failed=output.failed)

    def _add_event(self, event: Record) -> None:
        match event.get("type"):
            case "token_count":
                self._count(mapping(event.get("info")))
            case "thread_name_updated":
                self.transcript.title = string(event.get("thread_name"))
            case "thread_rolled_back":
                starts = (entry for entry in self._backwards() if entry["id"] in self._turns)
                for _, start in zip(range(integer(event.get("num_turns"))), starts, strict=False):
                    self.go_on_from(start["parentId"])
            case "turn_aborted":
                self._cut_short("aborted", "")
            case "error":
                self._cut_short("error", string(event.get("message")))
            case "task_complete" if event.get("error"):
                self._cut_short("error", string(mapping(event["error"]).get("message")))

    def _cut_short(self, reason: str, why: str) -> None:
        """The items so far are whole and stay in the history, so the cut is a reply of its own."""
        last = mapping(next(self._backwards(), {}).get("message"))
        if last and last.get("stopReason") != reason and last["role"] != "bashExecution":
            self._new_reply().update({"stopReason": reason} | ({"errorMessage": why} if why else {}))
            self._reply = None

    def _count(self, info: Record) -> None:
        """The event is repeated, and tells of a new call only when the total has changed."""
        total = _usage(mapping(info.get("total_token_usage")))
        if total in (NO_USAGE, self.transcript.total):
            return
        self.transcript.total, usage = total, _usage(mapping(info.get("last_token_usage")))
        if self._uncounted:
            self._uncounted["usage"], self._uncounted = self.transcript.stored_usage(usage), None
        else:
            self._early_usage = usage

    def _compact(self, compaction: Record) -> None:
        """Codex keeps the prompts but drops the replies between them, which takes an edit for each."""
        summary = string(compaction.get("message"))
        replacement = compaction.get("replacement_history")
        said = [item for item in records(replacement) if _is_said(item, summary)]
        if summary.startswith(items.SUMMARY_PREAMBLE):
            summary = summary.partition("\n")[2]
        if not summary and any("encrypted_content" in item for item in records(replacement)):
            return  # only the provider can read its summary, so the turns themselves have to stand for it
        self._end_turn()
        before = self._in_context()
        kept = [entry for entry in before if entry["message"]["role"] == "user"]
        if isinstance(replacement, list):
            kept = kept[max(0, len(kept) - len(said)) :]
            if [entry["message"]["content"] for entry in kept] != [items.typed(item) for item in said]:
                kept = self._copies(said)
        kept_ids = {entry["id"] for entry in kept}
        for entry in dropwhile(lambda entry: entry["id"] not in kept_ids, before):
            if entry["id"] not in kept_ids:
                self.transcript.leave_out(self._id, self._moment, entry["id"])
        first_kept = kept[0]["id"] if kept else ""
        self.transcript.compaction(self._id, self._moment, summary, first_kept, summary_last=True)
        self._kept[string(self.transcript.leaf)] = kept
        self._end_turn()

    def _in_context(self) -> list[Record]:
        found: list[Record] = []
        for entry in self._backwards():
            if entry["id"] in self._kept:
                return self._kept[entry["id"]] + found[::-1]
            if entry["type"] == "message":
                found.append(entry)
        return found[::-1]

    def _copies(self, said: list[Record]) -> list[Record]:
        """New entries, for a history that is not simply the last prompts."""
        end = self.transcript.leaf
        for item in said:
            self._add_item(item)
        self._turns.discard(self._id)
        return list(takewhile(lambda entry: entry["id"] != end, self._backwards()))[::-1]


def _is_said(item: Record, summary: str) -> bool:
    """Whether an item is more than instructions, bookkeeping or the summary itself."""
    if "call_id" in item or item.get("role") == "assistant":
        return True
    own = items.typed(item)
    return item.get("role") == "user" and bool(own) and own != texts(summary)


def _usage(tokens: Record) -> Usage:
    return Usage.from_whole_input(
        integer(tokens.get("input_tokens")),
        integer(tokens.get("output_tokens")),
        integer(tokens.get("cached_input_tokens")),
        integer(tokens.get("cache_write_input_tokens")),
    )
