"""`-p`, through the real program."""

import subprocess
import sys
import time

from tests.conftest import one_line_error, xcsh
from tests.mock import Reply
from tests.sessions import messages_of, said, stored


def test_piped_input_joins_the_prompt_and_only_the_reply_is_printed(mock):
    assert xcsh("-p", "explain", stdin="some log\n").stdout == "ack 1\n"
    done = xcsh("-c", "-p", "/new is not a command here")
    assert (done.returncode, done.stdout) == (0, "ack 2\n")
    assert said(messages_of(*stored()))[::2] == ["explain\n\nsome log", "/new is not a command here"]


def test_a_tool_that_needs_approval_fails_and_names_the_flag(mock, project):
    mock.script = [Reply(calls=[("bash", {"command": "touch made"})])] * 2
    assert "--yes" in one_line_error(xcsh("-p", "go"))
    assert messages_of(*stored())[-1]["isError"] and not (project / "made").exists()
    assert xcsh("-p", "go", "--yes").returncode == 0 and (project / "made").exists()


def test_a_failed_turn_is_one_line_and_status_1(mock):
    mock.script = [Reply(status=400, error="no such model")]
    assert "no such model" in one_line_error(xcsh("-p", "go"))


def test_no_model_says_how_to_set_one_up():
    assert "ANTHROPIC_API_KEY" in one_line_error(xcsh("-p", "go"))


def test_a_kill_during_the_first_reply_leaves_the_prompt_and_frees_the_session(mock):
    mock.script, deadline = [Reply(hold=True)], time.monotonic() + 45
    with subprocess.Popen(
        [sys.executable, "-m", "xcsh", "-p", "keep me"], stdin=subprocess.DEVNULL
    ) as process:
        while not mock.requests and time.monotonic() < deadline:
            time.sleep(0.01)
        process.kill()
    assert said(messages_of(*stored())) == ["keep me"]
    assert xcsh("-c", "-p", "again").stdout == "ack 2\n"
