"""With nobody watching, a turn neither runs away, nor goes elsewhere, nor ends or waits in silence."""

import os
import select
import subprocess
import sys

import pytest

from tests.conftest import one_line_error, xcsh
from tests.mock import Reply
from tests.runtime.rig import session_files
from tests.sessions import Builder, messages_of, said, stored
from xcsh.plain.host import LineHost

XCSH = [sys.executable, "-m", "xcsh"]
LOOK = Reply(calls=[("read", {"path": "."})])


def local_session():
    builder = Builder()
    builder.user("private")
    builder.reply("yes", model="gone/local")
    return builder.save()


@pytest.mark.parametrize("how", ["-r", "--fork"])
def test_one_turn_fails_rather_than_go_to_another_provider(how, mock):
    path = local_session()
    before = session_files()
    error = one_line_error(xcsh(how, path, "-p", "go"))
    assert "gone/local" in error and "--model" in error
    assert (mock.requests, session_files()) == ([], before)


def test_piped_lines_go_to_another_provider_only_once_it_is_named(mock):
    done = xcsh("--plain", "-r", local_session(), stdin="first\n/model chat/two\nsecond\n")
    assert "nothing was sent" in done.stdout
    assert [request.body["model"] for request in mock.requests] == ["two"]


def test_the_flag_or_the_setting_names_the_stand_in(mock, config_dir):
    assert xcsh("-r", local_session(), "-p", "go", "--model", "chat/one").returncode == 0
    (config_dir / "config.toml").write_text('model = "chat/two"')
    assert xcsh("-r", local_session(), "-p", "go").returncode == 0
    assert [request.body["model"] for request in mock.requests] == ["one", "two"]


def test_nothing_stands_in_for_a_setting_that_is_not_set_up(mock, config_dir):
    (config_dir / "config.toml").write_text('model = "gone/local"')
    done = xcsh("-p", "go")
    assert (done.returncode, mock.requests) == (1, []) and "config.toml" in done.stderr


def test_one_turn_fails_after_100_rounds(mock):
    mock.script = [LOOK] * 101
    assert "100 rounds" in one_line_error(xcsh("-p", "go", "--yes"))
    assert len(mock.requests) == 100
    assert xcsh("-c", "-p", "go on").returncode == 0


def test_line_mode_asks_after_every_100_rounds(mock):
    mock.script = [LOOK] * 201
    done = xcsh("--plain", "--yes", stdin="go\ny\nn\n")
    assert (done.stdout.count("Let it go on?"), len(mock.requests)) == (2, 200)


@pytest.mark.parametrize(("flags", "answer"), [(["--yes"], "y"), ([], "a"), ([], "try the tests")])
def test_going_on_changes_no_permission(flags, answer, start, mock):
    rig, mock.script = start(*flags), [LOOK] * 100
    rig.send("go")
    assert len(mock.requests) == 100
    rig.send(answer)
    assert (len(mock.requests), rig.live.approve_all) == (101, bool(flags))


def test_waiting_for_stdin_is_said(mock):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*XCSH, "-p", "explain"], text=True, **pipes) as process:
        assert select.select([process.stderr], [], [], 20)[0]
        assert "Waiting for stdin" in process.stderr.readline()
        assert process.communicate("a late log") == ("ack 1\n", "")
    assert said(messages_of(*stored()))[0] == "explain\n\na late log"


def unread(*arguments, stdin=b""):
    """The status of a run whose output goes to a reader that has left."""
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        return subprocess.run(
            [*XCSH, *arguments], input=stdin, stdout=pipe, stderr=pipe, timeout=60
        ).returncode


@pytest.mark.parametrize(("last", "status"), [(Reply("done"), 0), (Reply(status=400, error="no"), 1)])
def test_a_turn_goes_to_its_end_when_the_reader_has_left(last, status, mock, project):
    mock.script = [Reply("on it\n", calls=[("write", {"path": "made", "content": ""})]), last]
    assert unread("-p", "go", "--yes") == status
    assert (project / "made").exists()


def test_line_mode_does_not_report_success_for_lines_that_it_never_took(mock):
    assert (unread("--plain", stdin=b"go\n"), mock.requests) == (141, [])


def test_damage_that_only_a_request_finds_is_said_once(start, mock):
    builder = Builder().chat("a", "b連", "c", "d")
    builder.save().write_bytes(builder.bytes().replace("連".encode(), bytes(3)))
    done = xcsh("-r", builder.path, "-p", "go")
    assert done.stderr.count("unreadable") == 1
    rig = start("-r", builder.path)
    rig.send("one", "two")
    assert sum("unreadable" in notice for notice in rig.notices + rig.errors) == 1


def test_line_mode_says_when_it_waits_for_a_provider(tmp_path):
    with open(tmp_path / "output", "w") as output:
        host = LineHost(output)
        host.wait(lambda: (tmp_path / "output").read_text())
    assert "Waiting for the provider" in (tmp_path / "output").read_text()


def test_one_turn_names_a_slow_command(mock):
    mock.script = [
        Reply(calls=[("bash", {"command": "until [ -e go ]; do sleep 0.05; done"})]),
        Reply("done"),
    ]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*XCSH, "-p", "go", "--yes"], text=True, **pipes) as child:
        spoke = select.select([child.stderr], [], [], 60)[0]
        open("go", "w").close()
        output, errors = child.communicate()
    assert spoke and "Waiting for `until [ -e go ]" in errors and output == "done\n"


@pytest.mark.parametrize(
    ("status", "error", "advice"), [(400, "prompt is too long", "without -p"), (401, "no", "provider's key")]
)
def test_one_turn_advises_only_what_its_user_can_do(status, error, advice, mock):
    mock.script = [Reply(status=status, error=error)]
    message = one_line_error(xcsh("-p", "go"))
    assert advice in message and "/retry" not in message
