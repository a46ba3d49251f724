"""A session of oh-my-pi is handed off on the accounts of the profile that it belongs to."""

import json
import os
import sys

import pytest

from tests.conftest import xcsh
from tests.sessions import Builder
from xcsh.catalog.handoff import HandOff
from xcsh.catalog.stores import Stores
from xcsh.cli import grammar
from xcsh.cli.listing import run_list
from xcsh.errors import XcshError
from xcsh.sources.pi import layout

WORK = ".omp/profiles/work/agent"


@pytest.fixture
def hand_off(home, monkeypatch):
    """Returns what a stand-in for oh-my-pi gets: its profile variable, and its arguments."""
    (home / "bin").mkdir()
    (home / "bin/omp").write_text('#!/bin/sh\necho "[$OMP_PROFILE]" "$@"\n')
    (home / "bin/omp").chmod(0o700)
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")

    def hand_off(agent_dir):
        path = Builder("omp").user("a").save(home / agent_dir / "sessions/-shop/s.jsonl")
        return xcsh("open", path).stdout.strip().replace(str(path.resolve()), "PATH")

    return hand_off


@pytest.mark.parametrize("agent_dir", [WORK, ".local/share/omp/profiles/work"])
def test_a_profiles_session_opens_in_that_profile(hand_off, agent_dir):
    assert hand_off(agent_dir) == "[work] --resume PATH --profile work"


@pytest.mark.parametrize("link", ["", "sessions", "sessions/-shop"])
def test_a_profile_is_known_through_a_symlink(hand_off, home, link):
    (home / "synced").mkdir()
    (home / WORK / link).parent.mkdir(parents=True)
    (home / WORK / link).symlink_to(home / "synced")
    assert hand_off(WORK).endswith("--profile work")


@pytest.mark.parametrize("agent_dir", [".omp/agent", ".local/share/omp"])
def test_a_default_session_does_not_open_in_the_shells_profile(hand_off, monkeypatch, agent_dir):
    assert hand_off(agent_dir) == "[] --resume PATH"
    monkeypatch.setenv("PI_PROFILE", "work")
    assert hand_off(agent_dir) == "[default] --resume PATH --profile default"


@pytest.mark.parametrize(
    ("command", "gets"),
    [
        (["omp", "-r", "{path}"], "[work] -r PATH --profile work"),
        (["sh", "-c", "omp -r {path}"], "[work] -r PATH"),
        (["omp", "--profile=mine", "-r", "{path}"], "[work] --profile=mine -r PATH"),
    ],
)
def test_a_users_own_command_gets_the_profile_too(hand_off, config_dir, command, gets):
    (config_dir / "config.toml").write_text(f"[handoff]\nomp = {json.dumps(command)}\n")
    assert hand_off(WORK) == gets


def test_the_stores_are_looked_at_once_for_all_the_rows_of_a_list(home, monkeypatch, capfd):
    for number in range(3):
        Builder("omp").user("a").save(home / WORK / f"sessions/-shop/{number}.jsonl")
    looks, look = [], layout.links_in_stores
    monkeypatch.setattr(layout, "links_in_stores", lambda: looks.append(1) or look())
    run_list(grammar.parse(["list", "--json"]))
    sys.stdout.flush()
    assert [row["resume_command"][-1] for row in json.loads(capfd.readouterr().out)] == ["work"] * 3
    assert len(looks) == 1


def test_a_file_that_got_a_byte_order_mark_after_it_was_listed_is_not_handed_over():
    path = Builder().user("asked").save()
    listed = Stores().row_at(str(path))
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())
    with pytest.raises(XcshError, match="byte order mark"):
        HandOff(Stores(), listed, {})
