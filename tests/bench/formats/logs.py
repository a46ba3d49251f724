"""Sessions as Gemini CLI 0.72, Qwen Code 0.24 and Copilot CLI 1.0 log them. Every tool call is a command."""

import hashlib
import re
from pathlib import Path

from .conversation import BRANCH, Conversation, encode, iso

SHELL = "run_shell_command"


def response_to(call):
    return {"functionResponse": {"id": call.id, "name": SHELL, "response": {"output": call.output}}}


class Gemini(Conversation):
    text_share = 0.016

    @property
    def project(self):
        return self.home / ".gemini/tmp" / Path(self.cwd).name

    @property
    def path(self):
        return self.project / f"chats/session-{iso(self.start)[:16].replace(':', '-')}-{self.id[:8]}.jsonl"

    def begin(self):
        self.id, self.stamp = self.uuid(), iso(self.now)
        header = {"sessionId": self.id, "projectHash": hashlib.sha256(self.cwd.encode()).hexdigest()}
        self.line(header | {"startTime": self.stamp, "lastUpdated": self.stamp, "kind": "main"})
        self.user(f"<session_context>\n{self.boilerplate(600)}\n</session_context>")

    def message(self, kind, content, **fields):
        message = {"id": self.uuid(), "timestamp": self.stamp, "type": kind, "content": content, **fields}
        self.line(message)
        self.line({"$set": {"lastUpdated": self.stamp}})
        return message

    def name(self, title):
        self.line({"$set": {"summary": title}})

    def user(self, words):
        self.message("user", [{"text": words}])

    def assistant(self, step):
        thoughts = [{"subject": "Plan", "description": step.thought}] if step.thought else []
        tokens = {"input": step.tokens_in, "output": step.tokens_out, "cached": 0, "thoughts": 0, "tool": 0}
        message = self.message("gemini", step.words, thoughts=thoughts, tokens=tokens, model="gemini-bench")
        if call := step.call:  # The message is written again as its call moves on.
            asked = {"id": call.id, "name": SHELL, "args": {"command": call.command}, "status": "scheduled"}
            self.line(message | {"toolCalls": [asked]})
            done = {"status": "success", "result": [response_to(call)], "resultDisplay": call.output}
            self.line(message | {"toolCalls": [asked | done]})
            self.message("user", [response_to(call)])

    def save(self):
        super().save()
        (self.project / ".project_root").write_text(self.cwd)


class Qwen(Conversation):
    text_share = 0.016

    @property
    def path(self):
        return self.home / ".qwen/projects" / re.sub("[^A-Za-z0-9]", "-", self.cwd) / f"chats/{self.id}.jsonl"

    def link(self, kind, provenance, **fields):
        parent, self.leaf = self.leaf, self.uuid()
        head = {"uuid": self.leaf, "parentUuid": parent, "sessionId": self.id, "timestamp": self.stamp}
        head |= {
            "type": kind,
            "provenance": provenance,
            "cwd": self.cwd,
            "version": "0.24.4",
            "gitBranch": BRANCH,
        }
        self.line(head | fields)

    def telemetry(self, name, **fields):
        event = {"event.name": f"qwen-code.{name}", "event.timestamp": self.stamp, **fields}
        self.link("system", "system", subtype="ui_telemetry", systemPayload={"uiEvent": event})

    def user(self, words):
        self.link("user", "real_user", message={"role": "user", "parts": [{"text": words}]})

    def assistant(self, step):
        self.telemetry("api_response", model="qwen-bench", status_code=200, response_text=step.words)
        parts = [{"text": step.thought, "thought": True}] if step.thought else []
        if step.words:
            parts.append({"text": step.words})
        if call := step.call:
            parts.append({"functionCall": {"id": call.id, "name": SHELL, "args": {"command": call.command}}})
        usage = {"promptTokenCount": step.tokens_in, "candidatesTokenCount": step.tokens_out}
        message = {"role": "model", "parts": parts}
        self.link("assistant", "assistant_output", model="qwen-bench", message=message, usageMetadata=usage)
        if call:
            self.telemetry("tool_call", call_id=call.id, function_name=SHELL, status="success")
            shown = {"type": "shell_result", "output": call.output, "text": call.output}
            result = {"callId": call.id, "status": "success", "resultDisplay": shown}
            message = {"role": "user", "parts": [response_to(call)]}
            self.link("tool_result", "tool_result", message=message, toolCallResult=result)


class Copilot(Conversation):
    text_share = 0.04

    @property
    def path(self):
        return self.home / f".copilot/session-state/{self.id}/events.jsonl"

    def begin(self):
        self.id, self.stamp = self.uuid(), iso(self.now)
        context = {"cwd": self.cwd, "gitRoot": self.cwd, "branch": BRANCH}
        self.event("session.start", sessionId=self.id, version=1, startTime=self.stamp, context=context)

    def event(self, kind, **data):
        parent, self.leaf = self.leaf, self.uuid()
        self.line({"type": kind, "data": data, "id": self.leaf, "timestamp": self.stamp, "parentId": parent})

    def user(self, words):
        dated = f"<current_datetime>{self.stamp}</current_datetime>\n\n{words}"
        self.event("user.message", content=words, transformedContent=dated, messageId=self.uuid())
        if not self.preamble:
            self.event("system.message", role="system", content=self.boilerplate(20_000))

    def assistant(self, step):
        self.event("assistant.turn_start", turnId="0")
        usage = {"model": "copilot-bench", "inputTokens": step.tokens_in, "outputTokens": step.tokens_out}
        self.event("session.usage_record", usage=usage)
        said = {"messageId": self.uuid(), "model": "copilot-bench", "content": step.words, "toolRequests": []}
        if call := step.call:
            arguments = {"command": call.command}
            said["toolRequests"].append({"toolCallId": call.id, "name": "bash", "arguments": arguments})
        self.event("assistant.message", **said, reasoningText=step.thought)
        if call:
            self.event("tool.execution_start", toolCallId=call.id, toolName="bash", arguments=arguments)
            self.event(
                "tool.execution_complete", toolCallId=call.id, success=True, result={"content": call.output}
            )
        self.event("assistant.turn_end", turnId="0")

    def save(self):
        super().save()
        fields = {"id": self.id, "cwd": self.cwd, "branch": BRANCH}
        if self.title:
            fields["name"] = encode(self.title)
        lines = "".join(f"{key}: {value}\n" for key, value in fields.items())
        self.path.with_name("workspace.yaml").write_text(lines, encoding="utf-8")
