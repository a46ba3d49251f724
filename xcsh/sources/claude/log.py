"""The lines of a Claude Code file, gathered: a reply is spread over several, and its results over more."""

from collections.abc import Iterator, Sequence

from xcsh.fields import Record, blocks, mapping, string, text_block
from xcsh.session.prompts import names_a_session
from xcsh.sources.claude import words
from xcsh.text import parse_time

_PLACEHOLDER_MODEL = "<synthetic>"


class Line:
    """A link of the chain, with what it adds to the conversation: most often nothing."""

    prompt: list[Record] | None = None
    reply: "Reply | None" = None
    shell_command = shell_output = summary = ""
    preserved: Sequence[str] = ()  # the lines that return with the summary
    follows_preserved = False  # the later turns were summarised, so the summary comes last
    goes_on = interrupts = False  # `goes_on`: a compaction, which starts no new root

    def __init__(self, uuid: str, parent: str, time: str) -> None:
        self.uuid, self.parent, self._time = uuid, parent, time
        self.stray_results: list[Record] = []  # whose call is not in the file

    @property
    def moment(self) -> float:
        return parse_time(self._time)


class Reply:
    def __init__(self) -> None:
        self.content: list[Record] = []
        self.message: Record = {}  # of its last line, which has the final usage
        self.results: dict[str, tuple[Line, Record]] = {}  # by call id
        self.failed = False
        self.is_counted_elsewhere = False  # in the session that it was copied from, or in its own later part


class Log:
    """Only the file of a sub-agent itself is read `with_sidechains`."""

    def __init__(self, *, with_sidechains: bool) -> None:
        self._with_sidechains = with_sidechains
        self.lines: dict[str, Line] = {}
        self.session_id = self.cwd = self.git_branch = self.forked_from = self.first_time = ""
        self.last_written = ""
        self.named_leaf = ""
        self.cuts_at_named_leaf = False
        self.costs: Record = {}
        self.summaries: list[Record] = []
        self.has_a_naming_prompt = False
        self._custom_title = self._generated_title = ""
        self._open_reply: Reply | None = None
        self._answers: dict[tuple[str, str], Reply] = {}  # by the ids of the request and the message
        self._callers: dict[str, Reply] = {}
        self._unanswered: tuple[Line, str] | None = None  # a slash command
        self._shell: Line | None = None
        self._preserved: list[str] = []
        self._keeps_the_start = False

    @property
    def title(self) -> str:
        """An old `summary` line often describes another file."""
        own = [string(s.get("summary")) for s in self.summaries if string(s.get("leafUuid")) in self.lines]
        return self._custom_title or self._generated_title or (own[-1] if own else "")

    def parents_first(self) -> Iterator[Line]:
        """In the order of the file, except that a line which was written before its parent follows it."""
        waiting = dict(self.lines)
        for uuid in self.lines:
            chain = []
            while line := waiting.pop(uuid, None):
                chain.append(line)
                uuid = line.parent
            yield from reversed(chain)

    def add(self, record: Record) -> None:
        self.cwd = self.cwd or string(record.get("cwd"))
        self.session_id = self.session_id or string(record.get("sessionId"))
        if record.get("isSidechain") and not self._with_sidechains:
            return
        uuid = string(record.get("uuid"))
        if not uuid:
            self.add_note(record)
        elif uuid not in self.lines:  # a resumed session can write its lines a second time
            self._add_line(uuid, record)

    def add_note(self, record: Record) -> None:
        """A record that is about the session, and no part of its chain."""
        kind = record.get("type")
        if kind == "custom-title":
            self._custom_title = string(record.get("customTitle")).strip()
        elif kind == "ai-title":
            self._generated_title = string(record.get("aiTitle")).strip()
        elif kind == "summary":
            self.summaries.append(record)
        elif kind == "cost-state":
            self.costs = record
        elif kind == "last-prompt":
            self.named_leaf = string(record.get("leafUuid"))
            self.cuts_at_named_leaf = record.get("explicit") is True

    def _add_line(self, uuid: str, record: Record) -> None:
        kind, time = record.get("type"), string(record.get("timestamp"))
        line = self.lines[uuid] = Line(uuid, string(record.get("parentUuid")), time)
        if kind != "progress":
            self.last_written = uuid
        if kind in ("user", "assistant"):
            self.cuts_at_named_leaf = False
            self.first_time = self.first_time or time
            self.git_branch = string(record.get("gitBranch", self.git_branch))
            if origin := record.get("forkedFrom"):
                self.forked_from = string(mapping(origin).get("sessionId")) or self.forked_from
        if kind == "assistant":
            self._add_to_reply(line, record)
        elif kind == "user":
            self._add_from_user(line, record)
        elif record.get("subtype") == "compact_boundary":
            line.parent, line.goes_on = string(record.get("logicalParentUuid")), True
            compaction = mapping(record.get("compactMetadata"))
            self._preserved, self._keeps_the_start = _preserved(compaction), _anchor(compaction) == uuid
        elif "attachment" in record and (queued := _queued_prompt(mapping(record["attachment"]))):
            self._set_prompt(line, queued)

    def _add_to_reply(self, line: Line, record: Record) -> None:
        message, failed = mapping(record.get("message")), bool(record.get("isApiErrorMessage"))
        if message.get("model") == _PLACEHOLDER_MODEL and not failed:
            return
        if self._unanswered:  # a command that Claude Code handles by itself is no prompt
            asking, command = self._unanswered
            self._set_prompt(asking, [text_block(command)])
        reply = self._open_reply
        if not (reply and message.get("id") and message["id"] == reply.message.get("id")):
            reply = self._open_reply = self._new_reply(record, string(message.get("id")))
        line.reply, reply.message, reply.failed = reply, message, failed
        asked_in = record.get("requestSessionId") or record.get("sessionId")
        reply.is_counted_elsewhere = "forkedFrom" in record or asked_in != record.get("sessionId")
        for block in blocks(message):
            reply.content.append(block)
            if block.get("type") == "tool_use":
                self._callers[string(block.get("id"))] = reply

    def _new_reply(self, record: Record, message_id: str) -> Reply:
        """What the user types meanwhile can split a reply in two, and both parts have its whole usage."""
        reply = Reply()
        if request := string(record.get("requestId") or record.get("requestRef")):
            if earlier := self._answers.get((request, message_id)):
                earlier.is_counted_elsewhere = True
            self._answers[request, message_id] = reply
        return reply

    def _add_from_user(self, line: Line, record: Record) -> None:
        content, has_words = blocks(mapping(record.get("message"))), False
        for block in content:
            if block.get("type") == "tool_result":
                self._add_result(line, block)
            else:
                has_words = True
        if record.get("isCompactSummary"):
            line.summary = "\n".join(string(block.get("text")) for block in content)
            line.preserved, line.goes_on, self._preserved = self._preserved, True, []
            line.follows_preserved = self._keeps_the_start
            self._open_reply = self._unanswered = None
        elif has_words and not record.get("isMeta"):
            self._add_words(line, content)

    def _add_result(self, line: Line, block: Record) -> None:
        call_id = string(block.get("tool_use_id"))
        if reply := self._callers.get(call_id):
            reply.results[call_id] = (line, block)
        else:
            line.stray_results.append(block)

    def _add_words(self, line: Line, content: list[Record]) -> None:
        line.interrupts = bool(words.opening_with(content, words.INTERRUPTED))
        if prompt := words.prompt(content):
            self._set_prompt(line, prompt)
        elif command := words.slash_command(content):
            self._unanswered = (line, command)
        if typed := words.opening_with(content, "<bash-input>"):
            line.shell_command = words.inside(typed, "bash-input")
            self._shell, self._open_reply, self._unanswered = line, None, None
        if self._shell and (printed := words.opening_with(content, "<bash-stdout>", "<bash-stderr>")):
            streams = (words.inside(printed, "bash-stdout"), words.inside(printed, "bash-stderr"))
            self._shell.shell_output = "\n".join(filter(None, streams))

    def _set_prompt(self, line: Line, prompt: list[Record]) -> None:
        line.prompt, self._open_reply, self._unanswered = prompt, None, None
        self.has_a_naming_prompt |= names_a_session("\n".join(block.get("text", "") for block in prompt))


def _preserved(compaction: Record) -> list[str]:
    """Earlier versions name only the two ends."""
    uuids = mapping(compaction.get("preservedMessages")).get("uuids")
    if not isinstance(uuids, list):
        segment = mapping(compaction.get("preservedSegment"))
        uuids = [segment.get("headUuid"), segment.get("tailUuid")]
    return list(filter(None, map(string, uuids)))


def _anchor(compaction: Record) -> str:
    """The line that the preserved ones follow: the summary, or the boundary before it."""
    preserved = mapping(compaction.get("preservedMessages") or compaction.get("preservedSegment"))
    return string(preserved.get("anchorUuid"))


def _queued_prompt(attachment: Record) -> list[Record]:
    """What the user types while a turn runs is stored as an attachment."""
    is_queued = attachment.get("type") == "queued_command" and not attachment.get("isMeta")
    if not is_queued or attachment.get("commandMode", "prompt") != "prompt":
        return []
    return words.prompt(blocks({"content": attachment.get("prompt")}))
