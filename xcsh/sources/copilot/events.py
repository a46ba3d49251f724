"""From Copilot CLI's events to entries. A rewind cuts the file itself, so there are no branches."""

from collections import Counter

from xcsh.fields import Record, integer, mapping, records, string
from xcsh.sources.copilot import workspace
from xcsh.sources.transcript import Tool, Transcript, Usage, picture, texts, thoughts
from xcsh.text import parse_time

_TOOLS = {
    "view": Tool("read", {}),
    "create": Tool("write", {"file_text": "content"}),
    "edit": Tool("edit", {"old_str": "oldText", "new_str": "newText"}),
    "apply_patch": Tool("edit", {"input": "patch"}),
}
_EDITOR_COMMANDS = {"view": "view", "create": "create", "str_replace": "edit"}
_COUNTS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")


class Events(Transcript):
    def __init__(self, path: str) -> None:
        super().__init__("copilot", _TOOLS)
        self._workspace = workspace.read(path)
        self.id, self.title = self._workspace.id, self._workspace.name
        self.cwd, self.git_branch = self._workspace.cwd, self._workspace.branch
        self._model = ""
        self._next_usage: Usage | None = None
        self._spent: Counter[str] = Counter()
        self._user_commands: dict[str, str] = {}
        self._images: dict[str, Record] = {}
        self._before_compaction: str | None = None

    def take(self, event: Record) -> None:
        kind, data = string(event.get("type")), mapping(event.get("data"))
        is_sub_agent = bool(event.get("agentId") or data.get("parentToolCallId"))
        if kind == "session.usage_record":
            self._count(mapping(data.get("usage")), is_sub_agent=is_sub_agent)
        elif not is_sub_agent:
            self._describe(kind, data)
            moment = parse_time(string(event.get("timestamp")), self.created)
            self._add_turn(kind, string(event.get("id")), moment, data)

    def _count(self, counts: Record, *, is_sub_agent: bool) -> None:
        self._spent.update({name: integer(counts.get(name)) for name in _COUNTS})
        self.total = _usage(dict(self._spent))
        if not is_sub_agent:
            self._next_usage = _usage(counts)

    def _describe(self, kind: str, data: Record) -> None:
        if kind in ("session.start", "session.resume"):
            context = mapping(data.get("context"))
            self.id = self.id or string(data.get("sessionId"))
            self.created = self.created or parse_time(string(data.get("startTime")))
            self.cwd = self.cwd or string(context.get("cwd"))
            self.git_branch = self._workspace.branch or string(context.get("branch")) or self.git_branch
            self._model = string(data.get("selectedModel")) or self._model
        elif kind == "session.model_change":
            self._model = string(data.get("newModel"))
        elif kind == "session.shutdown" and not self._spent:  # older versions have only these totals
            models = records(list(mapping(data.get("modelMetrics")).values()))
            used = [mapping(model.get("usage")) for model in models]
            if used:
                self.total = _usage({name: sum(integer(each.get(name)) for each in used) for name in _COUNTS})
        elif kind == "session.binary_asset":
            self._images[string(data.get("assetId"))] = data
        elif kind == "tool.user_requested":
            command = string(mapping(data.get("arguments")).get("command"))
            self._user_commands[string(data.get("toolCallId"))] = command
        elif kind == "session.compaction_start":
            self._before_compaction = self.leaf

    def _add_turn(self, kind: str, event_id: str, moment: float, data: Record) -> None:
        if kind == "user.message" and _is_typed(data):
            self.prompt(
                event_id, moment, texts(data.get("content")) + self._pictures(data.get("attachments"))
            )
        elif kind == "assistant.message":
            self._add_reply(event_id, moment, data)
        elif kind == "tool.execution_complete":
            self._add_result(event_id, moment, data)
        elif kind == "session.compaction_complete" and data.get("success") and data.get("summaryContent"):
            self.compaction(event_id, moment, string(data["summaryContent"]), self._said_while_compacting())
        elif kind == "session.context_cleared":
            self.add("reset_boundary", event_id, moment)
        elif kind == "abort" and self.entries:
            self.reply(event_id, moment, [], self._model)["stopReason"] = "aborted"
        elif kind == "session.error" and self.entries:
            failure = self.reply(event_id, moment, [], self._model)
            failure.update(stopReason="error", errorMessage=string(data.get("message")))

    def _pictures(self, attachments: object) -> list[Record]:
        """The bytes are in the attachment, or in an event of their own."""
        attached = [self._images.get(string(each.get("assetId")), each) for each in records(attachments)]
        return [block for each in attached for block in picture(each.get("mimeType"), each.get("data"))]

    def _add_reply(self, event_id: str, moment: float, data: Record) -> None:
        content = thoughts(data.get("reasoningText")) + texts(data.get("content"))
        content += map(self._tool_call, records(data.get("toolRequests")))
        self._model = string(data.get("model")) or self._model
        if content:
            usage = self._next_usage or Usage(output=0 if self._spent else data.get("outputTokens"))
            self.reply(event_id, moment, content, self._model, usage)
            self._next_usage = None

    def _tool_call(self, request: Record) -> Record:
        name, arguments = string(request.get("name")), request.get("arguments")
        if name == "str_replace_editor":  # one tool was formerly all three
            name = _EDITOR_COMMANDS.get(string(mapping(arguments).get("command")), name)
        return self.call(string(request.get("toolCallId")), name, arguments)

    def _add_result(self, event_id: str, moment: float, data: Record) -> None:
        call_id, result = string(data.get("toolCallId")), mapping(data.get("result"))
        output = string(result.get("content")) or string(mapping(data.get("error")).get("message"))
        if call_id in self._user_commands:
            self.shell(event_id, moment, self._user_commands.pop(call_id), output)
        else:
            exit_code = integer(mapping(data.get("shellExecution")).get("exitCode"))
            failed = data.get("success") is False or exit_code != 0
            self.result(event_id, moment, call_id, texts(output), failed=failed)

    def _said_while_compacting(self) -> str:
        """The first entry that the summary does not cover, since it is made in the background."""
        start, self._before_compaction = self._before_compaction, None
        first = ""
        for entry_id in reversed(self.entries):
            if start is None or entry_id == start:
                break
            first = entry_id
            is_result = mapping(self.entries[entry_id].get("message")).get("role") == "toolResult"
            if is_result and self.entries[entry_id]["parentId"] == start:  # its call stays with it
                start = self.entries[start]["parentId"]
        return first


def _is_typed(message: Record) -> bool:
    """Skills, other agents and the autopilot speak as the user too."""
    source = string(message.get("source")) or "user"
    return source.startswith(("user", "command")) and not message.get("isAutopilotContinuation")


def _usage(counts: Record) -> Usage:
    """`inputTokens` includes the cached ones. `cost` counts premium requests, and is no money."""
    return Usage.from_whole_input(*(integer(counts.get(name)) for name in _COUNTS))
