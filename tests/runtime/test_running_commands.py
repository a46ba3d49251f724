"""Commands: their time limit, their output so far, and the jobs that they leave behind."""

import subprocess

import pytest

from tests.mock import Reply


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_a_timeout_may_be_a_fraction(start, mock):
    rig = start("--yes")
    mock.script = [Reply(calls=[("bash", {"command": "sleep 5", "timeout": 0.1})])]
    rig.send("go")
    assert rig.results == [("[The command timed out.]", True)]


def test_a_running_commands_output_can_be_read(start):
    rig = start()
    rig.type("!echo so far; sleep 60")
    rig.wait(lambda: rig.live.turn.command.output)
    assert rig.live.turn.command.output == "so far\n"


def test_a_background_job_can_print_after_its_command_and_its_session(start, project):
    rig = start()
    rig.send("!(until [ -e go ]; do sleep 0.01; done; seq 100000; echo $? > new; mv new status) &", "/new")
    (project / "go").touch()
    rig.wait((project / "status").exists)
    assert (project / "status").read_text() == "0\n"


@pytest.mark.parametrize("job", ["sleep 50", "sleep 50 >/dev/null 2>&1", "trap '' TERM; sleep 50"])
def test_a_background_job_ends_with_xcsh(job, start, project):
    rig = start()
    rig.send(f"!{job} & echo $! > pid")
    pid = (project / "pid").read_text().strip()
    assert is_running(pid)
    assert rig.runtime.close() == [f"Stopped the background job of: {job} & echo $! > pid"]
    rig.wait(lambda: not is_running(pid))
