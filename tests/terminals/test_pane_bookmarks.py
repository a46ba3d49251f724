"""Which pane a mark belongs to, also after tmux is restarted. The agent is a stand-in."""

import os

import pytest

from tests.sessions import Builder
from tests.terminals.tmux import SHELL, Pane, Tmux, eventually, is_running

# Runs a command as an agent runs a hook or a tool: on pipes, and in a process session of its own.
_DETACH = "s.run(sys.argv[1:], input=b'', capture_output=True, start_new_session=True)"
DETACHED = f'python -c "import subprocess as s, sys; {_DETACH}"'


@pytest.fixture(autouse=True)
def sessions(config_dir):
    """Their ids are apples, pears and plums, the newest."""
    (config_dir / "config.toml").write_text('[handoff]\npi = ["echo", "got", "{id}"]\n')
    for name in ("apples", "pears", "plums"):
        Builder(id=name).chat(f"about {name}").save()


def run(pane, command):
    return pane.send(f"clear; {command}; echo ended$?").shows("ended0").at_prompt()


def continues(pane, *texts):
    pane.send("clear").until(lambda: pane.lines() == ["$"]).send("xcsh open -c").shows(*texts).at_prompt()


def split(tmux, pane):
    return Pane(tmux, pane.tmux("split-window", "-P", "-F", "#{pane_id}", "-c", os.getcwd(), SHELL).strip())


def restart(tmux):
    server = tmux("display-message", "-p", "#{pid}").strip()
    tmux("kill-server")
    eventually(lambda: not is_running(server))
    tmux("start-server")


def test_a_detached_hook_finds_its_terminal_and_a_nested_one_does_not(tmux):
    pane = run(tmux.pane(), f"{DETACHED} xcsh mark apples")
    continues(run(pane, f"{DETACHED} {DETACHED} xcsh mark pears"), "got apples", "this terminal's last")


def test_a_restart_goes_by_place_and_not_by_pane_id(tmux):
    top = run(tmux.pane(), "xcsh mark apples")
    run(split(tmux, top).at_prompt(), "xcsh mark pears")
    restart(tmux)
    first = tmux.pane()
    second = split(tmux, first).at_prompt()
    tmux("swap-pane", "-s", first.ask("pane_id"), "-t", second.ask("pane_id"))
    continues(first, "got pears", "pane 0:0.1 had before tmux was restarted")
    continues(second, "got apples")
    continues(first, "got pears", "this terminal's last")
    continues(tmux.pane(), "got plums", "newest")


def test_a_pane_that_has_moved_is_known_by_its_new_place(tmux):
    top = run(tmux.pane(), "xcsh mark apples")
    run(split(tmux, top).at_prompt(), "xcsh mark pears")
    top.close()
    run(tmux.pane(), "xcsh mark plums")
    restart(tmux)
    first = tmux.pane()
    continues(split(tmux, first).at_prompt(), "newest")
    continues(first, "got pears")


def test_nothing_is_inherited_in_the_same_server_in_another_or_in_another_project(tmux, sockets, home):
    top = tmux.pane()
    run(split(tmux, top).at_prompt(), "xcsh mark apples").close()
    continues(split(tmux, top).at_prompt(), "got plums", "newest")
    run(top, "xcsh mark pears")
    (sockets / "other").mkdir()
    other = Tmux(sockets / "other")
    try:
        continues(other.pane(), "got plums", "newest")
    finally:
        other("kill-server")
    restart(tmux)
    continues(run(tmux.pane(), f"cd {home}"), "no session to continue")


def test_a_guess_that_was_handed_off_in_one_pane_is_not_made_in_the_next(tmux, config_dir):
    (config_dir / "config.toml").write_text('[handoff]\npi = ["sh", "-c", "echo got $0; cat", "{id}"]\n')
    busy = tmux.pane("xcsh open -c").shows("got plums")
    pane = tmux.pane("xcsh open -c < /dev/null").shows("is open in pi").ends_with(1)
    pane.send("xcsh --plain open -c").shows("open elsewhere", "about pears").send("2").shows("got pears")
    busy.press("C-d").at_prompt()
    tmux.pane("xcsh open -c").shows("got plums")
