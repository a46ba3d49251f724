"""Sessions as Claude Code 2.1 writes them: 146 kB for one turn, and each tool's output twice."""

import re

from .conversation import BRANCH, EDIT, READ, Conversation, text_block

VERSION, MODEL = "2.1.358", "claude-bench"
# The kinds that follow the first prompt, with the bytes of their text, which each holds twice.
ATTACHMENTS = {
    "environment": 450,
    "model": 150,
    "deferred_tools_delta": 400,
    "agent_listing_delta": 1700,
    "skill_listing": 6600,
    "instructions": 1000,
    "session_context": 200,
    "date": 30,
    "remote_session_change": 400,
}
CACHED = [{"path": ["system", place], "value": {"type": "ephemeral"}} for place in range(3)]
PARAMS = {
    "model": MODEL,
    "betas": [f"feature-of-the-service-2026-01-0{day}" for day in range(1, 9)],
    "max_tokens": 128000,
    "thinking": {"type": "adaptive", "display": "updates"},
    "context_management": {"edits": [{"type": "clear_thinking_20251015", "keep": "all"}]},
    "output_config": {"effort": "medium"},
}
USAGE_DETAILS = {
    "output_tokens_details": {"thinking_tokens": 0},
    "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
    "service_tier": "standard",
    "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": 0},
    "inference_geo": "",
    "iterations": [],
    "speed": "standard",
    "fallback_credit": None,
}
ALLOWED = {"decision": "accept", "source": "config", "reasonType": "rule", "ruleSource": "cliArg"}


def tool_of(call, cwd):
    """Its name and input, what the model is told, and what is kept for the screen."""
    path = f"{cwd}/{call.path}"
    if call.kind == READ:
        file = {"filePath": path, "content": call.output, "startLine": 1}
        return "Read", {"file_path": path}, call.output, {"type": "text", "file": file}
    if call.kind == EDIT:
        change = {"file_path": path, "old_string": call.old, "new_string": call.new}
        kept = {"filePath": path, "oldString": call.old, "newString": call.new, "originalFile": call.output}
        return "Edit", change, f"Edited {path}.", kept
    kept = {"stdout": call.output, "stderr": "", "interrupted": False, "isImage": False}
    return "Bash", {"command": call.command, "description": "Show a file"}, call.output, kept


class Claude(Conversation):
    text_share = 0.02

    @property
    def path(self):
        return self.home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", self.cwd) / f"{self.id}.jsonl"

    def begin(self):
        self.id, self.shape, self.request = self.uuid(), self.hex(64), None
        self.prompts = self.requests = 0
        self.common = {"userType": "external", "entrypoint": "cli", "cwd": self.cwd, "sessionId": self.id}
        self.common |= {"version": VERSION, "gitBranch": BRANCH}
        self.note("api-request-route", provider="firstParty", credential="key")
        self.note("permission-mode", permissionMode="default")

    def note(self, kind, **fields):
        self.line({"type": kind, **fields, "sessionId": self.id})

    def link(self, before, **after):
        """A line of the chain. Its id and time come between its other fields."""
        parent, self.leaf = self.leaf, self.uuid()
        identity = {"uuid": self.leaf, "timestamp": self.stamp}
        self.line({"parentUuid": parent, "isSidechain": False} | before | identity | after | self.common)

    def attach(self, attachment, **after):
        self.link({"attachment": attachment, "type": "attachment"}, **after)

    def name(self, title):
        self.note("custom-title", customTitle=title)

    def user(self, words):
        self.prompts, self.prompt_id, self.last_prompt = self.prompts + 1, self.uuid(), words
        snapshot = {"messageId": self.prompt_id, "trackedFileBackups": {}, "timestamp": self.stamp}
        saved = {"type": "file-history-snapshot", "messageId": self.prompt_id, "snapshot": snapshot}
        self.line(saved | {"isSnapshotUpdate": False})
        self.link(
            {"promptId": self.prompt_id, "type": "user", "message": {"role": "user", "content": words}},
            permissionMode="default",
            promptSource="typed",
            sentAtMs=self.now,
            rowSource="local",
            turnPromptId=self.prompt_id,
            turnPosition={"promptIndex": self.prompts - 1, "turnIndex": self.prompts},
        )
        if self.prompts == 1:
            self._preamble(words)

    def _tools(self, size):
        """Twelve of them, with about as many nested objects as the real ones have."""
        fields = {f"field{n}": {"type": "string", "description": self.text.boilerplate(80)} for n in range(7)}
        schema = {"type": "object", "properties": fields}
        self.preamble += size
        description = self.text.boilerplate(size // 12 - 950)
        return [{"name": f"Tool{n}", "description": description, "input_schema": schema} for n in range(12)]

    def _preamble(self, words):
        for kind, size in ATTACHMENTS.items():
            rendered = [{"content": f"<system-reminder>\n{self.boilerplate(size)}\n</system-reminder>"}]
            self.attach(
                {"type": kind, "content": self.boilerplate(size)}, rendered=rendered, renderedRole="system"
            )
        self.attach({"type": "prompt_snapshot", "systemPrompt": [self.boilerplate(7100)]})
        shape = {"system": [text_block(self.boilerplate(7200))], "tools": self._tools(32_200)}
        head = {"type": "api-request-shape", "sessionId": self.id, "shapeHash": self.shape}
        self.line(head | {"timestamp": self.stamp, "version": VERSION, "shape": shape})
        blobs = {"user": [self.boilerplate(600), words], "system": [self.boilerplate(9500)]}
        for role, texts in blobs.items():
            head = {"type": "api-request-blob", "sessionId": self.id, "hash": self.hex(64)}
            self.line(head | {"message": {"role": role, "content": list(map(text_block, texts))}})

    def _request(self):
        self.requests, base, self.request = self.requests + 1, self.request, self.uuid()
        self.line(
            {
                "type": "api-request",
                "sessionId": self.id,
                "id": self.request,
                "timestamp": self.stamp,
                "version": VERSION,
                "querySource": "repl_main_thread",
                "shapeHash": self.shape,
                "params": PARAMS,
                "thread": {"type": "none"},
                "echoWireToolInputs": False,
                "base": base,
                "keep": 2 * self.requests,
                "tail": [self.hex(64), self.hex(64)],
                "cacheControl": CACHED,
                "requestDigest": self.hex(64),
            }
        )

    def assistant(self, step):
        self._request()
        blocks = []
        if step.thought:
            blocks.append({"type": "thinking", "thinking": step.thought, "signature": self.hex(400)})
        if step.words:
            blocks.append(text_block(step.words))
        if call := step.call:
            name, arguments, output, kept = tool_of(call, self.cwd)
            blocks.append({"type": "tool_use", "id": f"toolu_{call.id}", "name": name, "input": arguments})
            self._answer(step, blocks, "tool_use")
            self._result(call, output, kept)
        else:
            self._answer(step, blocks, "end_turn")
        if self.requests == 1:
            prompt = {"type": "prompt_snapshot", "systemPrompt": [self.boilerplate(7100)]}
            self.attach(prompt | {"tools": self._tools(51_200)})
        if not call:
            self.link({"type": "system", "subtype": "turn_duration", "durationMs": 9000}, isMeta=False)
            self.note("last-prompt", lastPrompt=self.last_prompt[:200], leafUuid=self.leaf)

    def _answer(self, step, blocks, stop):
        """Each block has a line of its own, which repeats the usage."""
        usage = {"input_tokens": step.tokens_in, "cache_creation_input_tokens": 0}
        usage |= {"cache_read_input_tokens": 0, "output_tokens": step.tokens_out} | USAGE_DETAILS
        head = {"id": f"msg_{self.hex(24)}", "type": "message", "role": "assistant", "model": MODEL}
        for place, block in enumerate(blocks):
            message = head | {"content": [block], "stop_reason": stop, "usage": usage, "stop_details": None}
            before = {"message": message, "apiBlockIndex": place, "requestRef": self.request}
            before |= {"requestedModel": MODEL, "promptCacheRequested": "5m", "type": "assistant"}
            self.link(before, effort="medium", perTurnEffort="medium", madeBy="model")

    def _result(self, call, output, kept):
        block = {
            "tool_use_id": f"toolu_{call.id}",
            "type": "tool_result",
            "content": output,
            "is_error": False,
        }
        self.link(
            {"promptId": self.prompt_id, "type": "user", "message": {"role": "user", "content": [block]}},
            toolUseResult=kept,
            sandboxed=False,
            sourceToolAssistantUUID=self.leaf,
            toolResultScreened=False,
            permissionDecision=ALLOWED,
        )
