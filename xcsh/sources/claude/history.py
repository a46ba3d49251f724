"""From the gathered lines of a Claude Code file to entries, and to the branch that it would resume."""

from xcsh.fields import Record, integer, mapping, string, text_of
from xcsh.sources.claude import words
from xcsh.sources.claude.log import Line, Log, Reply
from xcsh.sources.transcript import Tool, Transcript, Usage, texts, thoughts
from xcsh.text import parse_time

_EDIT = Tool("edit", {"file_path": "path", "old_string": "oldText", "new_string": "newText"})
TOOLS = {
    "Bash": Tool("bash", {}),
    "Read": Tool("read", {"file_path": "path"}),
    "Write": Tool("write", {"file_path": "path"}),
    "Edit": _EDIT,
    "MultiEdit": _EDIT,
    "NotebookEdit": Tool("edit", {"notebook_path": "path", "new_source": "newText"}),
    "NotebookRead": Tool("read", {"notebook_path": "path"}),
}
_REPLY_TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_TOTAL_TOKENS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


class History:
    """Fills a transcript. A reply comes at its first line, whole, with all of its results after it."""

    def __init__(self, log: Log, transcript: Transcript) -> None:
        self._log, self._transcript = log, transcript
        self._entry_of: dict[str, str] = {}  # for each line that says something
        self._told: dict[Reply, str] = {}

    def tell(self) -> None:
        log, transcript = self._log, self._transcript
        transcript.cwd, transcript.title, transcript.git_branch = log.cwd, log.title, log.git_branch
        transcript.created, transcript.forked_from = parse_time(log.first_time), log.forked_from
        transcript.total = _total(log.costs)
        for line in log.parents_first():
            if line.parent or not line.goes_on:
                transcript.follow(line.parent)
            self._add(line)
            transcript.mark(line.uuid)
        transcript.leaf = self._active_leaf()

    def _add(self, line: Line) -> None:
        transcript = self._transcript
        if line.reply:
            if line.reply not in self._told:
                self._add_reply(line, line.reply)
            self._entry_of[line.uuid] = self._told[line.reply]
            return
        if line.interrupts:
            self._note_interruption()
        for block in line.stray_results:
            self._add_result(line, block)
        if line.summary:
            self._add_compaction(line)
        if line.shell_command:
            transcript.shell(line.uuid, line.moment, line.shell_command, line.shell_output)
        if line.prompt:
            transcript.prompt(line.uuid, line.moment, line.prompt)
        if line.uuid in transcript.entries:
            self._entry_of[line.uuid] = line.uuid

    def _add_reply(self, line: Line, reply: Reply) -> None:
        transcript, given = self._transcript, reply.message
        content = [ours for block in reply.content for ours in self._as_ours(block)]
        counts = map(mapping(given.get("usage")).get, _REPLY_TOKENS)
        usage = None if reply.is_counted_elsewhere else Usage(*counts)
        model = "" if reply.failed else string(given.get("model"))
        if model.startswith("claude-"):  # any other came through a gateway, or from a conversion
            model = f"anthropic/{model}"
        message = transcript.reply(line.uuid, line.moment, content, model, usage)
        self._told[reply] = string(transcript.leaf)
        if reply.failed:
            message.update(stopReason="error", errorMessage=text_of(message), content=[])
        elif given.get("stop_reason") == "max_tokens":
            message["stopReason"] = "length"
        for result_line, block in reply.results.values():
            self._add_result(result_line, block)

    def _as_ours(self, block: Record) -> list[Record]:
        kind = block.get("type")
        if kind == "tool_use":
            call_id, name = string(block.get("id")), string(block.get("name"))
            return [self._transcript.call(call_id, name, block.get("input"))]
        if kind == "thinking":
            return thoughts(block.get("thinking"))
        return texts(block.get("text")) if kind == "text" else []

    def _add_result(self, line: Line, block: Record) -> None:
        call_id, failed = string(block.get("tool_use_id")), block.get("is_error") is True
        output = words.output(block) if self._transcript.wants_output(call_id) else []
        self._transcript.result(line.uuid, line.moment, call_id, output, failed=failed)

    def _note_interruption(self) -> None:
        message = mapping(next(self._transcript.backwards(self._transcript.leaf), {}).get("message"))
        if message.get("role") == "assistant":
            message["stopReason"] = "aborted"

    def _add_compaction(self, line: Line) -> None:
        kept = [self._entry_of[uuid] for uuid in line.preserved if uuid in self._entry_of]
        self._transcript.compaction(
            line.uuid, line.moment, line.summary, kept[0] if kept else "", summary_last=line.follows_preserved
        )
        if kept:
            self._leave_out_between(kept[0], {*kept, *line.preserved}, line)
        if line.preserved:  # Claude Code moves them after the summary, so what follows them follows it
            self._transcript.mark(line.preserved[-1])

    def _leave_out_between(self, first: str, kept: set[str], compaction: Line) -> None:
        """Our compaction keeps all from one entry on, where Claude Code's can keep any lines."""
        left_out = []
        for entry in self._transcript.backwards(self._transcript.leaf):
            if entry["id"] == first:
                break
            if entry["type"] == "message" and entry["id"].partition("+")[0] not in kept:
                left_out.append(entry["id"])
        else:
            return
        for target in left_out:
            self._transcript.leave_out(compaction.uuid, compaction.moment, target)

    def _active_leaf(self) -> str | None:
        log = self._log
        leaf = self._end_of(log.last_written)
        if log.named_leaf in log.lines:
            named = self._end_of(log.named_leaf)
            is_ancestor = named is None or any(
                entry["id"] == named for entry in self._transcript.backwards(leaf)
            )
            if log.cuts_at_named_leaf:
                return named
            if not is_ancestor:
                leaf = named
        if any(map(_is_conversation, self._transcript.backwards(leaf))):
            return leaf
        # In 1.0 a last shell line can have a stale parent, from before the conversation.
        said = filter(_is_conversation, reversed(self._transcript.entries.values()))
        return next((entry["id"] for entry in said), leaf)

    def _end_of(self, uuid: str) -> str | None:
        self._transcript.follow(uuid)
        return self._transcript.leaf


def _is_conversation(entry: Record) -> bool:
    return mapping(entry.get("message")).get("role") != "bashExecution"


def _total(costs: Record) -> Usage | None:
    """Claude Code's own sum, which also covers sub-agents and summaries."""
    if not costs:
        return None
    by_model = [mapping(usage) for usage in mapping(costs.get("modelUsage")).values()]
    tokens = [sum(integer(usage.get(name)) for usage in by_model) for name in _TOTAL_TOKENS]
    return Usage(*tokens)._replace(cost=costs.get("totalCostUSD"))
