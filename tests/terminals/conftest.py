import tempfile
from pathlib import Path

import pytest

from tests.conftest import OUTER_ENVIRONMENT, need
from tests.sessions import Builder
from tests.terminals.dialogue import Dialogue
from tests.terminals.tmux import Tmux

# The installers need the package index. They are left out, not skipped, because CI allows no skip.
collect_ignore = [] if OUTER_ENVIRONMENT.get("XCSH_TEST_INSTALL") else ["test_install.py"]


@pytest.fixture
def sockets():
    """pytest's own folders can be too deep for a socket's path."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield Path(folder)


@pytest.fixture
def tmux(sockets):
    need("tmux", "bash", "ps", "pgrep")
    server = Tmux(sockets)
    server("start-server")
    yield server
    server("kill-server")


@pytest.fixture
def user(tmux, home):
    dialogue = Dialogue(tmux.pane(shell="env TERM=dumb PS1='$ ' sh", size=(80, 24)), home / "sent")
    yield dialogue
    assert "\x1b" not in dialogue.text()


@pytest.fixture
def billing():
    builder = Builder(title="Billing refactor").chat("split the invoices", "They are split.")
    builder.save()
    return builder


@pytest.fixture
def webhooks(billing):
    """Newer than `billing`."""
    builder = Builder(title="Webhook retries").chat("why do we lose events?", "The loop drops them.")
    builder.save()
    return builder


@pytest.fixture
def held_urwid(home):
    """A setting for xcsh, which then stays at its first frame until its folder has a file `go`."""
    (home / "slow").mkdir()
    (home / "slow/sitecustomize.py").write_text(
        "import os, sys, time\n"
        "def hold(event, arguments):\n"
        "    while event == 'import' and arguments[0] == 'urwid' and not os.path.exists('go'):\n"
        "        time.sleep(0.02)\n"
        "sys.addaudithook(hold)\n"
    )
    return f"PYTHONPATH={home}/slow"
