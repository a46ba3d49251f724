"""Builds session files as the other agents write them, without any of xcsh's code."""

import itertools
import json
import os
from datetime import UTC, datetime
from pathlib import Path

START = 1_780_000_000
USAGE = {"input": 1, "output": 1, "cacheRead": 0, "cacheWrite": 0, "totalTokens": 2}
USAGE["cost"] = {"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, "total": 0}
_numbers = itertools.count(1)


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def line(record):
    return (
        json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")
        + b"\n"
    )


def text(words):
    return {"type": "text", "text": words}


def call(call_id, name="bash", **arguments):
    return {"type": "toolCall", "id": call_id, "name": name, "arguments": arguments}


def records_of(path):
    return [json.loads(raw) for raw in Path(path).read_bytes().split(b"\n") if raw.strip()]


def messages_of(path):
    return [record["message"] for record in records_of(path) if record["type"] == "message"]


def said(messages):
    """The text of each message, for comparing conversations."""
    contents = [message.get("summary") or message.get("content") or "" for message in messages]
    return [
        c if isinstance(c, str) else " ".join(b["text"] for b in c if b["type"] == "text") for c in contents
    ]


def stored(agent="xcsh"):
    return sorted(Path.home().glob(f".{agent}/agent/sessions/*/*.jsonl"))


class Builder:
    """Each new builder is a minute later than the one before. Its methods chain."""

    def __init__(self, agent="pi", cwd=None, id=None, title=None, **header):
        number = next(_numbers)
        self.agent, self.now = agent, START + number * 60
        self.id = id or (
            f"{number:08x}0000beef" if agent == "xcsh" else f"{number:08x}-0000-7000-8000-00000000beef"
        )
        self.cwd = str(cwd or os.getcwd())
        self.header = {
            "type": "session",
            "version": 3,
            "id": self.id,
            "timestamp": iso(self.now),
            "cwd": self.cwd,
        }
        self.header |= header
        self.entries, self.leaf, self.slot_title = [], None, title or ""
        if title and agent == "xcsh":
            self.header["title"] = title
        elif title and agent == "pi":
            self.add("session_info", name=title)

    def add(self, kind, **fields):
        self.now += 0.01
        entry = {
            "type": kind,
            "id": f"e{len(self.entries):07x}",
            "parentId": self.leaf,
            "timestamp": iso(self.now),
        }
        self.entries.append(entry | fields)
        self.leaf = self.entries[-1]["id"]
        return self

    def message(self, role, **fields):
        return self.add("message", message={"role": role, **fields, "timestamp": int(self.now * 1000)})

    def user(self, words):
        return self.message("user", content=[text(words)])

    def reply(self, *content, model="chat/one", stop="stop", api="openai-completions"):
        content = [text(part) if isinstance(part, str) else part for part in content]
        provider, name = model.split("/")
        fields = {"api": api, "provider": provider, "model": name, "usage": USAGE, "stopReason": stop}
        return self.message("assistant", content=content, **fields)

    def result(self, call_id, output, name="bash", error=False, **fields):
        fields = {"toolCallId": call_id, "toolName": name, "content": [text(output)], **fields}
        return self.message("toolResult", **fields, isError=error)

    def chat(self, *turns):
        """Prompts and replies by turns."""
        for index, words in enumerate(turns):
            (self.reply if index % 2 else self.user)(words)
        return self

    def at(self, index):
        """Branch from that entry."""
        self.leaf = self.entries[index]["id"]
        return self

    def bytes(self):
        slot = {"type": "title", "v": 1, "title": self.slot_title, "updatedAt": iso(self.now), "pad": ""}
        slot["pad"] = " " * (256 - len(line(slot)))
        return b"".join(map(line, [slot] * (self.agent == "omp") + [self.header, *self.entries]))

    def save(self, path=None):
        folder = Path.home() / f".{self.agent}/agent/sessions" / f"--{self.cwd[1:].replace('/', '-')}--"
        stamp = self.header["timestamp"].replace(":", "-").replace(".", "-")
        self.path = Path(path or folder / f"{stamp}_{self.id}.jsonl").absolute()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(self.bytes())
        os.utime(self.path, (self.now, self.now))
        return self.path

    def grow(self, build):
        """Append to the saved file what `build` adds."""
        before = len(self.entries)
        build(self)
        with self.path.open("ab") as file:
            file.write(b"".join(map(line, self.entries[before:])))


def version_1(builder):
    """The same session as pi first wrote them: no version, no ids."""
    builder.header.pop("version")
    builder.entries = [
        {k: v for k, v in entry.items() if k not in ("id", "parentId")} for entry in builder.entries
    ]
    return builder
