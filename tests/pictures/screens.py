"""Drives xcsh to each screen, in a scratch HOME."""

import json
import os
import shlex
import shutil
import sys
import tempfile
import time
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest.mock import patch

from tests.mock import CHAT, MockServer, Reply
from tests.pictures import home
from tests.terminals.tmux import Tmux

_KEY = "made-up-key"
_WHEEL_UP = "\x1b[<64;10;10M"
_PROGRAMS = ("tmux", "bash", "env")
_AGENTS = ("claude", "codex", "gemini", "opencode", "pi")


@contextmanager
def scratch_terminal():
    """Gives a tmux server. Nothing of the real HOME, environment or PATH reaches it."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name, MockServer(_KEY) as server:
        folder = Path(name).resolve()
        project = folder / "home/shop"
        project.mkdir(parents=True)
        _install_programs(folder / "bin")
        environment = {
            "HOME": str(project.parent),
            "XDG_CONFIG_HOME": str(project.parent / ".config"),
            "PATH": str(folder / "bin"),
            "LANG": "C.UTF-8",
        }
        with patch.dict(os.environ, environment, clear=True), chdir(project):
            home.fill()
            _offer_models(server)
            tmux = Tmux(folder)
            tmux("start-server")
            try:
                yield tmux, server
            finally:
                tmux("kill-server")


def _install_programs(folder):
    """The agents are stand-ins: the picker offers to open a session only in one that it finds."""
    folder.mkdir()
    for program in _PROGRAMS:
        (folder / program).symlink_to(shutil.which(program) or sys.exit(f"{program} is not installed"))
    scripts = dict.fromkeys(_AGENTS, "exit") | {"xcsh": f'exec {shlex.quote(sys.executable)} -m xcsh "$@"'}
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)


def _offer_models(server):
    models = [{"id": name} for name in ("large", "medium", "small")]
    provider = {"api": CHAT, "baseUrl": server.base_url(CHAT), "apiKey": _KEY, "models": models}
    path = Path.home() / ".config/xcsh/models.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"providers": {"local": provider}}))


def capture(pane):
    """The screen with its colours, once it has stopped changing."""
    before = None
    while (screen := pane.screen("-e", "-N")) != before:
        before = screen
        time.sleep(0.15)
    return screen


def finding(tmux, size):
    """Yields the name and the capture of each screen on the way from the list to a hit."""
    pane = tmux.pane("xcsh -r", size=size).shows("7 of 7").press("Tab").shows("8 of 8")
    yield "picker", capture(pane)
    yield "search", capture(pane.type("retry").shows("6 of 8"))
    pane.type(" queue").shows("1 of 8").press("M-r").shows("def backoff", without=["1 of 8"])
    pane.press("(", "Tab").shows("response.status").press("n").shows("▌A failed")
    pane.type(3 * _WHEEL_UP).shows("edit worker.py")
    yield "reader", capture(pane)
    yield "help", capture(pane.press("F1").shows("Keys of the reader"))


def working(tmux, server, size):
    """The same for a new session, which is not saved, so that the list stays as it was."""
    pane = tmux.pane("xcsh --no-session --model local/large", size=size).shows("Webhooks lost")
    yield "welcome", capture(pane)
    yield "chooser", capture(pane.send("/model").shows("local/small"))
    pane.press("C-g").shows(without=["local/small"])
    edit = {
        "path": "worker.py",
        "oldText": "status >= 500",
        "newText": "status == 429 or response.status >= 500",
    }
    server.script.append(Reply("A 429 should go back on the queue too.", calls=[("edit", edit)]))
    yield "approval", capture(pane.send("What if the receiver limits our rate?").shows("Allow this?"))
