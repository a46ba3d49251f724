"""No copy of a session stays where its user does not expect one."""

import os
import signal
import time

import pytest

from tests.conftest import xcsh
from tests.faults.sabotage import in_child
from tests.session.live import say, snapshot, writer_of
from tests.sessions import Builder, stored, version_1
from xcsh.cli.dispatch import main


def with_backup(builder):
    path = version_1(builder.chat("a", "b")).save()
    with writer_of(path) as writer:
        say(writer, "c")
    assert path.with_name(f"{path.name}-v1.bak").exists()
    return path


def test_a_backup_goes_to_the_trash_with_its_session_and_comes_back(home):
    path = with_backup(Builder())
    path.with_name(f"{path.name}-damaged.bak").write_text("first")
    path.with_name(f"{path.name}-damaged-1.bak").write_text("second")
    before = snapshot(home / ".pi")
    xcsh("rm", path)
    assert not snapshot(home / ".pi")
    xcsh("restore")
    assert snapshot(home / ".pi") == before and not snapshot(home / ".local/share")


def test_a_backup_follows_a_relinked_session(home):
    with_backup(Builder(cwd=home / "old"))
    xcsh("move", home / "old", ".")
    assert [str(path) for path in home.rglob("*.bak")] == [f"{path}-v1.bak" for path in stored("pi")]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("command", ["rename", "move", "import", "rm"])
def test_a_signal_leaves_no_draft(home, command, number):
    builder = Builder("xcsh", cwd=home / "old").chat("a", "b")
    path = str(builder.save(home / "in.jsonl" if command == "import" else None))
    words = {"rename": [path, "Named"], "move": ["../old", "."]}.get(command, [path])

    def signalled():
        signal.signal(number, signal.SIG_DFL)
        os.fsync = lambda fd: os.kill(os.getpid(), number)
        return main([command, *words])

    assert in_child(signalled) == 128 + number
    assert not list(home.rglob(".xcsh-*"))
    assert [path.read_bytes() for path in home.rglob("*.jsonl")] == [builder.bytes()]


def test_deleting_clears_the_drafts_that_a_killed_xcsh_left(monkeypatch):
    path = Builder().user("a").save()
    path.with_name(".xcsh-0123456789ab.tmp").write_bytes(path.read_bytes())
    later = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert main(["rm", str(path)]) == 0
    assert not list(path.parent.iterdir())
