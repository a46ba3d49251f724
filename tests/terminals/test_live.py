"""Continuing, switching in mid-turn, and the questions on the way, in tmux."""

import os
import signal
import sys

import pytest

from tests.conftest import KEY
from tests.mock import Reply
from tests.sessions import Builder, messages_of, said, stored
from tests.terminals.tmux import eventually, is_running


def leave(pane):
    return pane.press("C-u").send("/quit").at_prompt()


def test_each_pane_continues_its_own_session(tmux, billing, webhooks):
    panes = {"They are split.": tmux.pane(f"xcsh -r {billing.id}"), "drops them": tmux.pane("xcsh")}
    panes["drops them"].shows("1  Webhook retries").type("1")
    for reply, pane in panes.items():
        leave(pane.shows(reply))
    Builder().chat("newest", "of all").save()
    for reply, pane in panes.items():
        pane.send("xcsh -c").shows(reply, "this terminal's last session")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands out the lowest free number")
def test_a_pane_that_reuses_a_tty_number_gets_the_newest_session(tmux, billing, webhooks):
    def reused():
        old = leave(tmux.pane(f"xcsh -r {billing.id}").shows("They are split."))
        tty = old.ask("pane_tty")
        old.close()
        new = tmux.pane()
        return new if new.ask("pane_tty") == tty else None  # another program may get the number first

    eventually(reused).send("xcsh -c").shows("drops them", "newest session")


def test_resume_during_a_reply_keeps_the_partial_reply_and_the_queued_text(tmux, mock, billing, webhooks):
    mock.script.append(Reply("half a reply", hold=True))
    pane = tmux.pane("xcsh -c").shows("Resumed").send("go on").shows("half a reply")
    pane.send("steer").type("afterwards").press("M-a").shows("next: steer", "later: afterwards")
    pane.matches("^── working.*\nnext: steer").send(f"/resume {billing.id}")
    leave(pane.shows("They are split.", "> steer", "  afterwards", without=["half", "working"]).press("C-c"))
    assert said(messages_of(webhooks.path))[2:] == ["go on", "half a reply"]
    assert messages_of(webhooks.path)[-1]["stopReason"] == "aborted"
    assert billing.path.read_bytes() == billing.bytes()


def test_resume_during_a_command_leaves_no_child(tmux, mock, billing, webhooks, project):
    mock.script.append(Reply(calls=[("bash", {"command": "sleep 60 & echo $! > pid; wait"})]))
    pane = tmux.pane("xcsh -c").shows("Resumed").send("go on").shows("Allow this?").send("y")
    child = eventually(lambda: (project / "pid").exists() and (project / "pid").read_text().strip())
    assert is_running(child)
    pane.send("steer").shows("next: steer").send("/resume").shows("2 of 2").type("billing").press("Enter")
    pane.shows("They are split.", "> steer", without=["running"]).until(lambda: not is_running(child))
    leave(pane)
    result = messages_of(webhooks.path)[-1]
    assert (result["role"], result["isError"]) == ("toolResult", True)
    assert billing.path.read_bytes() == billing.bytes()


def test_model_thinking_todos_and_plan_mode_come_back_alike_at_start_and_on_a_switch(tmux, mock):
    mock.script.append(Reply(calls=[("todo_write", {"todos": [{"content": "Ship", "status": "pending"}]})]))
    pane = tmux.pane("xcsh --model claude/two --thinking high").shows("new session")
    pane.send("list it").shows("ack 2", without=["working"]).send("/plan").shows("Plan mode is on")
    foot = "^─+\n\\[ \\] Ship\n>\nlist it · claude/two · thinking high · plan "
    leave(pane).send("xcsh -c").matches(foot).send("/new").shows("New session", without=["Ship"])
    pane.send(f"/resume {stored()[0]}").matches(foot)


def test_a_second_xcsh_is_offered_a_fork_or_reading_only(tmux, mock, webhooks):
    tmux.pane("xcsh -c").shows("Resumed")
    second = tmux.pane("xcsh -r").shows("open elsewhere").press("Enter")
    second.shows("open in another xcsh", "Fork it", "Read only").press("Down", "Enter").shows("· read only")
    leave(second.send("hello").shows("/clone gives you a copy", "> hello"))
    second.send("xcsh -c").shows("Fork it").press("Enter").shows("Forked").send("hello").shows("ack 1")
    leave(second.shows(without=["working"]))
    assert said(messages_of(stored()[0]))[1:] == ["The loop drops them.", "hello", "ack 1"]
    assert webhooks.path.read_bytes() == webhooks.bytes()


def test_a_kill_during_the_first_reply_leaves_the_prompt_on_disk_and_no_lock(tmux, mock):
    mock.script.append(Reply("half", hold=True))
    process = tmux.pane("xcsh").shows("new session").send("precious words").shows("half").child()
    os.kill(process, signal.SIGKILL)
    eventually(lambda: not is_running(process))
    assert said(messages_of(stored()[0])) == ["precious words"]
    tmux.pane("xcsh -c").shows("precious words", "Resumed session")


def test_another_projects_session_can_be_refused_forked_or_worked_on_there(tmux, home, project):
    (home / "blog").mkdir()
    other = Builder(cwd=home / "blog").chat("draft a post", "Drafted.")
    other.save()
    pane = tmux.pane(f"xcsh -r {other.id}").shows("Work there, in ~/blog", "Fork it").press("C-g")
    pane.shows(f'Session "{other.id}" is in another project ({home}/blog)', without=["Fork"]).ends_with(1)
    pane.send(f"xcsh -r {other.id}").shows("Work there").press("Enter").shows("Working in", "Resumed")
    leave(pane.send("!echo in $(basename $PWD)").shows("in blog"))
    pane.send(f"xcsh -r {other.id}").shows("Work there").press("Down", "Enter").shows("Forked", "Drafted.")
    assert [path.parent.name.endswith("-shop--") for path in stored()] == [True]


def test_a_file_with_no_header_is_recovered_only_after_a_yes(tmux, webhooks):
    webhooks.path.write_bytes(broken := webhooks.bytes()[1:])
    pane = tmux.pane(f"xcsh -r {webhooks.path}").shows("Recover what").press("Down", "Enter").ends_with(1)
    assert webhooks.path.read_bytes() == broken
    pane.send(f"xcsh -r {webhooks.path}").shows("Recover what").press("Enter")
    pane.shows("Recovered", "drops them")
    assert broken in [path.read_bytes() for path in webhooks.path.parent.iterdir() if path != webhooks.path]


def test_the_model_list_follows_the_providers_answer(tmux, mock):
    pane = tmux.pane(f"OPENAI_BASE_URL={mock.url}/v1 OPENAI_API_KEY={KEY} xcsh").shows("new session")
    pane.send("/model").shows("openai/mock-other").send("mock-other").shows("Model: openai/mock-other")


def test_a_resize_while_workers_read_the_store_is_survived(tmux):
    for number in range(1500):
        Builder().chat(f"prompt {number}", "reply " * 2000).save()
    pane = tmux.pane("xcsh -r").shows("prompt 1499")
    for columns in range(80, 110):
        pane.resize(columns, 30)
    pane.shows("1500 of 1500", without=["reading", "indexing"]).press("Escape").ends_with(0)


def test_leaving_the_picker_of_a_command_is_a_cancellation(tmux, billing, webhooks):
    tmux.pane("xcsh rm 0000").shows("2 of 2").press("Escape").ends_with(130)
    assert len(stored("pi")) == 2
