"""Finding, naming and resuming Claude Code's sessions. What they say is in test_claude_history."""

import json
import tracemalloc
from pathlib import Path

import pytest

from tests.conftest import xcsh_json
from tests.sources.claude_store import ID, Chat, text, use
from xcsh.catalog.stores import Stores
from xcsh.sources.claude import ClaudeSource
from xcsh.sources.source import WHOLE_FILE
from xcsh.sources.tally import summarise


def chat(**given):
    return Chat(**given).user("ask").attachment().reply("answer")


def whole(path):
    return summarise(path, ClaudeSource().entries(path)).row


def found(**hints):
    return [session.path for session in ClaudeSource().find(**hints)]


def test_the_variable_moves_the_store(home, monkeypatch):
    chat().save()
    moved = chat().save(store=home / "moved")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "moved"))
    assert found() == [moved]


def test_sub_agents_warm_ups_and_files_without_a_conversation_are_no_rows():
    Chat().user("Warmup", isSidechain=True).reply("ready", isSidechain=True).save("agent-a1.jsonl")
    chat().save(f"{ID}/subagents/agent-a2.jsonl")
    empty = [
        Chat("1"),
        Chat("2").note("custom-title", customTitle="named").note("mode"),
        Chat("3").command("/model", "opus").user("<local-command-stdout>Set</local-command-stdout>"),
        Chat("4").user("Warmup", isSidechain=True),
    ]
    assert [ClaudeSource().head(each.save()).messages for each in empty] == [0, 0, 0, 0]
    chat().save()
    assert [row["id"] for row in xcsh_json("list", "--all")] == [ID]


def test_a_sub_agent_opens_by_its_path():
    path = Chat().user("job", isSidechain=True).save(f"{ID}/subagents/agent-a2.jsonl")
    row = Stores().row_at(path)
    assert (row.id, row.first) == ("agent-a2", "job")


@pytest.mark.parametrize("cwd", ["/w/a_b.c", "/w/" + "long/" * 60])
def test_the_hints_leave_out_other_projects_and_ids(cwd):
    path = chat(cwd=cwd).save()
    chat(id="other", cwd="/elsewhere").save()
    assert found(usual_for=cwd) == found(id_start="C1A0") == [path]
    assert ClaudeSource().lies_outside(path, {"/elsewhere"}) and not ClaudeSource().lies_outside(path, {cwd})


def test_the_first_folder_and_the_last_git_branch_count():
    path = Chat(cwd="/é").user("ask").reply("answer", cwd="/later", gitBranch="topic").save()
    header = next(ClaudeSource().entries(path))
    assert (header["cwd"], header["gitBranch"]) == ("/é", "topic")
    assert not ClaudeSource().lies_outside(path, {"/é"})


def test_a_given_title_beats_a_generated_one_which_beats_a_summary_of_this_file():
    def titles():
        path = session.save()
        return {whole(path).title, ClaudeSource().head(path, WHOLE_FILE).title}

    session = Chat().note("summary", summary="foreign", leafUuid="x").user("ask").reply("answer")
    assert titles() == {""}
    session.records.insert(0, {"type": "summary", "summary": "own", "leafUuid": "u1"})
    assert titles() == {"own"}
    session = chat().note("ai-title", aiTitle="generated")
    assert titles() == {"generated"}
    session.note("custom-title", customTitle="old").note("custom-title", customTitle="given")
    session.note("ai-title", aiTitle="later")
    assert titles() == {"given"}


def test_the_head_finds_a_prompt_after_commands_and_bulk():
    session = Chat().command("/init").attachment(content="x" * 2_000_000).reply("done")
    path = session.command("/review", "the cart").reply("fine").user("more").save()
    assert ClaudeSource().head(path).first == whole(path).first == "/review the cart"


def test_the_file_name_is_the_id_and_a_branch_is_a_fork():
    path = Chat().user("ask", sessionId="older", forkedFrom={"sessionId": "older"}).save()
    assert (whole(path).id, whole(path).forked) == (ID, True)


def test_what_claude_cannot_find_by_id_is_resumed_by_path(home):
    def arguments(path):
        row = Stores().row_at(str(path))
        return row.id, ClaudeSource().launches(row, {})[0].arguments_for(row)

    (home / "copy.jsonl").write_bytes(chat().bytes())
    odd = chat().save("--help.jsonl")
    assert arguments(chat().save()) == (ID, ["claude", "--resume", ID])
    assert arguments(home / "copy.jsonl") == (ID, ["claude", "--resume", str(home / "copy.jsonl")])
    assert arguments(odd) == ("help", ["claude", "--resume", odd])


def test_a_file_saved_by_an_editor_reads_like_a_clean_one():
    session = chat().attachment().user("again", parentUuid="u1").note("api-request-blob", message={})
    path = session.save()
    clean = list(ClaudeSource().entries(path))
    respaced = "\r\n\r\n".join(json.dumps(record, sort_keys=True) for record in session.records)
    Path(path).write_bytes(respaced.encode("utf-8-sig"))
    assert list(ClaudeSource().entries(path)) == clean and len(clean) == 4


def test_a_torn_line_is_named_and_the_chain_goes_on():
    path = Path(chat().user("more").save())
    path.write_bytes(path.read_bytes().replace(b'"skill_listing"},', b"\n"))
    session = ClaudeSource().load(ClaudeSource().head(str(path)))
    assert len(session.branch(session.leaf)) == 3 and "(first: 2)" in session.damage


def test_a_skim_leaves_out_long_output_and_agrees_with_a_whole_reading():
    session = chat().reply(use("c1")).result("c1", "needle " * 1000).reply(use("c2"))
    session.result("c2", "other " * 1000).records[-1]["message"]["content"].append(text("and then"))
    path = session.reply(use("c3")).result("c3", "needle " * 1000, toolUseResult="needle").save()
    assert "needle" not in str(list(ClaudeSource().skim(path)))
    assert ClaudeSource().summary(path) == summarise(path, ClaudeSource().entries(path))


def test_bulk_is_neither_kept_nor_a_hit():
    session = chat().reply(use("c", command="ls")).result("c", "out", toolUseResult="needle " * 20_000)
    for _ in range(50):
        session.attachment(content="needle " * 20_000).line(type="progress", data="needle " * 20_000)
        session.note("api-request-blob", message={"role": "user", "content": "needle " * 20_000})
    path = session.save()
    tracemalloc.start()
    entries = list(ClaudeSource().entries(path))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "needle" not in str(entries) and peak < 3_000_000
    assert list(ClaudeSource().entries_holding(path, ["absent"])) == []
