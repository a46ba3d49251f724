import os
import subprocess
import sys

import pytest

from tests.faults.sabotage import in_child
from tests.session.live import load, say, turns, writer_of
from tests.sessions import Builder, records_of
from xcsh.errors import LockedError, XcshError
from xcsh.session import locks
from xcsh.session.tree import Session
from xcsh.session.writer import Writer


def test_a_new_session_reaches_the_disk_with_its_first_prompt(home):
    session = Session.new("/")
    session.path = f"{home}/store/s.jsonl"
    with Writer(session, "") as writer:
        writer.append("model_change", model="a/b")
        writer.flush(settings_too=True)
        assert not (home / "store").exists()
        say(writer, "a")
        assert locks.is_held(session.path)
    assert [record["type"] for record in records_of(session.path)] == ["session", "model_change", "message"]


def test_settings_wait_for_the_first_real_write():
    builder = Builder().chat("a", "b")
    with writer_of(builder.save()) as writer:
        writer.append("thinking_level_change", thinkingLevel="low")
        writer.flush()
        assert builder.path.read_bytes() == builder.bytes()
        say(writer, "c")
    assert builder.path.read_bytes().startswith(builder.bytes())
    assert [record["type"] for record in records_of(builder.path)[3:]] == ["thinking_level_change", "message"]


def test_moving_the_leaf_is_stored():
    path = Builder().chat("a", "b", "c").save()
    with writer_of(path) as writer:
        writer.move_leaf("e0000001")
    assert turns(path) == ["a", "b"]


def test_an_entry_that_others_cannot_read_is_written_again_before_its_child():
    builder = Builder().chat("a", "b", "c")
    *whole, last, _ = builder.bytes().split(b"\n")
    builder.save().write_bytes(b"\n".join([*whole, b'{"type":"mes' + last, b""]))
    with writer_of(builder.path) as writer:
        say(writer, "d")
    assert builder.path.read_bytes().split(b"\n")[-3] == last
    assert turns(builder.path) == ["a", "b", "c", "d"]


def test_a_second_writer_is_refused_even_after_a_rewrite():
    path = Builder(version=2).chat("a", "b").save()
    with writer_of(path) as writer:
        for words in ("c", "d"):
            with pytest.raises(LockedError):
                writer_of(path)
            say(writer, words)
    assert not locks.is_held(str(path))


def test_the_lock_dies_with_its_process():
    path = Builder().user("a").save()
    assert in_child(lambda: writer_of(path) and os.kill(os.getpid(), 9)) == -9
    assert not locks.is_held(str(path))


def test_omps_lock_is_respected_while_its_holder_lives():
    path = Builder("omp").user("a").save()
    lock = path.with_name(f".{path.name}.lock")
    lock.write_text(f"{os.getppid()}:1\n")
    with writer_of(path) as writer:
        with pytest.raises(OSError, match="oh-my-pi holds"):
            say(writer, "b")
        lock.write_text("99999999:1\n")
        writer.flush()
    assert (turns(path), lock.exists()) == (["a", "b"], False)


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs /proc")
def test_a_file_that_another_program_holds_open_is_not_replaced():
    builder = Builder(version=2).chat("a", "b")
    waiting = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with (
        builder.save().open("ab") as file,
        subprocess.Popen(waiting, stdin=subprocess.PIPE, stdout=file),
        writer_of(builder.path) as writer,
        pytest.raises(XcshError, match="Another program has"),
    ):
        say(writer, "c")
    assert builder.path.read_bytes() == builder.bytes()


def test_without_persistence_nothing_is_locked_or_written():
    builder = Builder().user("a")
    with Writer(load(str(builder.save())), "", persist=False) as writer:
        say(writer, "b")
        assert not locks.is_held(str(builder.path))
    assert builder.path.read_bytes() == builder.bytes()
