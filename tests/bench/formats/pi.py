"""Sessions as pi 1.11 writes them, and as oh-my-pi does."""

from .conversation import EDIT, READ, Conversation, encode, iso, text_block


def tool_of(call):
    if call.kind == READ:
        return "read", {"path": call.path}
    if call.kind == EDIT:
        return "edit", {"path": call.path, "edits": [{"oldText": call.old, "newText": call.new}]}
    return "bash", {"command": call.command}


class Pi(Conversation):
    @property
    def folder(self):
        return self.home / ".pi/agent/sessions" / f"--{self.cwd[1:].replace('/', '-').replace(':', '-')}--"

    @property
    def path(self):
        return self.folder / f"{iso(self.start).replace(':', '-').replace('.', '-')}_{self.id}.jsonl"

    def begin(self):
        self.ids, self.stamp = set(), iso(self.now)
        self.line({"type": "session", "version": 3, "id": self.id, "timestamp": self.stamp, "cwd": self.cwd})
        self.entry("model_change", provider="bench", modelId="stream")
        self.entry("thinking_level_change", thinkingLevel="medium")
        self.system_message()

    def system_message(self):
        """About 5.5 kB, which pushes the first prompt out of a file's first 4 kB as it does in real files."""
        schema = {"type": "object", "required": ["path"], "properties": {"path": {"type": "string"}}}
        sections = {name: self.text.boilerplate(800) for name in ("preamble", "tools", "rules")}
        tools = [
            {"name": name, "description": self.text.boilerplate(580), "parameters": schema}
            for name in ("read", "bash", "edit", "write")
        ]
        self.message(
            {"role": "system", "content": "", "sections": sections, "timestamp": 0, "toolsAdded": tools}
        )

    def entry(self, kind, **fields):
        while (entry_id := self.hex(8)) in self.ids:
            pass
        self.ids.add(entry_id)
        self.line({"type": kind, "id": entry_id, "parentId": self.leaf, "timestamp": self.stamp} | fields)
        self.leaf = entry_id

    def message(self, message):
        self.entry("message", message=message | {"timestamp": self.now})

    def name(self, title):
        self.entry("session_info", name=title)

    def user(self, words):
        self.message({"role": "user", "content": [text_block(words)]})

    def assistant(self, step):
        content = []
        if step.thought:
            content.append({"type": "thinking", "thinking": step.thought, "thinkingSignature": "reasoning"})
        if step.words:
            content.append(text_block(step.words))
        if not (call := step.call):
            self._answer(step, content, "stop", "stop")
            return
        name, arguments = tool_of(call)
        content.append({"type": "toolCall", "id": f"call_{call.id}", "name": name, "arguments": arguments})
        self._answer(step, content, "toolUse", "tool_calls")
        result = {"role": "toolResult", "toolCallId": f"call_{call.id}", "toolName": name}
        output = f"Edited {call.path}." if call.kind == EDIT else call.output
        self.message(result | {"content": [text_block(output)], "isError": False, "durationMs": 12})

    def _answer(self, step, content, stop, raw_stop):
        tokens = {"input": step.tokens_in, "output": step.tokens_out, "cacheRead": 0, "cacheWrite": 0}
        cost = dict.fromkeys([*tokens, "total"], 0) | {"totalFromProvider": False}
        self.message(
            {
                "role": "assistant",
                "content": content,
                "api": "openai-completions",
                "provider": "bench",
                "model": "stream",
                "usage": tokens | {"reasoning": 0, "totalTokens": sum(tokens.values()), "cost": cost},
                "stopReason": stop,
                "timestamp": 0,
                "responseId": f"chatcmpl-{self.hex(16)}",
                "rawStopReason": raw_stop,
                "durationMs": step.tokens_out * 9,
                "thinkingLevel": "medium",
            }
        )


class Omp(Pi):
    TITLE_LINE_BYTES = 256

    @property
    def folder(self):
        return self.home / ".omp/agent/sessions" / self.cwd.removeprefix(str(self.home)).replace("/", "-")

    def begin(self):
        slot = {"type": "title", "v": 1, "title": "", "updatedAt": iso(self.now), "pad": ""}
        self.line(slot | {"pad": " " * (self.TITLE_LINE_BYTES - 1 - len(encode(slot)))})
        super().begin()

    def system_message(self):
        """It stores none."""

    def name(self, title):
        """Its names are in the first line, and these sessions have none."""
