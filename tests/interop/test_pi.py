"""pi's own session code loads what xcsh writes."""

import pytest

from tests.conftest import need, xcsh
from tests.interop import pi
from tests.mock import Reply
from tests.sessions import Builder, call, said, version_1
from xcsh.catalog.recent import recent
from xcsh.catalog.scopes import Project
from xcsh.catalog.stores import Stores

HISTORY = ["first", "looking", "output", "one", "second", "two"]


@pytest.fixture
def load(home):
    """All the files go through one start of node."""
    need("pi", "node")

    def load(*paths):
        loaded = pi.load(paths, home / "pi-home")
        assert [session.get("error") for session in loaded] == [None] * len(paths)
        return loaded

    return load


def histories(loaded):
    return [said(session["messages"]) for session in loaded]


def built(agent="pi", **options):
    builder = (
        Builder(agent, **options).user("first").reply("looking", call("c", command="ls"), stop="toolUse")
    )
    return builder.result("c", "output").reply("one").chat("second", "two")


def dialects():
    """Saved files with the same history, in each form that pi has written."""
    second = built(version=2)
    branched = built().at(3).chat("detour", "dead end").at(5).add("label", targetId="e0000000", label="start")
    torn = built().save()
    torn.write_bytes(torn.read_bytes() + b'{"type":"mess')
    return [version_1(built()).save(), second.save(), built().save(), branched.save(), torn]


def test_pi_loads_a_new_session_of_each_protocol_with_its_settings(load, mock, start):
    rigs = [start("--yes", "--model", f"{name}/two") for name in ("chat", "claude", "responses")]
    for rig in rigs:
        mock.script = [Reply("a\u2028b", "hm", [("bash", {"command": "echo ran"})]), Reply("half", hold=True)]
        rig.send("/thinking high", "/name Named", "!true")
        rig.type("go")
        rig.wait(lambda rig=rig: rig.results and said([{"content": rig.live.turn.reply.blocks}]) == ["half"])
        rig.live.abort()
    for rig, session in zip(rigs, load(*(rig.path for rig in rigs)), strict=True):
        assert session["messages"] == list(rig.live.context.messages())
        assert said(session["messages"]) == ["", "go", "a\u2028b", "ran\n", "half"]
        assert (session["id"], session["name"], session["thinking_level"]) == (
            rig.live.session.id,
            "Named",
            "high",
        )
        assert session["model"] == {"provider": rig.live.model.provider, "modelId": "two"}


def test_pi_loads_its_own_files_with_one_more_turn(load, mock, start):
    paths, mock.script = dialects(), [Reply("three")] * 5
    for path in paths:
        start("-r", path).send("third")
    assert histories(load(*paths)) == [[*HISTORY, "third", "three"]] * len(paths)


def test_pi_loads_forks_imports_and_exports_of_every_dialect(load, start, project):
    paths, expected = [], []
    for number, source in enumerate([*dialects(), built("omp", title="T").save(), built("xcsh").save()]):
        paths += [start("--fork", source).path, project / f"{number}.jsonl"]
        rig = start("-r", source, answers=["second"])
        rig.send(f"/export {paths[-1]}")
        for line in ("/clone", "/fork", f"/import {source}"):
            rig.send(line)
            paths.append(rig.path)
        expected += [HISTORY, HISTORY, HISTORY, HISTORY[:4], HISTORY]
    assert histories(load(*paths)) == expected


def test_pi_follows_our_compactions_and_moves_in_the_tree(load, mock, start):
    rigs = [start("-r", built().save(), answers=["you: second"]) for _ in range(3)]
    rigs[0].send("/compact")
    rigs[1].send("/compact", "/compact", "third")
    rigs[2].send("/tree")
    expected = [["ack 1", "second", "two"], ["ack 3", "third", "ack 4"], HISTORY[:4]]
    assert histories(load(*(rig.path for rig in rigs))) == expected


def test_a_name_given_in_xcsh_shows_in_pi(load, start):
    paths = [built(title="Old").save(), version_1(built()).save(), built().save()]
    for path in paths[:2]:
        assert xcsh("rename", path, "名前 given").returncode == 0
    start("-r", paths[2]).send("/name 名前 given")
    loaded = load(*paths)
    assert ([session["name"] for session in loaded], histories(loaded)) == (["名前 given"] * 3, [HISTORY] * 3)


def test_a_name_given_in_pi_shows_in_the_welcome_list(load, start, home, project):
    rig = start("--fork", built(title="Old").chat("long " * 5000, "yes").save(home / "source.jsonl"))
    paths = [rig.path, built().chat("long " * 5000, "yes").save()]
    rig.runtime.close()
    for path in paths:
        pi.rename(path, "Given in pi", home / "pi-home")
    assert [row.name for row in recent(Stores(), Project(str(project)))] == ["Given in pi"] * 2
