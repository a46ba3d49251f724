"""What `rm`, `mark`, the filters and `--repo` make of input that is stale, endless or oddly written."""

import json
import os
import subprocess
import sys

import pytest

from tests.conftest import one_line_error, xcsh, xcsh_json
from tests.sessions import Builder, call
from xcsh import terminal
from xcsh.catalog import claims
from xcsh.catalog.repository import Repository

MARK = [sys.executable, "-m", "xcsh", "mark", "-"]


@pytest.fixture
def bookmark(home, monkeypatch):
    monkeypatch.setenv("TERM_SESSION_ID", "one")
    return home / ".xcsh/agent/terminal-sessions/apple-one"


def test_a_row_whose_file_is_gone_does_not_delete_another_copy(home):
    listed = Builder().chat("here", "yes")
    listed.save()
    copy = Builder("omp", id=listed.id, cwd=home / "blog").chat("there", "yes").save()
    rows = xcsh("list", "--tsv").stdout
    assert xcsh("rm", "-", stdin=rows + rows).returncode == 0
    assert "no longer where its row says" in one_line_error(xcsh("rm", "-", stdin=rows))
    assert copy.exists() and not listed.path.exists()


def test_a_row_names_its_file_even_if_the_path_has_a_tab(home):
    path = Builder(cwd=home / "a\tb").chat("there", "yes").save()
    assert xcsh("rm", "-", stdin=xcsh("list", "--all", "--tsv").stdout).returncode == 0
    assert not path.exists()


def test_spaces_around_a_target_are_no_part_of_it():
    session = Builder().chat("padded", "yes")
    path = session.save()
    assert xcsh("rm", "-", stdin=f"  {session.id} \r\n").returncode == 0
    assert not path.exists()


def test_a_session_that_a_running_agent_has_marked_stops_the_batch():
    idle, other = Builder().chat("resumed", "yes").save(), Builder().chat("newer", "yes").save()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as agent:
        claims.claim(terminal.Identity("pts-9", "", agent.pid), str(idle))
        assert '"resumed" is open in pi' in one_line_error(xcsh("rm", other, idle))
        assert idle.exists() and other.exists()
    assert xcsh("rm", other, idle).returncode == 0


def test_mark_takes_an_event_from_a_pipe_that_is_never_closed(bookmark):
    ours, theirs = os.pipe()
    with open(ours, "rb") as reading, open(theirs, "wb", 0) as writing:
        writing.write(b'{"session_id": "some-id"}\n')
        assert subprocess.run(MARK, stdin=reading, timeout=60).returncode == 0
    assert "some-id" in bookmark.read_text()


def test_mark_gives_up_on_endless_input(bookmark):
    with open("/dev/zero", "rb") as endless:
        done = subprocess.run(MARK, stdin=endless, capture_output=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr, bookmark.exists()) == (0, b"", b"", False)


def test_mark_does_without_standard_input(bookmark):
    done = subprocess.run(MARK, preexec_fn=lambda: os.close(0), capture_output=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr, bookmark.exists()) == (0, b"", b"", False)


@pytest.mark.parametrize("event", [{"session_id": [1]}, {"transcript_path": {"a": 1}}])
def test_an_event_that_names_no_session_leaves_the_bookmark(event, bookmark):
    xcsh("mark", "some-id")
    xcsh("mark", "-", stdin=json.dumps(event))
    assert "some-id" in bookmark.read_text()


@pytest.mark.parametrize("query", ['ran:commit -m "fix it"', 'ran:"-m ""fix it"""', 'ran:-m "fix msgs:>1'])
def test_ran_finds_a_command_that_has_quotes(query):
    for name, command in (("right", 'git commit -m "fix it"'), ("fix it -m", "git commit -m fix it")):
        Builder().user(name).reply(call("c", command=command)).result("c", "ok").save()
    assert [hit["first_message"] for hit in xcsh_json("search", query)] == ["right"]


def test_a_damaged_git_pointer_makes_no_repository(project):
    (project / ".git").write_bytes(b"gitdir: /some\0\0\0")
    repository = Repository.around(str(project))
    assert repository is None or repository.root != str(project)
