"""A skim passes over most bytes of a file, and must tell what a whole reading does."""

import json
import random
import subprocess
import sys
from pathlib import Path
from unittest.mock import ANY

import pytest

from tests.bench import store
from tests.bench.words import Text
from tests.sessions import Builder, call, text
from tests.sources import claude_store, codex_store
from xcsh.session import records
from xcsh.sources import jsonl
from xcsh.sources.pi import PiSource
from xcsh.sources.registry import new_source
from xcsh.sources.tally import summarise

AGENTS = ("claude", "codex")
OUTPUTS = ("ok", "", "a list,", 'say "hi",\\', '"is_error":false}]},"uuid":"x"', "é中\u2028\n")


def output(rng):
    return rng.choice(OUTPUTS) * rng.choice((1, 900))


def claude_session(rng):
    """The file, and the names of the files that it really edited."""
    chat, edited = claude_store.Chat(cwd="/p").user("go"), []
    for number in range(12):
        call_id, failed, is_edit = f"c{number}", rng.random() < 0.4, rng.random() < 0.5
        if is_edit:
            call = claude_store.use(call_id, rng.choice(("Edit", "Write")), file_path=f"f{number}")
        else:
            call = claude_store.use(call_id, command=f"make {number}")
        chat.reply("first", {"id": f"m{number}"}).reply(call, {"id": f"m{number}"})
        chat.result(call_id, output(rng), failed)
        chat.records[-1] = with_second_copy(chat.records[-1], output(rng))
        block = chat.records[-1]["message"]["content"][0]
        if not failed and rng.random() < 0.5:
            del block["is_error"]
        if is_edit and not failed:
            edited.append(f"/p/f{number}")
        if rng.random() < 0.3:
            chat.attachment(content=output(rng)).user(f"and {number}")
    chat.note("cost-state", totalCostUSD=rng.random())
    return Path(chat.save()), edited


def with_second_copy(record, copy):
    place = {key: record.pop(key) for key in ("cwd", "sessionId", "gitBranch")}
    return record | {"toolUseResult": {"stdout": copy}} | place


def codex_session(rng):
    rollout, edited = codex_store.Rollout(cwd="/p", legacy=rng.random() < 0.5).user("go"), []
    for number in range(12):
        call_id, failed, is_edit = f"c{number}", rng.random() < 0.4, rng.random() < 0.5
        patch = f"*** Begin Patch\n*** Add File: f{number}\n+b\n*** End Patch"
        if not is_edit:
            rollout.call(call_id, "exec_command", cmd=f"make {number}")
        elif rng.random() < 0.5:
            rollout.call(call_id, "apply_patch", input=patch)
        else:
            rollout.call(call_id, "shell", command=["apply_patch", patch])
        failure = rng.choice(("patch rejected: ", "Exit code: 1\nOutput:\n"))
        rollout.result(call_id, (failure if failed else "Exit code: 0\nOutput:\n") + output(rng))
        if not is_edit and rng.random() < 0.2:
            rollout.lines[-1]["metadata"] = {"compaction_output": True}
        rollout.usage(codex_store.tokens(9 * number + 9, 2, number + 1), codex_store.tokens(9, 2, 1))
        if is_edit and not failed:
            edited.append(f"/p/f{number}")
        if rng.random() < 0.3:
            rollout.reply("done").user(f"and {number}")
    return rollout.save(), edited


SESSIONS = {"claude": claude_session, "codex": codex_session}


def resaved(line, rng):
    record = json.loads(line)
    how = rng.choice(({}, {"sort_keys": True, "separators": (",", ":")}, {"ensure_ascii": False}))
    again = rng.choice((line.rstrip(), json.dumps(record, **how).encode()))
    return again + rng.choice((b"\n", b"\r\n", b"\n\n"))


def damaged(line, rng):
    """Lost, written twice, cut short, cut short with the next line joined on, or partly zeroed."""
    cut = rng.randrange(len(line))
    zeroed = line[:cut] + bytes(len(line[cut : cut + 40])) + line[cut + 40 :]
    return rng.choice((b"", line + line, line[:cut] + b"\n", line[:cut], zeroed))


def skimmed(agent, path):
    return new_source(agent).summary(str(path))


def whole(agent, path):
    return summarise(str(path), new_source(agent).entries(str(path)))


def check_variants(agent, path, rng, monkeypatch):
    first, *lines = path.read_bytes().splitlines(keepends=True)
    clean, entries = skimmed(agent, path), list(new_source(agent).entries(str(path)))
    assert clean == whole(agent, path)
    with monkeypatch.context() as patch:
        read = jsonl.read
        patch.setattr(jsonl, "read", lambda path, _, on_damage: read(path, None, on_damage))
        assert entries == list(new_source(agent).entries(str(path))), "with every line parsed"

    path.write_bytes(b"\xef\xbb\xbf" + b"".join(resaved(line, rng) for line in (first, *lines)))
    assert skimmed(agent, path) == clean
    for _ in range(3):
        path.write_bytes(first + b"".join(damaged(x, rng) if rng.random() < 0.15 else x for x in lines))
        assert skimmed(agent, path) == whole(agent, path)
    return clean


@pytest.mark.parametrize("agent", AGENTS)
def test_a_skim_agrees_on_failed_edits_and_odd_output(agent, monkeypatch):
    for seed in range(25):
        rng = random.Random(seed)
        path, edited = SESSIONS[agent](rng)
        summary = check_variants(agent, path, rng, monkeypatch)
        assert summary.edited == sorted(edited)
        assert summary.commands and summary.row.tokens
        assert bool(summary.row.cost) == (agent == "claude")


@pytest.mark.parametrize("agent", AGENTS)
def test_a_skim_agrees_on_a_generated_store(home, agent, monkeypatch):
    rng = random.Random(1)
    store.generate(home, agent, store.Shape(count=20, median=20_000, sigma=0.5, big=100_000), Text(rng))
    paths = sorted(found.path for found in new_source(agent).find())
    assert len(paths) == 20
    for path in paths:
        check_variants(agent, Path(path), rng, monkeypatch)


def test_a_skim_of_pi_agrees_however_the_file_was_saved(home):
    rng, source = random.Random(1), PiSource()
    store.generate(home, "pi", store.Shape(count=20, median=20_000, sigma=0.5, big=100_000), Text(rng))
    paths = sorted(found.path for found in source.find())
    assert len(paths) == 20
    for path in paths:
        clean = source.summary(path)
        assert clean == summarise(path, source.entries(path))
        first, *lines = Path(path).read_bytes().splitlines(keepends=True)
        Path(path).write_bytes(first + b"".join(resaved(line, rng) for line in lines))
        assert source.summary(path) == clean


def test_a_skim_of_pi_keeps_a_reply_that_follows_a_torn_one_on_its_line(home):
    rng, source = random.Random(1), PiSource()
    store.generate(home, "pi", store.Shape(count=20, median=20_000, sigma=0.5, big=100_000), Text(rng))
    path = Path(min(found.path for found in source.find()))
    lines = path.read_bytes().splitlines(keepends=True)
    said = source.summary(str(path)).said
    last_reply = next(message for message in reversed(said) if message.role == "assistant")
    at = next(at for at, line in enumerate(lines) if f'"id":"{last_reply.entry}"'.encode() in line)
    lines.insert(at, lines[at][: lines[at].index(b'"content":[') + 20])
    path.write_bytes(b"".join(lines))
    assert source.summary(str(path)).said == said


LIKE_JSON = ("", "plain", "{", "}", '"}]', '"},{"type":"text","text":"', "}},{", "\\", "é\n")


def pi_session_that_looks_like_its_own_format(rng):
    builder = Builder()
    for number in range(30):
        odd = rng.choice(LIKE_JSON) + rng.choice(LIKE_JSON)
        blocks = [
            {"type": "thinking", "thinking": odd},
            call(f"r{number}", "read", path=odd),
            call(f"n{number}", "read", of=[{"inner": {}}, text("only an argument")]),
            call(f"b{number}", command=f"make {odd}"),
            text(f"reply {number} {odd}"),
        ]
        prompt = [text(odd), text(f"prompt {number}")][: rng.randint(1, 2)]
        builder.message("user", content=prompt).reply(*rng.sample(blocks, rng.randint(0, 5)))
    return builder


def test_a_skim_of_pi_passes_over_only_thinking_and_reads():
    for seed in range(20):
        path = str(pi_session_that_looks_like_its_own_format(random.Random(seed)).save())
        summary = PiSource().summary(path)
        assert summary == summarise(path, PiSource().entries(path)) and summary.commands


def test_a_skim_of_pi_gives_no_words_to_a_torn_message():
    thought = {"type": "thinking", "thinking": "hm"}
    for builder in (
        Builder().user("go").reply(thought, call("c", "read", path="f"), "one").reply(thought, "two"),
        Builder().user("go").user("one").user("two"),
    ):
        path = builder.save()
        *before, torn, following = path.read_bytes().splitlines(keepends=True)
        for cut in range(1, len(torn) - 1):
            path.write_bytes(b"".join([*before, torn[:cut], following]))
            assert PiSource().summary(str(path)).said[-1] == (builder.leaf, ANY, "two")


def test_a_request_counts_once_however_its_reply_is_spread():
    chat, same = claude_store.Chat().user("go"), {"id": "m"}
    chat.reply("one", same, requestId="r").reply(claude_store.use("c"), same, requestId="r").result("c", "ok")
    chat.attachment("queued_command", prompt="meanwhile").reply("two", same, requestId="r")
    path = chat.user("more").reply("three", same, requestId="next").save()
    once = sum(claude_store.USAGE.values())
    assert skimmed("claude", path).row.tokens == whole("claude", path).row.tokens == 2 * once


@pytest.mark.parametrize("agent", AGENTS)
def test_a_skim_does_not_parse_the_long_output_of_a_command(agent, monkeypatch):
    {"claude": claude_store, "codex": codex_store}[agent].write("go", "ls", "needle " * 900, "done")
    (found,) = new_source(agent).find()
    parsed, parse = [], records.parse
    monkeypatch.setattr(records, "parse", lambda line: parsed.append(line) or parse(line))
    assert skimmed(agent, found.path).row.messages == 4
    assert parsed and not any(b"needle" in line for line in parsed)


@pytest.mark.parametrize("agent", AGENTS)
def test_finding_sessions_loads_no_reader(agent):
    SESSIONS[agent](random.Random(1))
    code = (
        "import sys; from xcsh.sources.registry import new_source;"
        f"print(len(list(new_source({agent!r}).find())), 'xcsh.sources.transcript' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1 False\n"
