"""Sessions as Copilot CLI stores them."""

import os
from pathlib import Path

from tests.sources.logs import Log

ID = "c0911071-0000-4000-8000-000000000001"


def request(call_id, name, arguments):
    return {"toolCallId": call_id, "name": name, "arguments": arguments}


class Chat(Log):
    def __init__(self, cwd=None):
        super().__init__()
        context = {"cwd": cwd or os.getcwd(), "branch": "main"}
        self.event("session.start", sessionId=ID, startTime=self.now(), selectedModel="gpt", context=context)

    def event(self, kind, agent=None, **data):
        event = {"type": kind, "data": data, "id": f"e{len(self.records)}", "timestamp": self.now()}
        return self.add(event | ({"agentId": agent} if agent else {}))

    def user(self, text, **data):
        return self.event("user.message", content=text, transformedContent=f"<now>noon</now>{text}", **data)

    def reply(self, text, *requests, **data):
        return self.event("assistant.message", content=text, toolRequests=list(requests), **data)

    def result(self, call_id, output, **data):
        outcome = {"success": True, "result": {"content": output}}
        return self.event("tool.execution_complete", toolCallId=call_id, **outcome | data)

    def path(self):
        return Path.home() / f".copilot/session-state/{ID}/events.jsonl"


def write(prompt, command, output, reply):
    chat = Chat().user(prompt).event("system.message", content="You are a program.")
    path = chat.reply("", request("c", "bash", {"command": command})).result("c", output).reply(reply).save()
    path.with_name("workspace.yaml").write_text(f"id: {ID}\ncwd: {os.getcwd()}\n")
