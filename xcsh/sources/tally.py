"""Working out a session's Summary from its entries. It is the same for every agent."""

import os
from collections.abc import Iterator

from xcsh.fields import Record, mapping, string
from xcsh.session import prompts, usage
from xcsh.sources.deeds import Deeds
from xcsh.sources.summary import UNCOUNTED, Row, Said, Summary, awaits_a_reply, row_from_header
from xcsh.text import parse_time


def summarise(path: str, entries: Iterator[Record]) -> Summary:
    """`entries` starts with the header."""
    tally = Tally(next(entries))
    for entry in entries:
        tally.add(entry)
    return tally.summary(path)


def head_row(path: str, first_entries: Iterator[Record], modified: float | None = None) -> Row:
    """What `Source.head` gives for a session of which only the start has been read."""
    row = summarise(path, first_entries).row
    if modified is None:
        modified = os.stat(path).st_mtime
    row = row._replace(unfinished=False, tokens=None, cost=None)
    return row._replace(messages=UNCOUNTED if row.messages else 0, modified=modified)


class Tally:
    """It is told of the entries on all branches, in the file's order.

    `add` takes any entry. A source that has a reply's fields without parsing it may do what `add` would.
    """

    def __init__(self, header: Record) -> None:
        self._header = header
        self.deeds = Deeds(string(header.get("cwd")))
        self.message_ids: set[str] = set()
        self.last_message: Record = {}
        self.is_priced = False  # whether a cost of 0 was really recorded
        self._name = string(header.get("title")).strip()
        self._short_summary = self._model = ""
        self._tokens, self._cost = 0, 0.0
        self._said: list[Said] = []

    def add(self, entry: Record) -> None:
        kind = entry.get("type")
        if kind == "message":
            if entry["id"] not in self.message_ids:  # pi 0.73 can write a whole file a second time
                self.message_ids.add(entry["id"])
                self.last_message = entry
                self._add_message(entry, mapping(entry.get("message")))
        elif kind == "model_change" and entry.get("role") in (None, "default"):
            chosen = string(entry.get("modelId")) or string(entry.get("model")).partition("/")[2]
            self._model = chosen or self._model
        elif kind == "custom_message":
            self.add_words(entry["id"], "user", prompts.typed(entry))
        elif kind == "session_info":
            self._name = string(entry.get("name")).strip()
        elif kind == "compaction":
            self._short_summary = string(entry.get("shortSummary"))

    def _add_message(self, entry: Record, message: Record) -> None:
        role = message.get("role")
        if role == "assistant":
            used, cost = mapping(message.get("usage")), 0.0
            if "cost" in used:
                cost = usage.cost_of(used)
                # A reply that was put into pi's form has a cost of 0 where its agent gave none.
                self.is_priced |= message.get("api") != self._header.get("agent", "")
            self.add_usage(string(message.get("model")), usage.tokens_of(used), cost)
            self.add_content(entry["id"], message.get("content"))
        elif role == "toolResult":
            self.deeds.add_result(string(message.get("toolCallId")), message)
        else:
            self.add_words(entry["id"], "user", prompts.typed(entry))
            if role == "bashExecution":
                self.deeds.add_command(message.get("command"))

    def add_usage(self, model: str, tokens: int, cost: float) -> None:
        self._model = model or self._model
        self._tokens += tokens
        self._cost += cost

    def add_content(self, entry_id: str, content: object) -> None:
        """That of a reply."""
        if not isinstance(content, list):
            self.add_words(entry_id, "assistant", string(content))
            return
        texts = []
        for block in content:  # once, for both its words and its calls
            kind = block.get("type") if type(block) is dict else None
            if kind == "toolCall":
                self.deeds.add_call(block)
            elif kind == "text":
                texts.append(string(block.get("text")))
        if texts:
            self.add_words(entry_id, "assistant", "\n".join(texts))

    def add_words(self, entry_id: str, role: str, text: str) -> None:
        if text and not text.isspace():
            self._said.append(Said(entry_id, role, text))

    def summary(self, path: str) -> Summary:
        header = self._header
        created, total = parse_time(string(header.get("timestamp"))), mapping(header.get("totalUsage"))
        asked = (said.text for said in self._said if said.role == "user")
        cost = max(self._cost, usage.cost_of(total))
        row = row_from_header(path, header)._replace(
            title=self._name or self._short_summary,
            first=next(filter(prompts.names_a_session, asked), ""),
            messages=len(self.message_ids),
            created=created,
            modified=parse_time(string(self.last_message.get("timestamp")), created),
            unfinished=awaits_a_reply(mapping(self.last_message.get("message"))),
            model=self._model,
            tokens=max(self._tokens, usage.tokens_of(total)) or None,
            cost=round(cost, 6) if cost or self.is_priced else None,
        )
        bases = mapping(header.get("bases"))
        if row.unlisted:
            return Summary(row, [], bases)
        return Summary(row, self._said, bases, self.deeds.edited, self.deeds.commands)
