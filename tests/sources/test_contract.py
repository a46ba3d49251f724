"""What every source must do. Another agent is one more row in `STORES`."""

import gzip
import os
import time
from pathlib import Path

import pytest

from tests.catalog import finding
from tests.conftest import xcsh, xcsh_json
from tests.sessions import Builder, call, said
from tests.sources import (
    claude_store,
    codex_store,
    copilot_store,
    crush_store,
    gemini_store,
    opencode_store,
    qwen_store,
)
from xcsh.catalog.stores import Stores
from xcsh.session.context import Context
from xcsh.sources.registry import AGENTS
from xcsh.sources.tally import summarise


def pi_family(agent):
    def write(prompt, command, output, reply):
        builder = Builder(
            agent, id=f"{agent}-0123456789", **({"createdBy": "xcsh"} if agent == "xcsh" else {})
        )
        builder.user(prompt).reply(call("c1", command=command), stop="toolUse").result("c1", output)
        builder.reply(reply).save(Path.home() / f".{agent}/agent/sessions/shop/s.jsonl")

    return write


def omp_archive(prompt, command, output, reply):
    builder = Builder("omp", id="archived-0123456789").user(prompt)
    builder.reply(call("c1", command=command), stop="toolUse").result("c1", output).reply(reply)
    path = Path.home() / ".omp/agent/archive/sessions/shop/s.jsonl.gz"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(builder.bytes()))


# Each writer stores one session of the current folder: a prompt, a shell call with its output, and a reply.
# Called again, it replaces that session.
STORES = {
    "codex": ("codex", codex_store.write),
    "pi": ("pi", pi_family("pi")),
    "omp": ("omp", pi_family("omp")),
    "omp archive": ("omp", omp_archive),
    "xcsh": ("xcsh", pi_family("xcsh")),
    "claude": ("claude", claude_store.write),
    "opencode files": ("opencode", opencode_store.writer("json")),
    "opencode 1": ("opencode", opencode_store.writer(1)),
    "opencode 2": ("opencode", opencode_store.writer(2)),
    "crush": ("crush", crush_store.write),
    "gemini": ("gemini", gemini_store.write),
    "gemini json": ("gemini", gemini_store.write_object),
    "copilot": ("copilot", copilot_store.write),
    "qwen": ("qwen", qwen_store.write),
}
TURN = ("count the carts", "wc -l ledger.csv", "12 in the outbox", "There are twelve.")


@pytest.fixture(params=STORES)
def store(request):
    agent, write = STORES[request.param]
    write(*TURN)
    return agent, write


def only_session():
    (found,) = Stores().find()
    return found


def test_every_agent_has_a_row():
    assert {agent for agent, _ in STORES.values()} == set(AGENTS)


def test_the_head_agrees_with_a_whole_reading(store, project):
    found = only_session()
    head = found.source.head(found.path)
    whole = summarise(found.path, found.source.entries(found.path)).row
    assert (head.agent, head.cwd, head.first) == (store[0], str(project), TURN[0])
    assert (head.id, head.agent, head.cwd, head.first) == (whole.id, whole.agent, whole.cwd, whole.first)
    assert head.messages != 0 and whole.messages == 4 and not whole.unfinished


def test_the_quick_ways_agree_with_the_plain_one(store, project):
    found = only_session()
    source, path = found.source, found.path
    assert source.summary(path) == summarise(path, source.entries(path))
    holding = [entry for entry in source.entries(path) if "outbox" in str(entry)]
    assert holding and all(entry in list(source.entries_holding(path, ["outbox"])) for entry in holding)
    assert not source.lies_outside(path, {str(project)})
    assert [hinted.path for hinted in source.find(id_start=source.head(path).id[:9])] == [path]


def test_a_command_that_was_run_is_found(store):
    assert (finding.found('ran:"wc -l"'), finding.found("ran:outbox")) == ([TURN[0]], [])


def test_entries_are_a_chain_in_version_3_form_with_the_same_ids_at_every_read(store):
    found = only_session()
    header, *entries = found.source.entries(found.path)
    assert (header["type"], header["version"]) == ("session", 3)
    assert [entry["parentId"] for entry in entries] == [None, *(entry["id"] for entry in entries[:-1])]
    assert all(entry["timestamp"].endswith("Z") for entry in entries)
    assert list(found.source.entries(found.path))[1:] == entries


def test_a_session_loads_with_its_call_as_ours_and_answered(store):
    stores = Stores()
    session = stores.load(stores.row_at(only_session().path))
    prompt, asking, result, reply = Context(session).messages()
    (tool_call,) = [block for block in asking["content"] if block["type"] == "toolCall"]
    assert said([prompt, result, reply]) == [TURN[0], TURN[2], TURN[3]]
    assert (tool_call["name"], tool_call["arguments"]["command"]) == ("bash", TURN[1])
    assert (result["toolCallId"], result["toolName"], result["isError"]) == (tool_call["id"], "bash", False)
    assert "total" in reply["usage"]["cost"] and not session.damage


def test_it_does_not_take_another_programs_file_for_its_own(store, home):
    found = only_session()
    (home / "other.jsonl").write_text('{"level":"info","message":"started","id":"1"}\n')
    assert found.source.recognises(found.path)
    assert not found.source.recognises(str(home / "other.jsonl"))
    assert not found.source.recognises(str(home / "missing.jsonl"))


def test_the_stamp_is_steady_and_changes_with_the_session(store):
    time.sleep(0.03)  # a file this fresh has no steady stamp yet
    before = only_session().stamp
    assert only_session().stamp == before and finding.found("twelve") == [TURN[0]]
    store[1](*TURN[:3], "There are eleven.")
    assert only_session().stamp != before
    assert (finding.found('"twelve"'), finding.found("eleven")) == ([], [TURN[0]])


def test_a_launch_names_the_session_and_a_users_command_wins(store):
    found = only_session()
    row = found.source.head(found.path)
    for launch in found.source.launches(row, {}):
        assert any(row.id in word or row.path in word for word in launch.arguments_for(row))
    for launch in found.source.launches(row, {row.agent: ["mine", "{id}"]}):
        assert launch.arguments_for(row)[:2] == ["mine", row.id]


def test_every_reading_command_works_and_changes_no_byte(store, home):
    def files():
        stored = [path for path in home.rglob("*") if path.is_file() and "xcsh-sessions" not in path.parts]
        return {path: (path.read_bytes(), os.stat(path).st_mtime_ns) for path in stored}

    before = files()
    (row,) = xcsh_json("list")
    assert [hit["id"] for hit in xcsh_json("search", "twelve")] == [row["id"]]
    assert [hit["id"] for hit in xcsh_json("search", "in:tools", "ledger", "outbox")] == [row["id"]]
    assert said(xcsh_json("show", row["id"])["messages"])[-1] == TURN[3]
    assert TURN[3] in xcsh("export", row["path"]).stdout
    assert row["id"] in xcsh("__complete", "zsh", "show", "").stdout
    assert TURN[0] in xcsh("--plain").stdout
    assert files() == before
