"""A tmux server whose panes reach only the mock, and have only our copies of the agents on PATH.

This module runs the server and the mock in one network namespace. Tests drive it from outside, by its socket.
"""

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.conftest import KEY, ROOT
from tests.interop import agents
from tests.mock import MockServer
from tests.terminals.tmux import Tmux, eventually, is_running


@contextlib.contextmanager
def offline_tmux(sockets, monkeypatch, *names):
    programs = {name: agents.executable(name) for name in names}
    programs |= {name: shutil.which(name) for name in ("xcsh", "node", "tmux")}
    folder = Path.home() / "bin"
    folder.mkdir(exist_ok=True)
    for name, program in programs.items():
        if not (folder / name).exists():
            (folder / name).symlink_to(program)
    monkeypatch.setenv("PATH", f"{folder}:{agents.SYSTEM_PATH}")  # a pane gets that of tmux's client
    env = os.environ | agents.OFFLINE | {"PYTHONPATH": str(ROOT)}
    tmux, socket = Tmux(sockets), sockets / "tmux"
    socket.unlink(missing_ok=True)
    server = subprocess.Popen([*agents.ISOLATED, sys.executable, "-m", __name__, sockets, *names], env=env)
    eventually(socket.exists)
    try:
        yield tmux
    finally:
        shells = tmux("list-panes", "-a", "-F", "#{pane_pid}").split()
        running = subprocess.run(["pgrep", "-s", ",".join(shells)], capture_output=True, text=True).stdout
        tmux("kill-server")
        server.wait(30)
        eventually(lambda: not any(map(is_running, running.split())))


def _main(sockets, *names):
    with MockServer(KEY, for_other_agent=True) as mock:
        for name in names:
            agents.set_up(name, mock.url)
        subprocess.run(["tmux", "-u", "-D", "-S", f"{sockets}/tmux", "-f", f"{sockets}/tmux.conf"])


if __name__ == "__main__":
    _main(*sys.argv[1:])
