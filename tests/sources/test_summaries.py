"""A skim of opencode, Crush, Gemini CLI, Qwen Code or Copilot CLI tells what a whole reading does."""

import json
import random
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.sources import copilot_store, crush_store, gemini_store, opencode_store, qwen_store
from tests.sources.parts_store import answers, asks
from xcsh.catalog.stores import Stores
from xcsh.sources.opencode import OpencodeSource, rows
from xcsh.sources.tally import summarise

OUTPUTS = ("ok", "", 'say "hi",\\', ',"output":"', '"}}', "é中\u2028\n")


class Step(NamedTuple):
    """One reply, which edits the file `name` or runs the command `name`."""

    name: str
    is_edit: bool
    failed: bool
    output: str
    tokens: int


def random_steps(rng):
    outputs = (rng.choice(OUTPUTS) * rng.choice((1, 900)) for _ in range(12))
    return [
        Step(f"n{number}", rng.random() < 0.5, rng.random() < 0.4, output, rng.randrange(1, 99))
        for number, output in enumerate(outputs)
    ]


def opencode(version, steps, rng):
    session = opencode_store.Session(version).user("go")
    for step in steps:
        if step.is_edit:
            name, arguments = rng.choice(("edit", "write", "multiedit")), {"filePath": step.name}
        else:
            name, arguments = "bash", {"command": step.name} | rng.choice(({}, {"output": "x"}))
        call = session.tool(name, arguments, step.output)
        if step.failed:
            call["state"] |= rng.choice(({"status": "error"}, {"metadata": {"exit": 1}}))
        session.reply({"type": "step-start"}, "now", call, tokens={"input": step.tokens}, cost=0.25)
    path = session.save()
    if version == 1:
        respell_parts(rng)
    return path


def respell_parts(rng):
    """Mostly as opencode does, without spaces; some with their keys in another order."""

    def shuffled(pairs):
        return dict(rng.sample(pairs, len(pairs)) if rng.random() < 0.3 else pairs)

    def respelled(data):
        return json.dumps(json.loads(data, object_pairs_hook=shuffled), separators=(",", ":"))

    with closing(sqlite3.connect(opencode_store.folder() / "opencode.db")) as connection, connection:
        connection.create_function("respelled", 1, respelled)
        connection.execute("PRAGMA synchronous = OFF")
        connection.execute("UPDATE part SET data = respelled(data)")


def crush(steps, _):
    session = crush_store.Session(cost=3.0).add("user", "go")
    for step in steps:
        name, key = ("edit", "file_path") if step.is_edit else ("bash", "command")
        session.add("assistant", "now", crush_store.call(name, **{key: step.name}))
        session.result(name, step.output, is_error=step.failed)
    return session.save()


def call_with_parts(step):
    return (
        ("replace", {"file_path": step.name})
        if step.is_edit
        else ("run_shell_command", {"command": step.name})
    )


def gemini(steps, _):
    chat = gemini_store.Chat().user("u", "go")
    for step in steps:
        name, arguments = call_with_parts(step)
        status = "error" if step.failed else "success"
        call = gemini_store.tool(step.name, name, step.output, status, **arguments)
        chat.reply(step.name, "now", toolCalls=[call], tokens={"input": step.tokens})
    return chat.save()


def qwen(steps, _):
    chat = qwen_store.Chat().user("go")
    for step in steps:
        name, arguments = call_with_parts(step)
        chat.reply("now", asks(step.name, name, **arguments), usageMetadata={"promptTokenCount": step.tokens})
        chat.system("ui_telemetry")
        chat.result(answers(step.name, step.output, name), "error" if step.failed else "success")
    return chat.save()


def copilot(steps, _):
    chat = copilot_store.Chat().user("go")
    for step in steps:
        name, key = ("edit", "path") if step.is_edit else ("bash", "command")
        chat.event("session.usage_record", usage={"inputTokens": step.tokens})
        chat.reply("now", copilot_store.request(step.name, name, {key: step.name}))
        chat.result(step.name, step.output, success=not step.failed)
    return chat.save()


@pytest.mark.parametrize(
    ("write", "counts_tokens", "cost"),
    [
        *((partial(opencode, version), True, 3.0) for version in (1, 2, "json")),
        (crush, False, 3.0),
        (gemini, True, None),
        (qwen, True, None),
        (copilot, True, None),
    ],
    ids=["opencode 1", "opencode 2", "opencode files", "crush", "gemini", "qwen", "copilot"],
)
def test_a_skim_agrees_on_edits_commands_tokens_and_cost(write, counts_tokens, cost):
    for seed in range(15):
        rng = random.Random(seed)
        steps = random_steps(rng)
        path, stores = str(write(steps, rng)), Stores()
        source = stores.source_of(stores.row_at(path))
        summary = source.summary(path)
        assert summary == summarise(path, source.entries(path))
        made = [step for step in steps if step.is_edit and not step.failed]
        assert summary.edited == sorted(str(Path.cwd() / step.name) for step in made)
        assert summary.commands == sorted(step.name for step in steps if not step.is_edit)
        assert summary.row.tokens == (sum(step.tokens for step in steps) if counts_tokens else None)
        assert summary.row.cost == cost


def test_a_skim_of_opencode_does_not_parse_the_output_of_a_command(monkeypatch):
    session = opencode_store.Session(1).user("go")
    path = session.reply(session.tool("bash", {"command": "ls"}, "bulky")).save()
    opencode_store.execute(opencode_store.folder() / "opencode.db", "UPDATE part SET data = json(data)")
    seen, parsed = [], rows.parsed
    monkeypatch.setattr(rows, "parsed", lambda data, told: seen.append(data) or parsed(data, told))
    assert OpencodeSource().summary(path).commands == ["ls"]
    assert seen and "bulky" not in str(seen)
