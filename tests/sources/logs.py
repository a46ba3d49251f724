"""A JSONL file of another agent in the making, and what xcsh then makes of it."""

import json

from tests.sessions import said
from xcsh.catalog.stores import Stores
from xcsh.session.context import Context
from xcsh.sources.tally import summarise


class Log:
    """A subclass gives `path`, which is where its agent would keep the file."""

    def __init__(self):
        self.records = []

    def add(self, record):
        self.records.append(record)
        return self

    def now(self):
        return f"2026-03-04T10:{len(self.records) // 60:02}:{len(self.records) % 60:02}.000Z"

    def bytes(self):
        return b"".join(json.dumps(record, separators=(",", ":")).encode() + b"\n" for record in self.records)

    def save(self, path=None):
        path = path or self.path()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.bytes())
        return path


def entries(path):
    stores = Stores()
    return list(stores.source_of(stores.row_at(str(path))).entries(str(path)))


def summary(path):
    return summarise(str(path), iter(entries(path)))


def messages(path):
    stores = Stores()
    return list(Context(stores.load(stores.row_at(str(path)))).messages())


def history(path):
    return said(messages(path))


def everything_said(path):
    return [each.text for each in summary(path).said]


def calls(path):
    blocks = [block for message in messages(path) for block in message.get("content", [])]
    return [(block["name"], block["arguments"]) for block in blocks if block["type"] == "toolCall"]


def listed():
    return sorted(found.path for found in Stores().find())
