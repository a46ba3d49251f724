"""`mark`, `init` and `open -c`, in a terminal that only a variable names."""

import json
import os
import subprocess
import sys

import pytest

from tests.conftest import one_line_error, xcsh
from tests.sessions import Builder
from tests.sources import claude_store, opencode_store


@pytest.fixture(autouse=True)
def bookmark(home, config_dir, monkeypatch):
    """Every agent is `echo`."""
    agents = ("pi", "omp", "claude", "opencode")
    commands = "".join(f'{agent} = ["echo", "{agent}", "{{id}}"]\n' for agent in agents)
    (config_dir / "config.toml").write_text(f"[handoff]\n{commands}")
    monkeypatch.setenv("TERM_SESSION_ID", "one")
    return home / ".xcsh/agent/terminal-sessions/apple-one"


def mark(*arguments, **options):
    done = xcsh("mark", *arguments, **options)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def continued(*arguments):
    done = xcsh("open", "-c", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize("arguments", [[], ["--nonsense"], [""], ["a\nb"], ["-"]])
@pytest.mark.parametrize("stdin", ["", "[]", "{}", '{"session_id": "s", "agent_id": "a subagent"}'])
def test_nonsense_marks_nothing_and_is_no_failure(arguments, stdin, bookmark):
    mark(*arguments, stdin=stdin)
    assert not bookmark.exists()


def test_a_folder_that_cannot_be_written_is_no_failure(home):
    (home / ".xcsh").write_text("in the way")
    mark("some-id")


def test_a_file_may_come_later_and_is_never_named_to_the_typescript_xcsh(bookmark, project):
    session = Builder().chat("marked")
    mark("later.jsonl")
    _cwd, path, *extras = bookmark.read_text().splitlines()
    assert path == f"guarded:{project}/later.jsonl" and "fresh" not in extras
    Builder().chat("newer").save()
    assert "nothing was said" in one_line_error(xcsh("open", "-c"))
    session.save(project / "later.jsonl")
    assert continued() == ["pi", session.id]


def test_an_id_in_a_database_can_be_marked_before_it_is_there():
    mark(opencode_store.ID)
    opencode_store.Session(2).chat("hello", "hi").save()
    os.utime(Builder().chat("newer").save())
    assert continued() == ["opencode", opencode_store.ID]


def test_a_hooks_json_names_the_session(home):
    claude_store.write("count the carts", "wc -l", "12", "There are twelve.")
    (path,) = home.glob(".claude/projects/*/*.jsonl")
    mark("-", stdin=json.dumps({"session_id": claude_store.ID, "transcript_path": str(path)}))
    os.utime(Builder().chat("newer").save())
    assert continued() == ["claude", claude_store.ID]


def test_a_shared_servers_hook_does_not_trust_its_variables(bookmark):
    mark("some-id", start_new_session=True)
    assert not bookmark.exists()


def test_a_hand_off_is_bookmarked_but_a_guess_is_not(bookmark):
    older = Builder().chat("older")
    older.save()
    claude_store.write("count the carts", "wc -l", "12", "There are twelve.")
    assert continued() == ["claude", claude_store.ID] and not bookmark.exists()
    xcsh("open", older.id)
    assert continued() == ["pi", older.id]


def test_the_copy_in_another_agent_becomes_this_terminals():
    Builder().chat("hello", "hi").save()
    copy = continued("--in", "omp")
    os.utime(Builder().chat("newer").save())
    assert copy[0] == "omp" and continued() == copy


@pytest.mark.parametrize("more", ["--all", "some-id"])
def test_open_continue_takes_no_other_way_of_choosing(more):
    assert "takes only --in" in one_line_error(xcsh("open", "-c", more), 2)


def test_open_continue_says_when_there_is_nothing():
    assert "no session to continue" in one_line_error(xcsh("open", "-c"))


def test_a_bookmark_without_an_owner_does_not_outlast_its_tmux_server(home, project, monkeypatch):
    older, newer = Builder().chat("older"), Builder().chat("newer")
    newer.save()
    theirs, socket = home / ".xcsh/agent/terminal-sessions/tmux-%0", home / "socket"
    theirs.parent.mkdir(parents=True)
    socket.touch()
    theirs.write_text(f"{project}\n{older.save()}\n")
    monkeypatch.setenv("TMUX_PANE", "%0")
    monkeypatch.setenv("TMUX", f"{socket},1,0")
    os.utime(theirs, (0, 0))
    assert continued() == ["pi", newer.id]
    os.utime(theirs)
    assert continued() == ["pi", older.id]


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_the_printed_settings_are_json(agent):
    assert set(json.loads(xcsh("init", agent).stdout)["hooks"]) == {"SessionStart", "Stop"}


def test_marking_loads_no_source_and_no_database():
    command = [sys.executable, "-X", "importtime", "-m", "xcsh", "mark", "some-id"]
    loaded = subprocess.run(command, capture_output=True, text=True).stderr
    assert "bookmarks" in loaded and not any(name in loaded for name in ("sqlite3", "xcsh.session", "urwid"))
