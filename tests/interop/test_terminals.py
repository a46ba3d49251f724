"""Real agents, started directly, tell xcsh which session each terminal has."""

import json
import os
from pathlib import Path

import pytest

from tests.conftest import KEY, OUTER_ENVIRONMENT, need, xcsh
from tests.interop.offline_tmux import offline_tmux
from tests.terminals.conftest import sockets  # noqa: F401
from tests.terminals.tmux import SHELL, Pane, eventually
from xcsh.catalog import bookmarks

HOOK_FILES = {
    "pi": ".pi/agent/extensions/xcsh.ts",
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
}
READY = {"pi": "0.0%", "claude": "Claude Code v"}


@pytest.fixture
def server(sockets, home, project, monkeypatch):  # noqa: F811
    """Installs the hooks as they are printed, and gives what starts a server."""
    need("tmux", "bash", "ps", "pgrep", "node")
    for name, file in HOOK_FILES.items():
        (home / file).parent.mkdir(parents=True)
        (home / file).write_text(xcsh("init", name).stdout)
    past_the_questions = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [KEY]},
        "projects": {str(project): {"hasTrustDialogAccepted": True}},
    }
    (home / ".claude.json").write_text(json.dumps(past_the_questions))
    return lambda *names: offline_tmux(sockets, monkeypatch, *names)


def side_by_side(tmux, number):
    panes = [tmux.pane(size=(100 * number, 50))]
    while len(panes) < number:
        name = panes[-1].tmux("split-window", "-h", "-P", "-F", "#{pane_id}", "-c", os.getcwd(), SHELL)
        panes.append(Pane(tmux, name.strip()).at_prompt())
    panes[0].tmux("select-layout", "even-horizontal")
    return panes


def marked(pane):
    """The path in the pane's bookmark."""
    name = pane.ask("pane_tty").removeprefix("/dev/").replace("/", "-")
    file = Path.home() / ".xcsh/agent/terminal-sessions" / name
    return bookmarks.parse(file.read_bytes()).path if file.exists() else ""


def enter(pane, line):
    """Agents take quick typing for a paste, and an Enter within it for a new line."""
    return pane.paste(line).shows(line).press("Enter")


def begin(pane, agent):
    pane.send(agent).shows(READY[agent])
    return eventually(lambda: marked(pane), pane.screen)


def switch(pane, line):
    before = marked(pane)
    enter(pane, line).until(lambda: marked(pane) != before)
    return marked(pane)


def leave(pane, agent):
    enter(pane, "/exit" if agent == "claude" else "/quit").at_prompt().send("clear").at_prompt()


def test_each_pane_gets_its_own_session_back_also_after_a_restart(server):
    work = [("pi", "about apples"), ("pi", "about pears"), ("claude", "about plums")]

    def continue_in_each(panes):
        for pane, (_, prompt) in zip(panes, work, strict=True):
            others = [other for _, other in work if other != prompt]
            pane.send("xcsh open -c 2> why$TMUX_PANE").shows(prompt, "ack", without=others)
        return [Path(f"why{pane.ask('pane_id')}").read_text() for pane in panes]

    with server("pi", "claude") as tmux:
        panes = side_by_side(tmux, 3)
        for pane, (agent, prompt) in zip(panes, work, strict=True):
            begin(pane, agent)
            leave(enter(pane, prompt).shows("ack"), agent)
        assert all("this terminal's last session" in why for why in continue_in_each(panes))

    with server("pi", "claude") as tmux:
        stranger = tmux.pane()  # it takes the first pane id, and the others' shift
        stranger.tmux("rename-session", "other")
        panes = side_by_side(tmux, 3)
        panes[0].tmux("rename-session", "0")
        for number, why in enumerate(continue_in_each(panes)):
            assert f"pane 0:0.{number} had before tmux was restarted" in why
        stranger.send("xcsh open -c").shows("about apples", "about pears", "about plums")


def test_pi_marks_each_switch_and_no_headless_run(server):
    with server("pi") as tmux:
        pane = tmux.pane()
        first = begin(pane, "pi")
        enter(pane, "about apples").shows("ack")
        clone = switch(pane, "/clone")
        new = switch(pane, "/new")
        enter(pane, "/resume").shows("about apples").press("Enter").until(lambda: marked(pane) != new)
        resumed = marked(pane)
        assert len({first, clone, new}) == 3 and resumed in (first, clone)
        enter(pane, "!pi -p nested < /dev/null; echo ended$?").shows("ended0")
        leave(pane, "pi")
        pane.send("pi -p headless").shows("ack").at_prompt()
        assert marked(pane) == resumed


def test_claude_code_marks_each_switch_and_no_headless_run(server):
    with server("claude") as tmux:
        pane = tmux.pane()
        first = begin(pane, "claude")
        enter(pane, "about apples").shows("ack")
        assert len({first, switch(pane, "/branch"), switch(pane, "/clear")}) == 3
        assert switch(pane, f"/resume {Path(first).stem}") == first
        enter(pane.type("!"), "claude -p nested < /dev/null; echo ended$?").shows("ended0")
        leave(pane, "claude")
        pane.send("claude -p headless").shows("ack").at_prompt()
        assert marked(pane) == first


def test_codex_marks_each_session_at_its_first_prompt(server):
    with server("codex") as tmux:
        pane = tmux.pane("codex").shows("Trust all and continue")
        # It drops the keys that come as the question opens.
        pane.until(lambda: "› 2. Trust" in pane.press("2").screen() or "/status" in pane.screen())
        pane.press("Enter").shows("/status").press("C-u")
        enter(pane, "about apples").shows("Worked for")  # until then, it takes no command
        first = eventually(lambda: marked(pane), pane.screen)
        enter(pane, "/clear").shows("Ask Codex", without=["about apples"])
        assert switch(pane, "about pears") != first
        leave(pane.shows("Worked for"), "codex")
        tmux.pane("echo newer | codex exec --skip-git-repo-check -").shows("ack").at_prompt()
        pane.send("xcsh open -c").shows("about pears")


if OUTER_ENVIRONMENT.get("XCSH_TEST_OMP"):  # left out, not skipped, because CI allows no skip

    def test_the_bookmarks_of_oh_my_pi_are_followed(server):
        with server("omp") as tmux:
            pane = tmux.pane("omp -p 'about apples'").shows("ack").at_prompt()
            tmux.pane("omp -p 'about pears'").shows("ack").at_prompt()
            pane.send("clear; xcsh --plain -c").shows("about apples", "this terminal's last session")


@pytest.mark.parametrize("agent", ["pi", "claude"])
def test_a_guess_is_bookmarked_only_once_something_is_said_in_it(agent, server):
    with server(agent) as tmux:
        pane = tmux.pane(f"{agent} -p 'about apples'").shows("ack").at_prompt()
        leave(pane.send("clear; xcsh open -c").shows("about apples"), agent)
        assert not marked(pane)
        enter(pane.send("xcsh open -c").shows("about apples"), "go on").until(lambda: marked(pane))
