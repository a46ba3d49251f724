"""Each parser as a function of bytes that raises only if it has found a fault, and inputs to start from."""

import json
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from tests.catalog.finding import hits
from tests.sessions import Builder, call, line, version_1
from xcsh.agent import anthropic, chat_completions, responses, transport
from xcsh.agent.exchange import ProviderError, Reply
from xcsh.agent.models import Model
from xcsh.catalog import bookmarks
from xcsh.catalog.query import Query
from xcsh.catalog.scopes import EVERYWHERE
from xcsh.catalog.sessions import Catalog
from xcsh.catalog.snippets import snippet
from xcsh.catalog.stores import Stores
from xcsh.errors import XcshError
from xcsh.session import copy
from xcsh.session.branch_list import BranchList
from xcsh.session.context import Context
from xcsh.session.load import load
from xcsh.session.records import encode
from xcsh.sources.pi import PiSource
from xcsh.sources.tally import summarise
from xcsh.text import iso_time
from xcsh.view.layout import message_lines


@cache
def _catalog(folder):
    for number, seed in enumerate(_sessions()):
        Path(f"{folder}/{number}.jsonl").write_bytes(seed)
    return Catalog(Stores(folder)).refresh(EVERYWHERE)


def _saved(data):
    Path("input.jsonl").write_bytes(data)
    return os.path.abspath("input.jsonl")


def _strict(value):
    json.loads(encode(value), parse_constant=int)  # int("NaN") raises


def records(data):
    try:
        session = load(_saved(data))
    except XcshError:
        return
    _use(session, data)


def through_source(source, path, data):
    """The check for another agent's parser, once `data` has been saved as the session at `path`."""
    try:
        head = source.head(path, 1 << 20)
        whole = summarise(path, source.entries(path))
    except XcshError:
        return
    skimmed = source.summary(path)
    assert (skimmed.row, skimmed.said) == (whole.row, whole.said)
    for row in (head, whole.row):
        _strict([row.name, row.first, iso_time(row.created), iso_time(row.modified)])
    _use(source.load(whole.row), data)


def _use(session, data):
    context = Context(session)
    for message in context.messages():
        _strict(message)
        message_lines(message, 60, expanded=len(data) % 2 == 0)
    _strict([context.todos, session.title, session.damage, list(BranchList(session))])
    copy.path_in(".", session)
    fork = load(_saved(b"".join(copy.whole(session, "/").lines())))
    assert not fork.damage


def prefix(data):
    path = _saved(data)
    with suppress(XcshError):
        source = PiSource()
        for row in (source.head(path, 1 << 20), source.summary(path).row):
            _strict([row.name, row.first, iso_time(row.created), iso_time(row.modified)])


def query(data):
    catalog, text = _catalog(os.getcwd()), os.fsdecode(data).replace("\0", "")
    with suppress(XcshError):
        Query(text, typing=True)
        for hit in hits(text, catalog):
            snippet(hit, 10 + len(data))
    assert catalog.cache.database.is_shared  # or a query that SQLite refused was taken for damage


def events(data):
    for protocol in (anthropic, chat_completions, responses):
        reply = Reply(Model("p", {"id": "m", "cost": {"input": 1.5, "output": 3}}))
        with suppress(ProviderError):
            for event in transport.events(data.splitlines(keepends=True)):
                protocol.feed(reply, event)
        _strict(reply.message())


def bookmark(data):
    parsed = bookmarks.parse(data)
    assert "\n" not in parsed.cwd
    os.path.isfile(parsed.path)


def _sessions():
    todo = {"phases": [{"name": "p", "tasks": [{"content": "t", "status": "pending"}]}]}
    return [
        Builder("pi", title="Straße").chat("retry 資料庫連線", "# a\n- `b` **c**", "İ ﬁ e\u0301").bytes(),
        Builder("omp", title="t").user("u").reply(call("c", command="ls")).result("c", "o").user("v").bytes(),
        Builder("xcsh").user("u").result("c", "o", "todo_write", details=todo).add("reset_boundary").bytes(),
        version_1(Builder().user("u").add("compaction", summary="s", firstKeptEntryIndex=1)).bytes(),
        Builder().user("u").add("context_edit", targetId="e0000000", replacement={"content": "v"}).bytes(),
        Builder().add("model_change", model="a/b").add("label", targetId="e0000000", label="l").bytes(),
        Builder()
        .message("bashExecution", command="c", exitCode=1)
        .add("branch_summary", summary="s")
        .bytes(),
    ]


def _streams():
    function = {"index": 0, "id": "c", "function": {"name": "n", "arguments": '{"a":1.5}'}}
    streams = [
        [
            {"type": "message_start", "message": {"usage": {"input_tokens": 3}}},
            {"index": 0, "content_block": {"type": "tool_use", "id": "c", "input": {"a": 1}}},
            {"index": 1, "delta": {"thinking": "t", "signature": "s", "stop_reason": "end_turn"}},
            {"type": "message_stop"},
        ],
        [
            {"choices": [{"delta": {"content": "a", "reasoning": "r", "tool_calls": [function]}}]},
            {"choices": [{"finish_reason": "stop"}], "usage": {"prompt_tokens": 3, "completion_tokens": 1}},
        ],
        [
            {"type": "response.output_text.delta", "output_index": 0, "delta": "a"},
            {"type": "response.output_item.done", "item": {"type": "reasoning", "encrypted_content": "e"}},
            {"type": "response.output_item.done", "item": {"type": "function_call", "arguments": "{}"}},
            {"type": "response.completed", "response": {"usage": {"input_tokens": 3}}},
        ],
        [{"type": "error", "error": {"type": "overloaded", "message": "m"}}],
    ]
    return [b"".join(b"data: " + line(event) + b"\n" for event in stream) for stream in streams]


SEEDS = {
    records: _sessions(),
    prefix: _sessions(),
    query: [
        b'retyr "a b"',
        "連線 ß".encode(),
        b"dir:~/a agent:pi after:2026-01-01 before:3d",
        b"in:tools ls",
    ],
    events: _streams(),
    bookmark: [b"/a\nguarded:/a/b.jsonl\nowner 1\nfresh\n"],
}
