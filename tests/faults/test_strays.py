"""Deleting or relinking a session that pi has open is refused, or else loses none of pi's later turns."""

import itertools
import json
import os
import shutil
import subprocess

import pytest

from tests.conftest import need, one_line_error, xcsh, xcsh_json
from tests.faults.sabotage import UNHARMED, sabotaged
from tests.mock import Reply
from tests.session.live import turns, writer_of
from tests.sessions import Builder, stored
from xcsh.cli.dispatch import main

WHOLE = ["a", "b", "later", "answer"]


def left_behind(home, command):
    """A session that pi went on with after the command took its file."""
    builder = Builder(cwd=home / "old").chat("a", "b")
    path = builder.save()
    assert main(["rm", str(path)] if command == "rm" else ["move", "../old", "."]) == 0
    builder.grow(lambda pi: pi.chat("later", "answer"))
    return builder


@pytest.mark.parametrize("command", ["rm", "move"])
def test_a_search_finds_the_later_turns_in_their_session(home, command):
    builder = left_behind(home, command)
    assert [row["id"] for row in xcsh_json("search", "--all", "later")] == [builder.id]
    builder.grow(lambda pi: pi.user("again"))
    assert xcsh("list", "--all").stderr == ""
    assert [turns(path) for path in stored("pi")] == [[*WHOLE, "again"]]
    assert xcsh("restore", "--list").stdout == ""


def test_continuing_a_relinked_session_takes_in_the_later_turns(home):
    stray = left_behind(home, "move").path
    (path,) = set(stored("pi")) - {stray}
    with writer_of(path) as writer:
        assert len(writer.session.entries) == len(WHOLE) and stored("pi") == [path]


def test_entries_of_another_conversation_are_not_joined(home):
    stray = left_behind(home, "move").path
    stray.write_bytes(stray.read_bytes().replace(b'"parentId":"e0000001"', b'"parentId":"f0000001"'))
    assert "Skipped" in xcsh("list", "--all").stderr and stray.exists()


@pytest.mark.parametrize("command", ["rm", "move"])
def test_joining_loses_and_repeats_nothing_wherever_it_is_killed(home, monkeypatch, command):
    monkeypatch.setattr(os, "fsync", lambda fd: None)
    (home / ".cache").touch()  # no cache can be written, which leaves fewer points to stop at
    for point in itertools.count(1):
        for name in (".pi", ".local"):
            shutil.rmtree(home / name, ignore_errors=True)
        left_behind(home, command)
        if sabotaged(lambda: main(["list", "--all"]), point, "kill") == UNHARMED:
            break
        main(["list", "--all"])
        if not stored("pi"):  # joined, and still in the trash
            main(["restore"])
        assert [turns(path) for path in stored("pi")] == [WHOLE], point
    assert point > 3


@pytest.fixture
def pi(home, mock, config_dir):
    """Starts the real pi on a session, and returns a function that takes a turn in it."""
    need("pi", "node")
    started = []

    def start(path):
        shutil.copy(config_dir / "models.json", home / ".pi/agent")
        command = ["pi", "--mode", "rpc", "--model", "chat/one", "--session", path]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        process = subprocess.Popen(command, env=os.environ | {"PI_OFFLINE": "1"}, **pipes)
        started.append(process)

        def ask(request, until):
            print(json.dumps(request), file=process.stdin)
            assert any(json.loads(line)["type"] == until for line in process.stdout)

        def turn(prompt, reply):
            mock.script = [Reply(reply)]
            ask({"type": "prompt", "message": prompt}, "agent_end")
            ask({"type": "get_state"}, "response")

        ask({"type": "get_state"}, "response")
        return turn

    yield start
    for process in started:
        process.kill()
        process.communicate()


def spoken(path):
    return [words for words in turns(path) if words in WHOLE]


@pytest.mark.skipif(not os.path.isdir("/proc/self"), reason="only /proc shows what pi is doing")
def test_the_session_that_the_real_pi_is_writing_is_neither_deleted_nor_relinked(pi, home, project):
    other, path = Builder().user("other").save(), Builder().chat("a", "b").save()
    turn = pi(path)
    turn("later", "answer")
    assert "pi is running" in one_line_error(xcsh("rm", path))
    assert xcsh("rm", other).returncode == 0
    project.rename(home / "store")
    assert "pi is running" in one_line_error(xcsh("move", project, home / "store"))
    assert [spoken(path) for path in stored("pi")] == [WHOLE]


def test_what_the_real_pi_writes_after_an_unseen_delete_is_joined(pi):
    path = Builder().chat("a", "b").save()
    turn = pi(path)
    os.utime(path, (0, 0))  # as when pi has opened it, and written nothing yet
    assert xcsh("rm", path).returncode == 0
    turn("later", "answer")
    assert xcsh("list").stderr == ""
    assert spoken(path) == WHOLE
