"""The main job (pick, prompt, switch, quit) in each kind of terminal."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.conftest import need
from tests.mock import Reply
from tests.sessions import messages_of, said

# What is left on the screen of an escape code that the terminal did not understand.
STRAY = re.compile(r"\x1b|\^\[|\[\??[0-9;]+[A-Za-z$]|\+q[0-9A-F]{4}|[0-9]\$p|\ufffd")


@pytest.fixture
def job(mock, billing, webhooks):
    """Checks afterwards that the turn reached the picked session, and no other."""
    mock.script.append(Reply("Roger that."))
    yield
    assert said(messages_of(billing.path))[2:] == ["hello there", "Roger that."]
    assert webhooks.path.read_bytes() == webhooks.bytes()


def do_job(pane):
    """Returns every screen on the way."""
    screens = [pane.shows("2 of 2", "Esc cancel").screen()]
    screens += [pane.press("Down").matches(r"^[▸>] Billing").press("Enter").shows("Resumed").screen()]
    screens += [pane.send("hello there").shows("Roger that.", without=["working"]).screen()]
    screens += [pane.send("/resume").shows("2 of 2").type("webh").shows("1 of 2").screen()]
    screens += [pane.press("Enter").shows("drops them", "Resumed", without=["Roger"]).screen()]
    screens += [pane.send("/quit").shows("To resume", without=["drops them"]).ends_with(0).screen()]
    assert not STRAY.search("".join(screens)), "".join(screens)
    return "".join(screens)


@pytest.mark.parametrize(
    ("setting", "colour", "symbols"),
    [("", True, True), ("TERM=vt100", False, False), ("LANG=C", True, False), ("NO_COLOR=1", False, True)],
)
def test_tmux_gets_only_the_colours_and_symbols_it_can_take(tmux, job, home, setting, colour, symbols):
    do_job(tmux.pane().record(home / "sent").send(f"{setting} xcsh -r"))
    sent = (home / "sent").read_text()
    assert bool(re.search(r"\x1b\[([0-9]+;)*3[1-7][;m]", sent)) == colour
    assert sent.isascii() != symbols
    assert not re.search(r"\$p|\x1bP|\x1b\]|\x1b\[[0-9>]*[cn]", sent), "the terminal was asked something"


@pytest.fixture
def gnu_screen(tmux, sockets):
    """A pane that shows GNU screen, which ends when the pane does."""
    need("screen")
    (sockets / "screen").mkdir(mode=0o700)
    (sockets / "screenrc").write_text("startup_message off\nautodetach off\ndefflow off\n")
    screen = f"env SCREENDIR={sockets}/screen screen -U -c {sockets}/screenrc"
    return tmux.pane(shell=f"{screen} env PS1='$ ' bash --norc --noprofile")


def test_gnu_screen_shows_no_stray_code_and_keeps_no_frame(gnu_screen, job):
    do_job(gnu_screen.send("xcsh -r"))


def test_a_paste_that_is_not_marked_is_still_text(gnu_screen, mock):
    gnu_screen.send("xcsh").shows("new session").type("x").shows("> x")
    gnu_screen.type("one\rtwo\rthree").shows("> xone", "  two", "  three")
    assert not mock.requests


def emacs(*steps):
    """Run the steps in a batch Emacs. Returns what the buffer held at each `await`."""
    need("emacs")
    driver = Path(__file__).with_name("drive.el")
    command = ["emacs", "-Q", "--batch", "-l", driver, "--eval", f"(progn {' '.join(steps)})"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr
    assert not STRAY.search(done.stdout), done.stdout
    return done.stdout.split("\f")[:-1]


def test_emacs_term_shows_no_stray_code_and_keeps_no_frame(job):
    *_, last = emacs(
        '(in-term "xcsh -r; echo status=$?; read _") (await "2 of 2")',
        r'(keys "\C-n\r") (await "Resumed") (keys "hello there\r") (await "Roger that.")',
        r'(keys "/resume\r") (await "2 of 2") (keys "webh") (await "1 of 2") (keys "\r")',
        r'(await "Webhook retries · chat") (keys "/quit\r") (await "status=0")',
    )
    assert "To resume" in last and "drops them" not in last


@pytest.mark.parametrize("shell", ["in-shell", "in-eshell"])
def test_emacs_shells_get_line_mode(job, shell):
    *_, last = emacs(
        f'({shell}) (enter "xcsh -r") (await "or q: ") (enter "2") (await "Resumed session\\n> ")',
        r'(enter "hello there") (await "Roger that.\n> ") (enter "/resume") (await "or q: ")',
        r'(enter "webh") (await "1 of 2") (await "or q: ") (enter "1") (await "Resumed session\n> ")',
        '(enter "/quit") (await "To resume")',
    )
    assert "agent  The loop drops them." in last


def test_each_emacs_shell_buffer_continues_its_own_session(billing, webhooks):
    *_, last = emacs(
        f'(in-shell "a") (enter "xcsh -r {billing.id} </dev/null") (await "To resume")',
        f'(in-shell "b") (enter "xcsh -r {webhooks.id} </dev/null") (await "To resume")',
        '(in-shell "a") (erase) (enter "xcsh -c </dev/null") (await "To resume")',
    )
    assert "this terminal's last session" in last and "They are split." in last
