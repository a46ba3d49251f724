"""Sessions as Gemini CLI stores them."""

import hashlib
import json
import os
from pathlib import Path

from tests.sources.logs import Log
from tests.sources.parts_store import answers, as_parts

ID = "6e3141aa-0000-4000-8000-000000000001"


def hashed(cwd):
    return hashlib.sha256(str(cwd).encode()).hexdigest()


def tool(call_id, name="run_shell_command", output="", status="success", **arguments):
    result = [answers(call_id, output, name)]
    return {"id": call_id, "name": name, "args": arguments, "status": status, "result": result}


class Chat(Log):
    def __init__(self, cwd=None, folder="shop", **header):
        super().__init__()
        self.cwd, self.folder = cwd or os.getcwd(), folder
        dates = {"startTime": self.now(), "lastUpdated": self.now()}
        self.add({"sessionId": ID, "projectHash": hashed(self.cwd), **dates, **header})

    def message(self, kind, name, content, **fields):
        return self.add({"id": name, "timestamp": self.now(), "type": kind, "content": content, **fields})

    def user(self, name, *parts, **fields):
        return self.message("user", name, as_parts(parts), **fields)

    def reply(self, name, content, **fields):
        return self.message("gemini", name, content, model="gemini-pro", **fields)

    def change(self, kind, value):
        return self.add({f"${kind}": value})

    def path(self):
        folder = Path.home() / ".gemini/tmp" / self.folder
        folder.mkdir(parents=True, exist_ok=True)
        if self.folder == "shop":
            (folder / ".project_root").write_text(self.cwd)
        return folder / f"chats/session-2026-03-04T10-00-{self.records[0]['sessionId'][:8]}.jsonl"

    def as_object(self):
        return json.dumps({**self.records[0], "messages": self.records[1:]}, indent=2).encode()

    def save_as_object(self):
        path = self.path().with_suffix(".json")
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(self.as_object())
        return path


def write(prompt, command, output, reply):
    chat = Chat().user("context", "<session_context>linux</session_context>").user("u", prompt).reply("a", "")
    chat.reply("a", "", toolCalls=[tool("c", output=output, command=command)]).user("r", answers("c", output))
    chat.reply("b", reply).save()


def write_object(prompt, command, output, reply):
    chat = Chat(folder=hashed(os.getcwd())).message("user", "u", prompt)
    chat.reply("a", "", toolCalls=[tool("c", output=output, command=command)])
    chat.reply("b", reply).save_as_object()
