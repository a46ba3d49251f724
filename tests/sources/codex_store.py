"""Writing Codex's files for the tests."""

import json
import os
from pathlib import Path

from xcsh.catalog.stores import Stores
from xcsh.fields import text_of
from xcsh.session.context import Context

MOMENT = "2026-03-04T05:06:07.000Z"


def uuid(number):
    return f"019c{number:04x}-0000-7000-8000-000000000000"


def message(role, *said, kinds=None):
    kind = "output_text" if role == "assistant" else "input_text"
    parts = [{"type": kind, "text": part} if isinstance(part, str) else part for part in said]
    marks = {"internal_chat_message_metadata_passthrough": {"content_item_kinds": kinds}} if kinds else {}
    return {"type": "message", "role": role, "content": parts, **marks}


def tokens(given, cached, output):
    return {"input_tokens": given, "cached_input_tokens": cached, "output_tokens": output}


def name_thread(thread, name):
    with (Path.home() / ".codex/session_index.jsonl").open("a") as index:
        index.write(json.dumps({"id": thread, "thread_name": name, "updated_at": MOMENT}) + "\n")


class Rollout:
    """`after` is another rollout and the ordinal at which this one leaves it."""

    def __init__(self, number=1, *, file=None, after=None, legacy=False, **meta):
        self.id, self.file_id, self.legacy = uuid(number), uuid(file or number), legacy
        self.lines, self.ordinal = [], 0
        if after:
            base, self.ordinal = after
            meta["history_base"] = {"thread_id": base.file_id, "end_ordinal_exclusive": self.ordinal}
        usual = {"id": self.id, "timestamp": MOMENT, "cwd": os.getcwd(), "source": "cli"}
        self.add("session_meta", usual | {"model_provider": "mock", "git": {"branch": "main"}} | meta)

    def add(self, kind, payload, **more):
        ordinal = {} if self.legacy else {"ordinal": self.ordinal}
        self.lines.append({"timestamp": MOMENT, **ordinal, "type": kind, "payload": payload, **more})
        self.ordinal += 1
        return self

    def item(self, kind, **fields):
        return self.add("response_item", {"type": kind, **fields})

    def event(self, kind, **fields):
        return self.add("event_msg", {"type": kind, **fields})

    def _say(self, role, text, legacy_event, item):
        self.add("response_item", message(role, text))
        if self.legacy:
            return self.event(legacy_event, message=text)
        return self.event("item_completed", item={"type": item, "content": [{"type": "text", "text": text}]})

    def user(self, text):
        self.add("turn_context", {"model": "small", "cwd": "/elsewhere"})
        return self._say("user", text, "user_message", "UserMessage")

    def reply(self, text):
        return self._say("assistant", text, "agent_message", "AgentMessage")

    def turn(self, word):
        return self.user(word).reply(word.upper())

    def call(self, call_id, name, **arguments):
        return self.item("function_call", name=name, arguments=json.dumps(arguments), call_id=call_id)

    def result(self, call_id, output):
        return self.item("function_call_output", call_id=call_id, output=output)

    def usage(self, total, last):
        return self.event("token_count", info={"total_token_usage": total, "last_token_usage": last})

    def bytes(self):
        return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in self.lines).encode()

    def save(self, folder=".codex/sessions/2026/03/04"):
        ids = self.id if self.id == self.file_id else f"{self.id}_{self.file_id}"
        path = Path.home() / folder / f"rollout-2026-03-04T05-06-07-{ids}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.bytes())
        return path


def write(prompt, command, output, reply):
    rollout = Rollout().user(prompt).call("c1", "exec_command", cmd=command)
    rollout.result("c1", f"Wall time: 0.1 seconds\nProcess exited with code 0\nOutput:\n{output}")
    rollout.reply(reply).save()


def loaded(path):
    stores = Stores()
    return stores.load(stores.row_at(str(path)))


def active(path):
    return list(Context(loaded(path)).messages())


def words(path):
    return [each.get("summary") or text_of(each) for each in active(path)]
