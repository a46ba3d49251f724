"""What the lists know of one session, worked out from its entries. It is the same for every agent."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from xcsh.fields import Record, mapping, string, text_of
from xcsh.session import prompts
from xcsh.sources.deeds import Deeds
from xcsh.text import first_line, parse_time

UNCOUNTED = -1


class Row(NamedTuple):
    """One line of a list. A file without an id is no session, and `problem` says why."""

    path: str
    id: str = ""
    cwd: str = ""  # empty if it is not known
    agent: str = ""
    title: str = ""
    first: str = ""  # the first prompt
    messages: int = 0  # UNCOUNTED while only the head has been read
    created: float = 0.0
    modified: float = 0.0
    forked: bool = False
    unfinished: bool = False
    problem: str = ""
    unlisted: bool = False  # such as an archived session: it opens by id, but no list or search has it
    branch: str = ""  # of git
    model: str = ""  # the id of the last one used or chosen
    size: int = 0  # in bytes
    tokens: int | None = None
    cost: float | None = None  # in dollars

    @property
    def name(self) -> str:
        file_name = self.path.rpartition("/")[2]
        return (
            first_line(self.title) or first_line(self.first) or first_line(self.id) or first_line(file_name)
        )


class Said(NamedTuple):
    """The words of one prompt or reply."""

    entry: str
    role: str
    text: str


class Summary(NamedTuple):
    row: Row
    said: list[Said]  # on all branches, in the file's order
    bases: Record | None = None  # the stamp of each other file that its history begins in, by path
    edited: Sequence[str] = ()
    commands: Sequence[str] = ()


def row_from_header(path: str, header: Record) -> Row:
    return Row(
        path,
        id=string(header.get("id")),
        cwd=string(header.get("cwd")),
        agent=string(header.get("agent")),
        title=string(header.get("title")).strip(),
        forked=bool(header.get("parentSession") or header.get("branchedFrom")),
        unlisted=header.get("unlisted") is True,
        branch=string(header.get("gitBranch")),
    )


def summarise(path: str, entries: Iterator[Record]) -> Summary:
    """`entries` starts with the header."""
    header = next(entries)
    row, created = row_from_header(path, header), parse_time(string(header.get("timestamp")))
    deeds = Deeds(header)
    tally = _Tally(row.title, deeds)
    tally.add(entries)
    last = mapping(tally.last_message.get("message"))
    asked = (said.text for said in tally.said if said.role == "user")
    row = row._replace(
        title=tally.name or tally.short_summary,
        first=next(filter(prompts.names_a_session, asked), ""),
        messages=len(tally.message_ids),
        created=created,
        modified=parse_time(string(tally.last_message.get("timestamp")), created),
        unfinished=awaits_a_reply(last),
        model=tally.model,
        tokens=deeds.tokens,
        cost=deeds.cost,
    )
    if row.unlisted:
        return Summary(row, [], mapping(header.get("bases")))
    return Summary(row, tally.said, mapping(header.get("bases")), deeds.edited, deeds.commands)


def head_row(path: str, first_entries: Iterator[Record], modified: float | None = None) -> Row:
    """What `Source.head` gives for a session of which only the start has been read."""
    row = summarise(path, first_entries).row
    if modified is None:
        modified = os.stat(path).st_mtime
    row = row._replace(unfinished=False, tokens=None, cost=None)
    return row._replace(messages=UNCOUNTED if row.messages else 0, modified=modified)


def awaits_a_reply(last: Record) -> bool:
    was_cut = last.get("stopReason") in ("aborted", "error", "toolUse", "length")
    return was_cut or last.get("role") in ("user", "toolResult")


class _Tally:
    def __init__(self, name: str, deeds: Deeds) -> None:
        self.name = name
        self._deeds = deeds
        self.short_summary = self.model = ""
        self.message_ids: set[str] = set()
        self.last_message: Record = {}
        self.said: list[Said] = []

    def add(self, entries: Iterable[Record]) -> None:
        for entry in entries:
            kind = entry.get("type")
            if kind == "message":
                if entry["id"] not in self.message_ids:  # pi 0.73 can write a whole file a second time
                    self.message_ids.add(entry["id"])
                    self.last_message = entry
                    self._add_message(entry)
            elif kind == "model_change" and entry.get("role") in (None, "default"):
                chosen = string(entry.get("modelId")) or string(entry.get("model")).partition("/")[2]
                self.model = chosen or self.model
            elif kind == "custom_message":
                self._add_words(entry, "user", prompts.typed(entry))
            elif kind == "session_info":
                self.name = string(entry.get("name")).strip()
            elif kind == "compaction":
                self.short_summary = string(entry.get("shortSummary"))

    def _add_message(self, entry: Record) -> None:
        message = mapping(entry.get("message"))
        role = message.get("role")
        if role == "assistant":
            self._add_words(entry, "assistant", text_of(message))
        elif role != "toolResult":
            self._add_words(entry, "user", prompts.typed(entry))
        self._deeds.add(message)
        if "model" in message:
            self.model = string(message["model"]) or self.model

    def _add_words(self, entry: Record, role: str, text: str) -> None:
        if text and not text.isspace():
            self.said.append(Said(entry["id"], role, text))
