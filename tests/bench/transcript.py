"""One generated session file, with the line shapes and key order of pi 1.11."""

import json
import uuid
from datetime import UTC, datetime

TEXT_SHARE = 0.05
encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def iso(ms):
    return datetime.fromtimestamp(ms // 1000, UTC).strftime("%Y-%m-%dT%H:%M:%S") + f".{ms % 1000:03}Z"


def text_block(text):
    return {"type": "text", "text": text}


def system_message(text):
    """About 5.5 kB, which pushes the first prompt out of a file's first 4 kB as it does in real files."""
    schema = {"type": "object", "required": ["path"], "properties": {"path": {"type": "string"}}}
    return {
        "role": "system",
        "content": "",
        "sections": {name: text.prose(800) for name in ("preamble", "tools", "rules")},
        "timestamp": 0,
        "toolsAdded": [
            {"name": name, "description": text.prose(580), "parameters": schema}
            for name in ("read", "bash", "edit", "write")
        ],
    }


class Transcript:
    """Collects a session's lines, steering user and assistant text to its share of the bytes."""

    def __init__(self, text, cwd, start, system):
        self.text, self.rng, self.now = text, text.rng, start
        bits = start << 80 | 7 << 76 | self.rng.getrandbits(12) << 64 | 2 << 62 | self.rng.getrandbits(62)
        self.id = str(uuid.UUID(int=bits))
        self.file_name = f"{iso(start).replace(':', '-').replace('.', '-')}_{self.id}.jsonl"
        self.lines, self.size, self.said, self.leaf = [], 0, 0, None
        self.ids = set()
        self._line({"type": "session", "version": 3, "id": self.id, "timestamp": iso(start), "cwd": cwd})
        self.entry("model_change", provider="bench", modelId="stream")
        self.entry("thinking_level_change", thinkingLevel="medium")
        self.message(system)

    def _line(self, record):
        self.lines.append(encode(record).encode() + b"\n")
        self.size += len(self.lines[-1])

    def entry(self, kind, **fields):
        while (entry_id := self.rng.randbytes(4).hex()) in self.ids:
            pass
        self.ids.add(entry_id)
        self._line({"type": kind, "id": entry_id, "parentId": self.leaf, "timestamp": iso(self.now)} | fields)
        self.leaf = entry_id

    def message(self, message):
        self.now += self.rng.randrange(200, 4000)
        self.entry("message", message=message | {"timestamp": self.now})

    def _say(self, text):
        self.said += len(text.encode())
        return text_block(text)

    def _assistant(self, content, stop):
        if self.rng.random() < 0.4:
            thought = self.text.prose(self.rng.randrange(80, 600))
            content.insert(0, {"type": "thinking", "thinking": thought, "thinkingSignature": "reasoning"})
        fresh, output = self.rng.randrange(300, 9000), self.rng.randrange(20, 900)
        tokens = {"input": fresh, "output": output, "cacheRead": 0, "cacheWrite": 0}
        cost = dict.fromkeys([*tokens, "total"], 0) | {"totalFromProvider": False}
        self.message(
            {
                "role": "assistant",
                "content": content,
                "api": "openai-completions",
                "provider": "bench",
                "model": "stream",
                "usage": tokens | {"reasoning": 0, "totalTokens": fresh + output, "cost": cost},
                "stopReason": stop,
                "timestamp": 0,
                "responseId": f"chatcmpl-{self.rng.randbytes(8).hex()}",
                "rawStopReason": "tool_calls" if stop == "toolUse" else stop,
                "durationMs": output * 9,
                "thinkingLevel": "medium",
            }
        )

    def prompt(self, opening=""):
        content = [self._say(opening + self.text.prose(self.rng.randrange(30, 250)))]
        self.message({"role": "user", "content": content})

    def tool(self, output):
        path = self.text.path()
        name, arguments = self.rng.choice((("read", {"path": path}), ("bash", {"command": f"cat {path}"})))
        call_id = f"call_{self.rng.randbytes(6).hex()}"
        content = [self._say(self.text.prose(90))] if self.rng.random() < 0.3 else []
        content.append({"type": "toolCall", "id": call_id, "name": name, "arguments": arguments})
        self._assistant(content, "toolUse")
        result = {"role": "toolResult", "toolCallId": call_id, "toolName": name}
        self.message(result | {"content": [text_block(output)], "isError": False, "durationMs": 12})

    def reply(self, ending=""):
        owed = int(self.size * TEXT_SHARE) - self.said
        self._assistant([self._say(self.text.prose(max(40, owed)) + ending)], "stop")

    def turn(self, limit, opening="", ending=""):
        """A prompt, tool calls while the file is under `limit` bytes, and a reply."""
        self.prompt(opening)
        for _ in range(self.rng.randrange(1, 9)):
            if (room := limit - self.size) > 0:
                self.tool(self.text.code(min(int(self.rng.lognormvariate(7.9, 1.1)), 50_000, room)))
        self.reply(ending)

    def fill(self, limit):
        while self.size < limit:
            self.turn(limit)
