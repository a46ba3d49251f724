"""A turn: the queues, approvals and plan mode."""

import json

import pytest

from tests.mock import Reply
from tests.sessions import Builder, messages_of, records_of, said

pytestmark = pytest.mark.usefixtures("mock")


def write(name):
    return "write", {"path": name, "content": "new"}


def test_the_prompt_is_on_disk_before_the_request_goes_out(start, mock):
    rig, mock.script = start(), [Reply(hold=True)]
    rig.type("question")
    assert said(messages_of(rig.path)) == ["question"]
    assert rig.path.stat().st_mode & 0o777 == 0o600


def test_steering_follows_the_running_tool_and_follow_ups_the_turn(start, mock, project):
    rig = start("--yes")
    waits = {"command": "touch ready; until [ -e go ]; do sleep 0.01; done; echo done"}
    mock.script = [Reply("on it", calls=[("bash", waits), write("skipped")]), Reply(calls=[write("made")])]
    rig.type("work")
    rig.wait((project / "ready").exists)
    rig.type("later 1", follow_up=True)
    rig.type("steer 1")
    rig.type("later 2", follow_up=True)
    rig.type("steer 2")
    (project / "go").touch()
    rig.settle()
    assert rig.said == [
        *("work", "on it", "done\n", "Not run: the user sent a message first.", "steer 1", "steer 2"),
        *("", "Wrote made.", "ack 3", "later 1", "ack 4", "later 2", "ack 5"),
    ]
    assert not (project / "skipped").exists()


def test_an_abort_keeps_the_part_returns_the_queue_and_the_session_goes_on(start, mock):
    rig, mock.script = start(), [Reply("half", hold=True)]
    rig.stream("question", "half")
    rig.type("queued")
    assert rig.live.abort() == "queued"
    rig.send("again")
    assert (said(messages_of(rig.path)), rig.errors) == (["question", "half", "again", "ack 2"], [])


def test_a_failed_turn_returns_what_was_queued(start, mock):
    rig, mock.script = start(), [Reply("half", hold=True, cut=True)]
    rig.stream("question", "half")
    rig.type("queued", follow_up=True)
    mock.release()
    rig.settle()
    assert (rig.editor, len(mock.requests)) == (["queued"], 1)


@pytest.mark.parametrize(
    ("call", "asks"),
    [
        (write("a"), True),
        (("edit", {"path": "inside", "edits": []}), True),
        (("bash", {"command": "true"}), True),
        (("read", {"path": "../shop-secrets"}), True),
        (("read", {"path": "~/shop-secrets"}), True),
        (("read", {"path": "link"}), True),
        (("read", {"path": "inside"}), False),
        (("todo_write", {"todos": []}), False),
    ],
)
def test_writing_running_and_reading_outside_ask_first_unless_yes(call, asks, start, mock, home, project):
    (project / "inside").touch()
    (project / "link").symlink_to(home / "shop-secrets")
    for flags in ([], ["--yes"]):
        rig, mock.script = start(*flags), [Reply(calls=[call])]
        rig.send("go")
        assert bool(rig.live.turn) == (asks and not flags)


def test_yes_and_no_answer_one_call_and_always_the_session(start, mock, project):
    rig, mock.script = start(), [Reply(calls=[write(name) for name in "abcd"])]
    rig.send("go", "y", "n", "a")
    assert sorted(path.name for path in project.iterdir()) == ["a", "c", "d"]
    assert rig.results[1] == ("The user did not allow this call.", True)
    mock.script = [Reply(calls=[write("e")])]
    rig.send("/new", "go")
    assert rig.live.turn.awaiting


def test_other_words_refuse_the_call_and_reach_the_model(start, mock, project):
    rig, mock.script = start(), [Reply(calls=[write("a"), write("b")])]
    rig.send("go", "yes, but call it c")
    assert (rig.said[-2:], list(project.iterdir())) == (["yes, but call it c", "ack 2"], [])


def test_an_abort_at_the_question_closes_the_call(start, mock, project):
    rig, mock.script = start(), [Reply(calls=[write("a")])]
    rig.send("go")
    rig.live.abort()
    assert (rig.results, list(project.iterdir())) == ([("[Stopped by the user.]", True)], [])


def test_plan_mode_allows_reading_only_even_with_yes(start, mock, project):
    (project / "notes").write_text("read me")
    rig = start("--yes")
    mock.script = [Reply(calls=[write("a"), ("bash", {"command": "touch b"}), ("read", {"path": "notes"})])]
    rig.send("/plan", "go")
    assert [tool["function"]["name"] for tool in mock.requests[0].body["tools"]] == ["read", "todo_write"]
    assert rig.results == [("Plan mode allows reading only.", True)] * 2 + [("read me", False)]
    mock.script = [Reply(calls=[write("c")])]
    rig.send("/plan", "now")
    assert sorted(path.name for path in project.iterdir()) == ["c", "notes"]


def test_plan_mode_stops_a_call_that_was_already_asking(start, mock, project):
    rig, mock.script = start(), [Reply(calls=[write("a")])]
    rig.send("go", "/plan", "y")
    assert list(project.iterdir()) == []


@pytest.mark.parametrize("provider", ["chat", "claude", "responses"])
@pytest.mark.parametrize("ending", [{"stop": "length"}, {"cut": True}])
def test_calls_of_an_unfinished_reply_never_run_and_none_stays_open(provider, ending, start, mock, project):
    rig = start("--yes", "--model", f"{provider}/one")
    mock.script = [Reply("text", calls=[write("a"), write("b")], **ending)]
    rig.send("go")
    _, reply, *results = messages_of(rig.path)
    calls = [block["id"] for block in reply["content"][1:]]
    assert calls == [result["toolCallId"] for result in results]
    assert len(calls) == (2 if "stop" in ending else 0)
    rig.send("again")
    assert (list(project.iterdir()), mock.refusals) == ([], [])


def test_agents_md_joins_the_system_prompt_unless_it_leads_outside(start, mock, home, project):
    (project / "AGENTS.md").write_text("Indent with tabs.")
    rig = start()
    rig.send("go")
    assert "Indent with tabs." in mock.requests[-1].body["messages"][0]["content"]
    (project / "AGENTS.md").rename(home / "private")
    (project / "AGENTS.md").symlink_to(home / "private")
    rig.send("again")
    assert "Indent with tabs." not in json.dumps(mock.requests[-1].body)


def test_todos_of_an_oh_my_pi_session_are_stored_where_it_reads_them(start, mock):
    rig = start("-r", Builder("omp").chat("a", "b").save())
    mock.script = [Reply(calls=[("todo_write", {"todos": [{"content": "ship"}]})])]
    rig.send("go")
    (edit,) = [record for record in records_of(rig.path) if record.get("customType") == "user_todo_edit"]
    assert edit["data"]["phases"][0]["tasks"][0]["content"] == "ship"


def test_turns_that_another_program_added_reach_the_model(start, mock):
    builder = Builder().chat("a", "b")
    rig = start("-r", builder.save())
    builder.grow(lambda builder: builder.chat("theirs", "yes"))
    rig.send("mine")
    assert said(mock.requests[0].body["messages"][1:]) == ["a", "b", "theirs", "yes", "mine"]
    assert said(rig.shown) == ["a", "b", "theirs", "yes", "mine", "ack 1"]
