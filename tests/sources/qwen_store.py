"""Sessions as Qwen Code stores them."""

import os
from pathlib import Path

from tests.sources.logs import Log
from tests.sources.parts_store import answers, as_parts, asks

ID = "93e41111-0000-4000-8000-000000000001"


class Chat(Log):
    """Records are named r0, r1 and so on, and each follows the one before unless it names a parent."""

    def __init__(self, cwd=None):
        super().__init__()
        self.cwd = cwd or os.getcwd()

    def record(self, kind, **fields):
        parent = self.records[-1]["uuid"] if self.records else None
        links = {"uuid": f"r{len(self.records)}", "parentUuid": parent, "sessionId": ID}
        place = {"cwd": self.cwd, "gitBranch": "main"}
        return self.add({**links, "timestamp": self.now(), "type": kind, **place, **fields})

    def user(self, *parts, **fields):
        return self.record("user", message={"role": "user", "parts": as_parts(parts)}, **fields)

    def reply(self, *parts, **fields):
        message = {"role": "model", "parts": as_parts(parts)}
        return self.record("assistant", model="qwen-coder", message=message, **fields)

    def result(self, answer, status="success"):
        return self.record("tool_result", message={"parts": [answer]}, toolCallResult={"status": status})

    def system(self, subtype, payload=None, **fields):
        return self.record("system", subtype=subtype, systemPayload=payload or {}, **fields)

    def compress(self, *turns):
        """The turns alternate, and the first is the user's."""
        roles = ["user", "model"] * len(turns)
        history = [
            {"role": role, "parts": as_parts([part])} for role, part in zip(roles, turns, strict=False)
        ]
        return self.system("chat_compression", {"compressedHistory": history})

    def path(self):
        return Path.home() / f".qwen/projects/-shop/chats/{ID}.jsonl"


def write(prompt, command, output, reply):
    chat = Chat().user(prompt).system("ui_telemetry").reply(asks("c", command=command))
    chat.system("ui_telemetry").result(answers("c", output)).reply(reply).save()
