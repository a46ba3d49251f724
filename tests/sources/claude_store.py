"""Sessions as Claude Code writes them."""

import json
import os
import re
from pathlib import Path

ID = "c1a0de00-0000-4000-8000-000000000001"
USAGE = {
    "input_tokens": 9,
    "output_tokens": 3,
    "cache_read_input_tokens": 5,
    "cache_creation_input_tokens": 1,
}


def text(words):
    return {"type": "text", "text": words}


def use(call_id, name="Bash", **arguments):
    return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}


class Chat:
    """Lines are named u0, u1, ... Each follows the one before, unless it is given a `parentUuid`."""

    def __init__(self, id=ID, cwd=None):
        self.id, self.cwd, self.records, self.count = id, cwd or os.getcwd(), [], 0

    def line(self, **fields):
        number, self.count = self.count, self.count + 1
        link = {"parentUuid": f"u{number - 1}" if number else None, "isSidechain": False}
        stamp = {
            "uuid": f"u{number}",
            "timestamp": f"2026-03-01T10:{number // 60 % 60:02}:{number % 60:02}.000Z",
        }
        place = {"cwd": self.cwd, "sessionId": self.id, "gitBranch": "main"}
        body = {key: value for key, value in fields.items() if key in ("type", "message", "attachment")}
        self.records.append(link | body | stamp | fields | place | fields)
        return self

    def note(self, kind, **fields):
        self.records.append({"type": kind, **fields, "sessionId": self.id})
        return self

    def user(self, content, **fields):
        return self.line(type="user", message={"role": "user", "content": content}, **fields)

    def reply(self, block, message=(), **fields):
        content = [text(block) if isinstance(block, str) else block]
        usual = {"id": f"m{self.count}", "role": "assistant", "model": "opus", "usage": USAGE}
        return self.line(message=usual | {"content": content} | dict(message), type="assistant", **fields)

    def result(self, call_id, output, failed=False, **fields):
        block = {"tool_use_id": call_id, "type": "tool_result", "content": output, "is_error": failed}
        return self.user([block], **fields)

    def attachment(self, kind="skill_listing", **fields):
        return self.line(attachment={"type": kind, **fields}, type="attachment")

    def command(self, name, arguments=""):
        return self.user(f"<command-name>{name}</command-name>\n<command-args>{arguments}</command-args>")

    def compact(self, summary, **metadata):
        last = f"u{self.count - 1}"
        boundary = {"type": "system", "subtype": "compact_boundary", "compactMetadata": metadata}
        self.line(parentUuid=None, logicalParentUuid=last, **boundary)
        return self.user(summary, isCompactSummary=True)

    def bytes(self):
        return b"".join(json.dumps(record, separators=(",", ":")).encode() + b"\n" for record in self.records)

    def save(self, name=None, store=None):
        folder = (store or Path.home() / ".claude") / "projects" / re.sub("[^A-Za-z0-9]", "-", self.cwd)[:220]
        path = folder / (name or f"{self.id}.jsonl")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.bytes())
        return str(path)


def write(prompt, command, output, reply):
    chat = Chat().note("queue-operation", content=prompt).user(prompt).attachment()
    chat.reply(use("c1", command=command)).result("c1", output).reply(reply).save()
