"""The one path that replaces the live session."""

import os
import subprocess

import pytest

from tests.conftest import need
from tests.mock import Reply
from tests.runtime.rig import Rig, session_files, write_hook
from tests.sessions import Builder, messages_of, records_of, said, stored
from xcsh.catalog import bookmarks
from xcsh.runtime import opening
from xcsh.runtime.lifecycle import Runtime
from xcsh.runtime.live import LiveSession, StaleSessionError
from xcsh.session import locks
from xcsh.session.writer import Writer

STEPS = {
    "prepare": (opening.Opener, "_writer"),
    "abort": (LiveSession, "abort"),
    "flush": (Writer, "flush"),
    "before_invalidate": (Rig, "before_invalidate"),
    "dispose": (LiveSession, "dispose"),
    "chdir": (os, "chdir"),
    "build": (Runtime, "_build"),
    "bookmark": (bookmarks, "write"),
    "restore": (LiveSession, "restore_settings"),
    "rebind": (Rig, "rebind"),
}
WAYS = ["new", "resume", "fork", "clone", "import"]


@pytest.fixture
def old():
    builder = Builder().chat("first", "one", "second", "two")
    builder.save()
    return builder


@pytest.fixture
def lines(old, home):
    return {
        "new": "/new",
        "resume": f"/resume {Builder().chat('other', 'yes').save()}",
        "fork": f"/fork {old.entries[2]['id']}",
        "clone": "/clone",
        "import": f"/import {Builder().chat('foreign', 'yes').save(home / 'outside.jsonl')}",
    }


def before_each_call(monkeypatch, owner, name, action):
    real = getattr(owner, name)

    def wrapped(*arguments, **options):
        action(*arguments, **options)
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, wrapped)


@pytest.mark.parametrize("way", WAYS)
def test_every_way_takes_the_same_steps_in_the_same_order(way, old, lines, mock, start, monkeypatch):
    rig, log = start("-r", old.path), []
    leaf, before = rig.live.session.leaf, str(old.path)
    for step, (owner, name) in STEPS.items():
        before_each_call(monkeypatch, owner, name, lambda *_, step=step, **__: log.append(step))
    before_each_call(
        monkeypatch, rig.runtime.hooks, "emit", lambda name, **fields: log.append((name, fields))
    )
    before_each_call(monkeypatch, rig, "say", log.append)
    rig.send(lines[way])

    after, argument = str(rig.path), lines[way].partition(" ")[2]
    reason, ask, notice, history = {
        "new": ("new", {"reason": "new", "target": None}, "New session", []),
        "resume": ("resume", {"reason": "resume", "target": argument}, "Resumed session", ["other", "yes"]),
        "import": (
            "resume",
            {"reason": "resume", "target": argument},
            "Imported session",
            ["foreign", "yes"],
        ),
        "fork": ("fork", {"entry_id": argument, "position": "before"}, "Forked session", ["first", "one"]),
        "clone": ("fork", {"entry_id": leaf, "position": "at"}, "Forked session", said(messages_of(before))),
    }[way]
    assert log == [
        ("session_before_fork" if reason == "fork" else "session_before_switch", {"session": before, **ask}),
        *("prepare", "abort", "flush"),
        ("session_shutdown", {"session": before, "reason": reason, "target": after}),
        *("before_invalidate", "dispose", "chdir", "build", "bookmark"),
        ("session_switch", {"session": after, "reason": reason, "previous": before}),
        "restore",
        ("session_start", {"session": after, "reason": reason, "previous": before}),
        "rebind",
        notice,
    ]
    assert said(rig.shown) == history
    assert rig.editor == ["second"] * (way == "fork")
    assert not locks.is_held(before)


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("way", WAYS)
def test_a_failing_step_leaves_the_old_session_alive(
    way, step, old, lines, mock, start, monkeypatch, project
):
    rig, failures = start("-r", old.path), [RuntimeError("it broke")]
    before = session_files()

    def fail_once(*_, **__):
        if failures:
            raise failures.pop()

    before_each_call(monkeypatch, *STEPS[step], fail_once)
    assert "it broke" in rig.refused(lines[way])
    assert session_files() == before
    assert [path for path in before if locks.is_held(path)] == [old.path]
    assert bookmarks.read(rig.runtime.project).path == str(old.path)
    rig.send("third")
    assert (
        said(messages_of(old.path)) == said(rig.shown) == ["first", "one", "second", "two", "third", "ack 1"]
    )


def test_a_failed_switch_to_another_project_comes_back_to_this_folder(old, start, home, project, monkeypatch):
    (home / "lab").mkdir()
    other, rig, handles = Builder(cwd=home / "lab").chat("other").save(), start("-r", old.path), []

    def fail_there(live):
        if live.cwd != str(project):
            handles.append(live)
            raise OSError("it broke")

    before_each_call(monkeypatch, rig, "rebind", fail_there)
    rig.refused(f"/resume {other}")
    assert os.getcwd() == rig.live.cwd == str(project)
    with pytest.raises(StaleSessionError):
        handles[0].deliver("late")


@pytest.mark.parametrize("way", [*WAYS, "recover"])
def test_a_hook_can_cancel_and_the_reply_streams_on(way, old, lines, mock, start, project):
    write_hook("no.py", "session_before_switch = session_before_fork = lambda event: {'cancel': True}")
    (project / "broken.jsonl").write_text("not a session\n")
    rig = start("-r", old.path, "--recover")
    mock.script = [Reply("still here", hold=True)]
    rig.stream("third", "still here")
    live, before = rig.live, session_files()
    rig.type(lines.get(way, "/resume broken.jsonl"))
    assert rig.notices[-1] == "Cancelled by a hook; nothing has changed."
    assert (rig.live, session_files()) == (live, before)
    assert rig.runtime.new() is False
    mock.release()
    rig.settle()
    assert messages_of(old.path)[-1]["stopReason"] == "stop"


def test_a_replaced_session_raises_when_used(mock, start, project):
    rig = start()
    stale = rig.live
    rig.send("/new")
    uses = [
        lambda: stale.session,
        lambda: stale.deliver("late"),
        lambda: stale.set_thinking("low"),
        lambda: stale.check_idle(),
    ]
    for use in uses:
        with pytest.raises(StaleSessionError):
            use()
    assert not session_files()


@pytest.mark.parametrize("provider", ["chat", "claude", "responses"])
def test_a_switch_in_mid_reply_saves_the_part_and_returns_the_queues(provider, old, mock, start):
    rig, before = start("--model", f"{provider}/one"), old.path.read_bytes()
    mock.script = [Reply("half a rep", hold=True)]
    rig.stream("question", "half a rep")
    left = rig.path
    rig.type("steer")
    rig.type("later", follow_up=True)
    rig.send(f"/resume {old.id}")
    rig.wait(lambda: mock.disconnects == 1)
    assert said(messages_of(left)) == ["question", "half a rep"]
    assert messages_of(left)[-1]["stopReason"] == "aborted"
    assert rig.editor == ["steer\n\nlater"]
    assert said(rig.shown) == rig.said == ["first", "one", "second", "two"]
    assert (old.path.read_bytes(), rig.errors) == (before, [])


def test_a_switch_in_mid_tool_closes_every_call_and_leaves_no_child(mock, start, project):
    need("ps")
    rig, pid_file = start("--yes"), project / "pid"
    slow = {"command": "echo begun; sleep 60 & echo $! > pid.tmp; mv pid.tmp pid; wait"}
    mock.script = [Reply(calls=[("bash", slow), ("write", {"path": "never", "content": ""})])]
    rig.type("go")
    rig.wait(pid_file.exists)
    left = rig.path
    rig.send("/new")
    _, reply, *results = messages_of(left)
    assert [result["toolCallId"] for result in results] == [call["id"] for call in reply["content"]]
    assert all(result["isError"] for result in results)
    assert "begun" in said(results)[0]
    state = ["ps", "-o", "stat=", "-p", pid_file.read_text().strip()]
    rig.wait(lambda: subprocess.run(state, capture_output=True).stdout.strip()[:1] in (b"", b"Z"))
    assert (rig.shown, stored(), (project / "never").exists()) == ([], [left], False)


def test_a_fork_records_its_parent_and_carries_artifacts(old, start):
    old.path.with_suffix("").mkdir()
    (old.path.with_suffix("") / "0.bash.log").write_text("output")
    before, rig = old.path.read_bytes(), start("-r", old.path)
    rig.send("/clone")
    assert records_of(rig.path)[0]["parentSession"] == str(old.path)
    assert (rig.path.with_suffix("") / "0.bash.log").read_text() == "output"
    assert old.path.read_bytes() == before


def test_a_fork_before_anything_but_a_prompt_is_refused(old, start):
    rig = start("-r", old.path)
    for entry in (old.entries[1]["id"], "nonsense"):
        assert rig.refused(f"/fork {entry}") == "Invalid entry ID for forking"
    assert (rig.path, stored()) == (old.path, [])


def test_importing_twice_makes_two_sessions_and_a_bad_file_none(start, home):
    source, rig = Builder(cwd="/elsewhere").chat("foreign", "yes"), start()
    source.save(home / "my file.jsonl")
    (home / "bad.jsonl").write_text('{"a":1}\n')
    assert "not a session" in rig.refused("/import ~/bad.jsonl")
    assert "No such file" in rig.refused("/import missing.jsonl")
    assert stored() == []
    rig.send("/import '~/my file.jsonl'", "/import ~/my file.jsonl")
    headers = [records_of(path)[0] for path in stored()]
    assert [header["id"] == source.id for header in headers] == [True, False]
    assert {header["cwd"] for header in headers} == {os.getcwd()}


def test_turns_that_their_file_will_not_take_are_saved_in_another(old, mock, start, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Writer, "_append", full)
    rig = start("-r", old.path)
    rig.send("third")
    assert "Not saved yet: No space left" in rig.errors[0]
    assert "The whole session is in" in rig.runtime.close()[0]
    assert rig.runtime.unsaved
    assert start("-c").said[-2:] == ["third", "ack 1"]


def test_leaving_in_mid_reply_saves_it_and_names_what_was_not_sent(mock, start):
    rig, mock.script = start(), [Reply("half", hold=True)]
    rig.stream("question", "half")
    rig.type("queued")
    assert rig.runtime.close() == ["Not sent: queued"]
    assert said(messages_of(*stored())) == ["question", "half"]
