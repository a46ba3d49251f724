"""What comes back with a session, and that opening one stores nothing."""

import json

import pytest

from tests.mock import Reply
from tests.runtime.rig import session_files
from tests.sessions import Builder, records_of, version_1


@pytest.fixture(params=["at start-up", "on a switch"])
def resume(request, mock, start):
    def resume(path):
        if request.param == "at start-up":
            return start("-r", path)
        rig = start()
        rig.send("/model responses/two", "/thinking minimal", "/plan", f"/resume {path}")
        return rig

    return resume


def kinds(path):
    return [record["type"] for record in records_of(path)]


def test_model_level_todos_and_mode_come_back(resume, mock, start):
    first = start()
    mock.script = [Reply(calls=[("todo_write", {"todos": [{"content": "ship", "status": "in_progress"}]})])]
    first.send("go", "/model claude/two", "/thinking high", "/plan")
    path = first.path
    first.runtime.close()
    live = resume(path).live
    assert (live.model.name, live.thinking, live.planning) == ("claude/two", "high", True)
    assert [task["content"] for task in live.context.todos[0]["tasks"]] == ["ship"]


def test_a_session_without_settings_gets_the_defaults(resume, config_dir):
    (config_dir / "config.toml").write_text('model = "claude/one"\nthinking = "low"\n')
    live = resume(Builder().user("hello").save()).live
    assert (live.model.name, live.thinking, live.planning, live.context.todos) == (
        "claude/one",
        "low",
        False,
        [],
    )


def test_paused_plan_mode_comes_back_and_does_not_restrict(resume):
    live = resume(Builder("omp").chat("a", "b").add("mode_change", mode="plan_paused").save()).live
    assert (live.context.mode, live.planning) == ("plan_paused", False)


def test_the_model_is_the_later_of_the_last_default_change_and_the_last_reply(resume):
    builder = Builder().add("model_change", model="claude/one").user("a").reply("b", model="chat/two")
    builder.add("model_change", model="responses/one", role="smol")
    assert resume(builder.save()).live.model.name == "chat/two"


def test_a_fallback_model_is_announced_and_not_stored_as_a_choice(resume):
    path = Builder().user("a").reply("b", model="gone/away").save()
    rig = resume(path)
    assert "Model gone/away is not set up here; using chat/one instead." in rig.notices
    rig.send("/name kept")
    assert "model_change" not in kinds(path)


@pytest.mark.parametrize(("agent", "clamped"), [("pi", "high"), ("omp", "low")])
def test_a_level_that_the_model_lacks_is_clamped_as_the_owner_would(agent, clamped, resume, config_dir):
    registry = json.loads((config_dir / "models.json").read_text())
    registry["providers"]["chat"]["models"][0]["thinkingLevelMap"] = {"medium": None}
    (config_dir / "models.json").write_text(json.dumps(registry))
    path = Builder(agent).add("thinking_level_change", thinkingLevel="medium").chat("a", "b").save()
    assert resume(path).live.thinking == clamped


@pytest.mark.parametrize("kind", ["pi", "omp", "xcsh", "version 1"])
def test_opening_writes_nothing(kind, resume):
    builder = Builder(kind) if kind != "version 1" else Builder()
    builder.user("hello")
    path = (version_1(builder) if kind == "version 1" else builder).save()
    before, stamp = session_files(), path.stat().st_mtime_ns
    rig = resume(path)
    rig.send("/session", "/new")
    rig.runtime.close()
    assert (session_files(), path.stat().st_mtime_ns) == (before, stamp)


def test_the_default_level_is_stored_with_the_first_real_write(resume):
    path = Builder().chat("a", "b").save()
    resume(path).send("c")
    assert kinds(path)[3:] == ["thinking_level_change", "message", "message"]


def test_flags_overrule_the_session_at_start_up_and_set_up_new_ones(mock, start):
    path = Builder().add("thinking_level_change", thinkingLevel="low").chat("a", "b").save()
    rig = start("-r", path, "--model", "claude/two", "--thinking", "high")
    for line in ("c", "/new"):
        rig.send(line)
        assert (rig.live.model.name, rig.live.thinking) == ("claude/two", "high")
    assert start("-r", path).live.thinking == "high"


def test_a_default_model_that_is_not_set_up_is_named(mock, start, config_dir):
    (config_dir / "config.toml").write_text('model = "gone/away"\n')
    rig = start()
    assert (rig.errors, rig.live.model.name) == (
        ["The model in config.toml, gone/away, is not set up."],
        "chat/one",
    )


def test_no_session_survives_every_switch(mock, start, home):
    other, outside = Builder().chat("a", "b").save(), Builder().chat("c", "d").save(home / "outside.jsonl")
    before, rig = session_files(), start("--no-session", answers=["hello"])
    for line in ("/name x", "/new", f"/resume {other}", "/fork", "/clone", f"/import {outside}", "/compact"):
        rig.send(line, "hello", "/plan", "/name named")
        assert rig.said[-2] == "hello"
    rig.runtime.close()
    assert session_files() == before
    assert not (home / ".xcsh").exists()
