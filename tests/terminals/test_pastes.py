"""Pastes are text whenever they come and however slowly, and so are the bytes of one character."""

import time

import pytest

from tests.terminals.test_everywhere import emacs, gnu_screen  # noqa: F401

SLOW_LINK = 0.15  # seconds
HARMFUL = [
    "!touch RAN\nlast",
    "1. fix the tests\nlast",
    "\n!touch RAN\nlast",
    "/usr is full\n!touch RAN\nlast",
]


@pytest.fixture
def untouched(mock, project, webhooks):
    yield
    assert not (project / "RAN").exists() and not mock.requests
    assert webhooks.path.read_bytes() == webhooks.bytes()


def send_bytes(pane, *pieces):
    for piece in pieces:
        pane.press("-H", *(f"{byte:02x}" for byte in piece))
        time.sleep(SLOW_LINK)
    return pane


def held_back(pane, home):
    """xcsh starts once there is a file `go`, so that what is pasted until then waits for it."""
    return pane.send(f"echo wait''ing; until [ -e {home}/go ]; do sleep 0.05; done; xcsh").shows("waiting")


@pytest.mark.parametrize("text", [*HARMFUL, "a line of a log\n" * 900 + "!touch RAN\nlast"], ids=range(5))
def test_a_paste_before_the_first_frame_lands_in_the_editor(tmux, untouched, home, text):
    pane = held_back(tmux.pane(), home).paste(text)
    (home / "go").touch()
    pane.shows("new session").matches("^  last\nnew session")


@pytest.mark.parametrize("text", HARMFUL[:2])
def test_a_paste_while_urwid_loads_lands_in_the_editor(tmux, untouched, home, held_urwid, text):
    pane = tmux.pane(f"{held_urwid} xcsh").shows("new session").paste(text)
    (home / "shop/go").touch()
    pane.shows(f"> {text.splitlines()[0]}", "  last", "new session")


@pytest.mark.parametrize("text", HARMFUL)
def test_a_paste_in_gnu_screen_lands_in_the_editor(gnu_screen, untouched, text):  # noqa: F811
    pane = gnu_screen.send("xcsh").shows("new session").type("x").shows("> x").press("BSpace")
    pane.shows(without=["> x"]).paste(text).matches("^  last\nnew session")


def test_a_paste_in_emacs_term_lands_in_the_editor(untouched):
    *_, last = emacs(
        '(in-term "xcsh") (await "new session") (keys "x") (await "> x")',
        r'(keys "\C-u") (sit-for 0.2) (kill-new "!touch RAN\nlast") (term-paste) (await "  last")',
    )
    assert "> !touch RAN" in last


@pytest.mark.parametrize("cut", [1, 2, 4])
def test_a_pause_inside_either_marker_leaves_the_paste_text_and_the_keys_alive(tmux, untouched, cut):
    begin, end = b"\x1b[200~", b"\x1b[201~"
    pane = tmux.pane("xcsh").shows("new session").type("x").shows("> x")
    send_bytes(pane, begin[:cut], begin[cut:] + b"one\r!touch RAN\rtwo" + end[:cut], end[cut:])
    pane.type("!").matches("^> xone\n  !touch RAN\n  two!$")


def test_ctrl_c_ends_a_paste_whose_end_never_comes(tmux):
    pane = tmux.pane("xcsh").shows("new session").type("x").shows("> x")
    send_bytes(pane, b"\x1b[200~half", b"\x03").type("!").shows("> xhalf!")


def test_a_pause_inside_a_character_does_not_drop_it(tmux):
    pane = tmux.pane("xcsh").shows("new session").type("x").shows("> x")
    send_bytes(pane, *(bytes([byte]) for byte in "語".encode())).shows("> x語")


def test_a_space_at_the_start_of_a_paste_parts_it_from_the_query(tmux, webhooks):
    pane = tmux.pane("xcsh -r").shows("2 of 2").type("retries").paste(" webhook\n")
    pane.shows("> retries webhook", "1 of 2")
