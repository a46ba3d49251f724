"""What the commands do with a session that another agent owns."""

import json
import os
from pathlib import Path

import pytest

from tests.conftest import one_line_error, xcsh, xcsh_json
from tests.mock import Reply
from tests.sessions import Builder, messages_of, said, stored
from tests.sources import claude_store
from tests.sources.claude_store import ID, Chat, text


@pytest.fixture(autouse=True)
def programs(home, monkeypatch):
    """A PATH with no agent on it. The function adds a stand-in, which prints its folder and arguments."""
    (home / "bin").mkdir()
    monkeypatch.setenv("PATH", str(home / "bin"))

    def install(name):
        (home / "bin" / name).write_text(f'#!/bin/sh\necho "{name} in $PWD:" "$@"\n')
        (home / "bin" / name).chmod(0o700)

    return install


@pytest.fixture
def theirs(home):
    claude_store.write("count the carts", "wc -l", "12", "There are twelve.")
    (path,) = (home / ".claude").rglob("*.jsonl")
    before = path.read_bytes()
    yield path
    assert path.read_bytes() == before


@pytest.mark.parametrize("how", [["-r"], ["open"], ["--plain", "-r"]])
def test_it_resumes_in_its_owner_in_its_own_folder(theirs, programs, home, project, how):
    programs("claude")
    assert xcsh(*how, ID[:8], cwd=home).stdout == f"claude in {project}: --resume {ID}\n"


def test_the_command_is_a_setting(theirs, programs, config_dir, project):
    programs("mine")
    (config_dir / "config.toml").write_text('[handoff]\nclaude = ["mine", "--id={id}", "{path}"]\n')
    assert xcsh("-r", ID).stdout == f"mine in {project}: --id={ID} {theirs}\n"


def test_without_its_owner_it_opens_for_reading_and_can_be_cloned(theirs, mock):
    mock.script = [Reply("Still twelve.")]
    done = xcsh("--plain", "-r", ID, "--model", "chat/one", stdin="refused\n/clone\nand now?\n")
    assert "no claude is on PATH" in done.stdout and "There are twelve." in done.stdout
    assert "/clone gives you a copy" in done.stdout
    assert said(messages_of(*stored()))[-3:] == ["There are twelve.", "and now?", "Still twelve."]


def test_no_session_hands_nothing_off(theirs, programs):
    programs("claude")
    assert "Opened for reading only" in xcsh("--plain", "--no-session", "-r", ID).stdout


def test_a_prompt_fails_and_names_the_fork_that_works(theirs, programs, mock):
    programs("claude")
    assert f"--fork {ID}" in one_line_error(xcsh("-r", ID, "-p", "again"))
    assert xcsh("--fork", ID, "--model", "chat/one", "-p", "again").stdout == "ack 1\n"
    assert "count the carts" in json.dumps(mock.requests[0].body)


@pytest.mark.parametrize("by", ["id", "path"])
def test_an_import_is_ours_under_an_id_of_its_own(theirs, by):
    assert xcsh("import", ID if by == "id" else theirs).returncode == 0
    assert sorted((row["agent"], row["id"] == ID) for row in xcsh_json("list")) == [
        ("claude", True),
        ("xcsh", False),
    ]


def test_continue_never_picks_it_but_mentions_it(theirs, programs):
    programs("claude")
    assert f"xcsh -r {ID}" in xcsh("--plain", "-c").stdout
    Builder().chat("older, and ours", "yes").save()
    said_then = xcsh("--plain", "-c").stdout
    assert "older, and ours" in said_then and "claude has a newer one" in said_then
    os.utime(theirs, (0, 0))
    assert "newer" not in xcsh("--plain", "-c").stdout


def test_a_name_and_a_pin_are_kept_by_xcsh(theirs):
    Builder().user("another").save()
    assert xcsh("rename", ID, "Cart count").returncode == xcsh("pin", "cart count").returncode == 0
    first = xcsh_json("list")[0]
    assert (first["title"], first["pinned"]) == ("Cart count", True)
    assert xcsh_json("show", ID)["title"] == "Cart count"
    assert (
        "Cart count" in xcsh("--plain").stdout and "Cart count" in xcsh("__complete", "zsh", "-r", "").stdout
    )


def test_rm_and_move_refuse_it_in_one_line(theirs, home):
    ours = Builder().user("ours").save()
    assert "only reads" in one_line_error(xcsh("rm", ID))
    assert "only reads" in one_line_error(xcsh("rm", ours, ID))
    assert not ours.exists()
    Chat(id=ID.replace(ID[0], "9"), cwd=str(home / "gone")).user([text("hello")]).save()
    assert "only reads 1 session of claude" in one_line_error(xcsh("move", home / "gone", "."))


def test_the_setting_narrows_every_list(theirs, config_dir):
    for agent in ("pi", "omp"):
        Builder(agent).user(f"count by {agent}").save()
    (config_dir / "config.toml").write_text('agents = ["omp"]\n')
    assert [row["agent"] for row in xcsh_json("list") + xcsh_json("search", "count")] == ["omp", "omp"]
    for shown in (xcsh("--plain").stdout, xcsh("__complete", "zsh", "-r", "").stdout):
        assert "by omp" in shown and "by pi" not in shown and "carts" not in shown
    (config_dir / "config.toml").write_text('agents = ["cursor"]\n')
    assert "agents must be a list of some of" in one_line_error(xcsh("list"))


def test_open_in_another_agent_converts_once_and_runs_it(theirs, programs):
    assert "no pi is on PATH" in one_line_error(xcsh("open", ID, "--in", "pi"))
    assert stored("pi") == []
    programs("pi")
    runs = [xcsh("open", ID, "--in", "pi").stdout for _ in range(2)]
    (copy,) = stored("pi")
    assert runs == [f"pi in {Path.cwd()}: --session {copy}\n"] * 2
    assert said(messages_of(copy))[-1] == "There are twelve."
