"""The course of a generated session, which is the same whichever agent is to have stored it."""

import json
import os
import uuid
from datetime import UTC, datetime
from typing import NamedTuple

READ, RUN, EDIT = "read", "run", "edit"
BRANCH = "main"
encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def iso(ms):
    return datetime.fromtimestamp(ms // 1000, UTC).strftime("%Y-%m-%dT%H:%M:%S") + f".{ms % 1000:03}Z"


def text_block(text):
    return {"type": "text", "text": text}


class Call(NamedTuple):
    """A tool call. For an edit, `output` is the file, of which the start is replaced."""

    id: str
    kind: str
    path: str
    output: str

    @property
    def command(self):
        return f"cat {self.path}"

    @property
    def old(self):
        return self.output[:200]

    @property
    def new(self):
        return self.output[:400]


class Step(NamedTuple):
    """One answer of the model. Without a call it ends the turn."""

    thought: str
    words: str
    call: Call | None
    tokens_in: int
    tokens_out: int


class Conversation:
    """Collects a session's lines. A format gives `begin`, `user`, `assistant` and `path`."""

    # Of the bytes after the preamble. It is lower where a format stores more for the same talk.
    text_share = 0.05
    kinds = (READ, READ, RUN, RUN, EDIT)

    def __init__(self, text, home, cwd, start):
        self.text, self.rng, self.home, self.cwd = text, text.rng, home, str(cwd)
        self.start = self.now = start
        self.id, self.title, self.leaf = self.timed_uuid(), "", None
        self.lines, self.size, self.said, self.preamble = [], 0, 0, 0
        self.begin()

    def begin(self):
        """Write what comes before the first prompt."""

    def name(self, title):
        self.title = title

    def hex(self, digits):
        return self.rng.randbytes(digits // 2).hex()

    def uuid(self):
        digits = self.hex(32)
        return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-8{digits[17:20]}-{digits[20:]}"

    def timed_uuid(self):
        bits = self.now << 80 | 7 << 76 | self.rng.getrandbits(12) << 64 | 2 << 62 | self.rng.getrandbits(62)
        return str(uuid.UUID(int=bits))

    def line(self, record):
        self.lines.append(encode(record).encode() + b"\n")
        self.size += len(self.lines[-1])

    def boilerplate(self, size):
        """The agent's own prompt text. It comes on top of the size that a session is filled to."""
        self.preamble += size
        return self.text.boilerplate(size)

    def tick(self):
        self.now += self.rng.randrange(400, 8000)
        self.stamp = iso(self.now)

    def _say(self, words):
        self.said += len(words.encode())
        return words

    def _step(self, words, call):
        self.tick()
        thought = self.text.prose(self.rng.randrange(80, 600)) if self.rng.random() < 0.4 else ""
        tokens = self.rng.randrange(300, 9000), self.rng.randrange(20, 900)
        self.assistant(Step(thought, self._say(words), call, *tokens))

    def prompt(self, opening=""):
        self.tick()
        self.user(self._say(opening + self.text.prose(self.rng.randrange(30, 250))))

    def tool(self, output, kind=None, path=None):
        call = Call(self.hex(24), kind or self.rng.choice(self.kinds), path or self.text.path(), output)
        self._step(self.text.prose(90) if self.rng.random() < 0.3 else "", call)

    def reply(self, ending=""):
        owed = int(self.talk * self.text_share) - self.said
        self._step(self.text.prose(max(40, owed)) + ending, None)

    @property
    def talk(self):
        return self.size - self.preamble

    def turn(self, limit, opening="", ending=""):
        """A prompt, tool calls while the session is under `limit` bytes, and a reply."""
        self.prompt(opening)
        for _ in range(self.rng.randrange(1, 9)):
            if (room := limit - self.talk) > 0:
                self.tool(self.text.code(min(int(self.rng.lognormvariate(7.9, 1.1)), 50_000, room)))
        self.reply(ending)

    def fill(self, limit):
        while self.talk < limit:
            self.turn(limit)

    def save(self):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(b"".join(self.lines))
        os.utime(self.path, ns=(self.now * 10**6,) * 2)
