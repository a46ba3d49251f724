"""Slash commands and `!` commands."""

import json

import pytest

from tests.conftest import KEY
from tests.mock import Reply
from tests.sessions import Builder, messages_of, records_of, said, stored
from xcsh.runtime import commands


@pytest.fixture
def rig(mock, start):
    return start("-r", Builder().chat("first", "one", "second", "two").save())


def sent(mock):
    return json.dumps(mock.requests[-1].body["messages"][1:])


def test_help_lists_every_command(rig):
    rig.send("/help")
    assert [line.split()[0] for line in rig.notices[-1].splitlines()] == [*commands.COMMANDS, "!COMMAND"]


def test_an_unknown_command_is_refused_but_a_path_is_a_prompt(rig):
    assert "/help lists the commands" in rig.refused("/nonsense")
    rig.send("/etc/hosts is what?", " /new", "   ")
    assert rig.said[4::2] == ["/etc/hosts is what?", " /new"]


def test_resume_picks_and_esc_changes_nothing(rig):
    Builder(title="by name").chat("other").save()
    live, rig.answers = rig.live, [None]
    rig.send("/resume", f"/resume {rig.path}")
    assert (rig.live, rig.errors, rig.notices[-1]) == (live, [], "This is the live session already.")
    assert rig.refused("/resume nothing") == 'Session "nothing" not found.'
    rig.send("/resume by name")
    assert rig.said == ["other"]


def test_fork_offers_the_prompts_and_returns_the_chosen_one(rig):
    rig.answers = ["first"]
    rig.send("/fork")
    assert rig.questions == [("Fork before", ["first", "second"])]
    assert (rig.said, rig.editor, stored()) == ([], ["first"], [])
    assert "no prompt" in rig.refused("/fork")


def test_tree_branches_before_a_prompt_and_finds_the_way_back(rig, start):
    rig.answers, path = ["you: second", "agent: two"], rig.path
    rig.send("/tree")
    assert (said(rig.shown), rig.editor) == (["first", "one"], ["second"])
    rig.send("/model claude/two", "instead")
    assert rig.said == ["first", "one", "instead", "ack 1"]
    rig.send("/tree")
    assert rig.live.model.name == "chat/one"
    rig.runtime.close()
    again = start("-r", path)
    assert again.said == ["first", "one", "second", "two"]
    assert "1 turn on another branch; /tree shows every branch." in again.notices


def test_tree_can_go_before_the_first_prompt(rig):
    rig.answers = ["you: first"]
    rig.send("/tree", "afresh")
    assert rig.said == ["afresh", "ack 1"]


def test_with_no_terminal_lists_are_printed_or_name_the_argument(rig):
    rig.can_ask = False
    rig.send("/tree")
    assert "* agent: two" in rig.notices[-1]
    for name in ("/fork", "/model", "/thinking"):
        assert f"use {name} " in rig.refused(name)


def test_model_and_thinking_apply_to_the_next_request(rig, mock):
    rig.answers = ["chat/two", "low"]
    rig.send("/model", "/thinking", "go")
    assert (mock.requests[-1].body["model"], mock.requests[-1].body["reasoning_effort"]) == ("two", "low")
    rig.send("/thinking max")
    assert rig.notices[-1] == "Thinking: high (the model has no max)"
    assert "off, minimal" in rig.refused("/thinking hard")
    assert "not found" in rig.refused("/model no/such")


def test_model_lists_a_provider_and_nothing_earlier_touches_the_network(mock, start, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{mock.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    rig = start(answers=["openai/mock-other"])
    rig.send("/new", "/thinking low", "/session")
    assert mock.requests == []
    rig.send("/model", "go")
    assert [request.path for request in mock.requests] == ["/v1/models", "/v1/chat/completions"]
    assert mock.requests[-1].body["model"] == "mock-other"


def test_a_name_shows_and_one_given_early_waits_for_the_first_prompt(mock, start):
    rig = start()
    rig.send("/name Fix retries", "/name", "/session")
    assert (rig.notices[-2], stored()) == ("Name: Fix retries", [])
    assert "(not saved)" in rig.notices[-1]
    rig.send("go", "/session")
    assert all(fact in rig.notices[-1] for fact in (str(rig.path), rig.live.session.id, "2 messages"))
    assert "Fix retries" in [record.get("name") for record in records_of(rig.path)]


def test_export_writes_the_format_that_the_name_gives_and_never_overwrites(rig, project):
    rig.send("/export", '/export "a b.md"', "/export a.jsonl")
    assert "second" in next(project.glob("*.html")).read_text()
    assert "second" in (project / "a b.md").read_text()
    assert said(messages_of(project / "a.jsonl")) == rig.said
    assert "already exists" in rig.refused("/export a.jsonl")


def test_open_hands_off_a_saved_session_only(rig, start, home, monkeypatch):
    (home / "pi").touch(0o755)
    monkeypatch.setenv("PATH", str(home))
    assert "no file to hand off" in start().refused("/open")
    rig.send("/open")
    assert rig.runtime.finished and rig.runtime.handoff


def test_quit_finishes(rig):
    rig.send("/quit")
    assert rig.runtime.finished and not rig.runtime.handoff


def test_retry_asks_again_only_when_a_reply_is_missing(rig, mock):
    assert "No prompt is waiting" in rig.refused("/retry")
    mock.script = [Reply(status=400, error="not now")]
    rig.send("third", "/retry")
    assert mock.requests[0].body == mock.requests[1].body
    assert rig.said[-1] == "ack 2"


def test_commands_that_need_an_idle_agent_wait(rig, mock):
    mock.script = [Reply("half", hold=True)]
    rig.stream("go", "half")
    for line in ("/tree", "/compact", "/retry", "!true"):
        assert "at work" in rig.refused(line)


def test_completion_offers_commands_ids_models_and_levels(rig):
    def offers(text):
        return [line for line, _ in commands.completions(rig.runtime, text)]

    assert offers("/re") == ["/resume ", "/retry"]
    assert offers("/resume ") == [f"/resume {rig.live.session.id}"]
    assert offers("/model cl") == ["/model claude/one", "/model claude/two"]
    assert offers("/thinking h") == ["/thinking high"]


def test_a_shell_commands_record_waits_for_the_next_turn(rig, mock):
    before = rig.path.read_bytes()
    rig.send("!echo $((6 * 7))000; exit 3", "!!echo private")
    assert [message["output"] for message in rig.shown[-2:]] == ["42000\n", "private\n"]
    assert (rig.path.read_bytes(), mock.requests) == (before, [])
    rig.send("what happened?")
    assert [message["role"] for message in messages_of(rig.path)[4:7]] == ["bashExecution"] * 2 + ["user"]
    assert "42000" in sent(mock) and "status 3" in sent(mock) and "private" not in sent(mock)


def test_a_shell_command_stopped_by_a_switch_stays_with_its_session(rig, project):
    left = rig.path
    rig.type("!echo begun; touch ready; sleep 60")
    rig.wait((project / "ready").exists)
    rig.send("/new", "hello")
    assert {"cancelled": True, "output": "begun\n"}.items() <= messages_of(left)[-1].items()
    assert rig.said == ["hello", "ack 1"]


def test_a_prompt_typed_during_a_shell_command_follows_it(rig, mock):
    rig.type("!echo $((6 * 7))000")
    rig.send("and this?")
    assert rig.said[-2:] == ["and this?", "ack 1"] and "42000" in sent(mock)


def test_compact_keeps_the_last_exchange_and_the_whole_file(rig, mock):
    mock.script = [Reply("the gist")]
    rig.send("/compact the tests")
    assert "first" in sent(mock) and "the tests" in sent(mock) and "second" not in sent(mock)
    assert said(rig.shown) == ["the gist", "second", "two"]
    rig.send("third")
    assert "the gist" in sent(mock) and "first" not in sent(mock)
    assert said(messages_of(rig.path))[0] == "first"


def test_compacting_again_takes_in_the_last_exchange_too(rig, mock):
    rig.send("/compact", "/compact")
    assert "ack 1" in sent(mock) and "second" in sent(mock)
    assert rig.said == ["ack 2"]


@pytest.mark.parametrize("reply", [Reply(status=400, error="no"), Reply(" "), Reply("half", cut=True)])
def test_a_failed_compaction_changes_nothing(reply, rig, mock):
    before, mock.script = rig.path.read_bytes(), [reply]
    rig.send("/compact")
    assert (len(rig.errors), rig.path.read_bytes()) == (1, before)


def test_an_empty_session_has_nothing_to_compact(mock, start):
    rig = start()
    rig.send("/compact")
    assert (rig.notices, mock.requests) == (["There is nothing to compact."], [])


@pytest.mark.parametrize("provider", ["chat", "claude", "responses"])
def test_overflow_offers_compact_which_summarises_in_parts_and_answers_the_prompt(provider, mock, start):
    rig = start("-r", Builder().chat("long " * 600, "one").save(), "--model", f"{provider}/one")
    too_long = Reply(status=400, error="prompt is too long")
    mock.script = [too_long, too_long, Reply("part one"), Reply("the gist"), Reply("the answer")]
    rig.send("question")
    assert "/compact" in rig.errors[0] and len(mock.requests) == 1
    rig.send("/compact")
    assert "part one" in json.dumps(mock.requests[3].body)
    assert (list(filter(None, rig.said)), mock.refusals) == (["the gist", "question", "the answer"], [])
