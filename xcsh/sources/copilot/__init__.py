"""Copilot CLI: a folder for each session, with its events and a `workspace.yaml`; formerly one file."""

import os
from collections.abc import Container, Iterator

from xcsh import files
from xcsh.fields import Record, mapping
from xcsh.session.records import LINE_LIMIT
from xcsh.sources import homes, jsonl
from xcsh.sources.copilot import workspace
from xcsh.sources.source import Found, found_file, regular_status
from xcsh.sources.summary import Row
from xcsh.sources.tally import head_row

_BULK = tuple(
    b'{"type":"' + kind
    for kind in (b'system.message"', b"model.", b"hook.", b"assistant.turn_", b'tool.execution_start"')
)


class CopilotSource(jsonl.JsonlSource):
    agents = ("copilot",)
    command = ("copilot", "--resume={id}")

    def find(self, usual_for: str = "", id_start: str = "") -> Iterator[Found]:
        root = homes.copilot_sessions()
        names = set(files.names_in(root))
        root = os.path.realpath(root) if names else root
        for name in names:
            has_moved = name.endswith(".jsonl") and os.path.exists(
                f"{root}/{name.removesuffix('.jsonl')}/{workspace.EVENTS}"
            )
            if has_moved or not name.lower().startswith(id_start.lower()):
                continue
            path = f"{root}/{name}" if name.endswith(".jsonl") else f"{root}/{name}/{workspace.EVENTS}"
            if status := regular_status(path):  # a session in which nothing was said has no events
                yield found_file(self, path, status, also="" if usual_for else workspace.stamp(path))

    def recognises(self, path: str) -> bool:
        first = jsonl.first_record(path)
        return first.get("type") == "session.start" and "sessionId" in mapping(first.get("data"))

    def entries(self, path: str) -> Iterator[Record]:
        from xcsh.sources.copilot.events import Events  # a list of sessions that have not changed reads none

        events = Events(path)
        for event in jsonl.read(path, _without_bulk, events.lose_line):
            events.take(event)
        return events.finished()

    def head(self, path: str, name_within: int = 0) -> Row:
        from xcsh.sources.copilot.events import Events

        events = Events(path)
        for event in jsonl.glance(path, _without_bulk, LINE_LIMIT):
            events.take(event)
            if events.entries and event.get("type") == "assistant.message":
                break
        return head_row(path, events.finished())

    def lies_outside(self, path: str, folders: Container[str]) -> bool:
        cwd = workspace.read(path).cwd
        return bool(cwd) and cwd not in folders


def _without_bulk(line: bytes) -> Record | None:
    return {} if line.startswith(_BULK) else None
