"""Sizes, signals, pastes and hostile text on the screen, and what the terminal is left like."""

import os
import re
import signal
import time

import pytest

from tests.mock import Reply
from tests.sessions import Builder, messages_of, said, stored
from tests.terminals.tmux import eventually, is_running

TITLES = ["資料庫連線" * 9, "family 👨‍👩‍👧 👍🏽 ❤️ done", "wipe\x1b[2J\x1b]0;owned\x07\u202e\r\x08 me"]


def modes(pane, path):
    """The driver's settings and the terminal's own, as the shell finds them."""
    pane.at_prompt().send(f"stty -g > {path}.new; mv {path}.new {path}")
    eventually(path.exists, pane.screen)
    found = path.read_text()
    path.unlink()
    flags = ("alternate_on", "cursor_flag", "mouse_any_flag", "wrap_flag", "insert_flag", "keypad_flag")
    return found, [pane.ask(flag) for flag in flags]


@pytest.fixture
def bare(tmux):
    """A shell without line editing, which would repair the terminal's settings by itself."""
    return tmux.pane(shell="env PS1='$ ' sh")


@pytest.mark.parametrize(("columns", "rows"), [(20, 5), (56, 12), (300, 100)])
def test_the_picker_and_the_session_fit_any_window(tmux, mock, columns, rows):
    for title in TITLES:
        Builder(title=title).chat("連線" * 80, "old reply").save()
    pane = tmux.pane("xcsh -r", size=(columns, rows)).shows("Resume", "Enter resume")
    assert pane.lines()[0].startswith("Resume") and pane.lines()[-1].startswith("Enter resume")
    pane.type("資料").matches("^▸ 資料庫").press("Enter").shows("Resumed session")
    pane.send("hi").shows("ack 1")
    assert pane.lines()[-2] == ">" and pane.lines()[-1].startswith("資料庫")
    assert len(pane.lines()) == rows


def test_titles_with_wide_characters_or_escapes_leave_every_row_whole(tmux):
    for title in TITLES:
        Builder(title=title).chat("one", "two").save()
    pane = tmux.pane("xcsh -r").shows("3 of 3", "Esc cancel")
    rows = pane.lines()[2:5]
    assert [row.split()[-1] for row in rows] == ["pi"] * 3
    assert "wipe me" in rows[0] and "done" in rows[1] and "連線" in rows[2]
    assert pane.ask("pane_title") != "owned" and "\u202e" not in pane.screen()


def test_a_resize_down_to_nothing_and_back_redraws(tmux, webhooks):
    pane = tmux.pane("xcsh -c").shows("Resumed").type("連線 draft").shows("> 連線 draft")
    for view in ("> 連線 draft", "Esc cancel"):
        for columns, rows in ((7, 3), (2, 1), (40, 10)):
            pane.resize(columns, rows).press("C-e")
        pane.until(lambda: len(pane.lines()) == 10).resize(120, 40).matches("^─{120}$").shows(view)
        assert len(pane.lines()) == 40
        pane.press("C-r")


def test_ctrl_z_gives_the_terminal_back_and_fg_redraws(bare, webhooks, home):
    before = modes(bare, home / "modes")
    bare.send("xcsh -c").shows("Resumed").type("draft").shows("> draft").press("C-z").shows("Stopped")
    assert modes(bare, home / "modes") == before
    bare.resize(70, 20).send("fg").shows("> draft", "drops them", without=["Stopped"]).matches("^─{70}$")
    bare.press("C-s").type(" more").shows("> draft more").press("C-u", "C-d").ends_with(0)
    assert modes(bare, home / "modes") == before


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_signal_saves_the_partial_reply_and_restores_the_terminal(bare, mock, home, number):
    mock.script.append(Reply("half a reply", hold=True))
    before = modes(bare, home / "modes")
    bare.record(home / "sent").send("xcsh").shows("new session").send("hi").shows("half a reply")
    os.kill(bare.child(), number)
    bare.ends_with(128 + number)
    assert modes(bare, home / "modes") == before
    assert re.findall(r"\x1b\[\?2004(.)", (home / "sent").read_text()) == ["h", "l"]
    assert said(messages_of(stored()[0])) == ["hi", "half a reply"]


def test_closing_the_terminal_saves_the_partial_reply_and_ends_the_process(tmux, mock):
    mock.script.append(Reply("half a reply", hold=True))
    pane = tmux.pane("xcsh").shows("new session").send("hi").shows("half a reply")
    process = pane.child()
    pane.close()
    eventually(lambda: not is_running(process))
    assert said(messages_of(stored()[0])) == ["hi", "half a reply"]


def test_under_nohup_a_hang_up_is_ignored(tmux, mock, home):
    mock.script.append(Reply("half", hold=True))
    pane = tmux.pane(f"nohup xcsh -p hi < /dev/null > {home}/reply").until(lambda: mock.requests)
    os.kill(pane.child(), signal.SIGHUP)
    mock.release()
    pane.ends_with(0)
    assert (home / "reply").read_text().endswith("half\n")


def test_a_paste_is_text_in_the_editor_and_picks_nothing_in_the_picker(tmux, mock, webhooks):
    pane = tmux.pane("xcsh -r").shows("2 of 2").press("Down").matches("^▸ Billing")
    pane.paste("loop\ndrops\n").shows("> loop drops", "1 of 2").press("Enter").shows("Resumed")
    pane.paste("one\n/quit\n\ttwo").shows("> one", "/quit", "two").press("Enter").shows("ack 1")
    assert said(messages_of(webhooks.path))[2] == "one\n/quit\n\ttwo"


def test_a_megabyte_without_spaces_can_be_previewed_scrolled_and_pasted(tmux, mock):
    big = Builder(title="Big").chat("dump it", "START" + "x" * 1_000_000 + "END")
    big.save()
    pane = tmux.pane("xcsh -r").shows("1 of 1").press("Enter").shows("Resumed", "END")
    pane.press("M-<").shows("START").press("NPage").shows("to the end", without=["START"])
    pane.paste("y" * 1_000_000 + "\nTAIL").shows("TAIL").press("Enter").shows("ack 1")
    assert len(said(messages_of(big.path))[2]) == 1_000_005


def test_keys_typed_during_start_up_are_kept(tmux, webhooks):
    pane = tmux.pane(shell="env PS1='$ ' sh").type("xcsh -r\rbilling\r")
    for letter in "typed all the way through start-up":
        pane.type(letter)
    pane.shows("They are split.", "> typed all the way through start-up")


def test_nothing_is_sent_while_idle(tmux, webhooks, home):
    pane = tmux.pane("xcsh -c").shows("Resumed").type("x").shows("> x").record(home / "sent")
    time.sleep(1)
    pane.type("y").shows("> xy")
    eventually(lambda: "xy" in (home / "sent").read_text())
    assert (home / "sent").read_text().count("\x1b[?25l") == 1  # each frame starts by hiding the cursor


@pytest.mark.parametrize("arguments", ["", "-c"])
def test_urwid_takes_over_the_first_frame_without_clearing_or_changing_it(tmux, webhooks, home, arguments):
    pane = tmux.pane().record(home / "sent").send(f"xcsh {arguments}").shows("F1 keys")
    eventually(lambda: b"\x1b[?25h" in (home / "sent").read_bytes(), pane.screen)
    ours = (home / "sent").read_bytes().partition(b"\x1b[?1049h")[2]
    first, _, later = ours.partition(b"\x1b[?2004h")
    assert not re.search(rb"\x1b\[[0-9]?J|\x1b\[\?1049", later)
    (home / "first").write_bytes(first)
    replay = tmux.pane(f"cat {home}/first; read").shows("F1 keys")
    replay.until(lambda: replay.lines() == pane.lines())
    assert replay.ask("cursor_x") == pane.ask("cursor_x") and replay.ask("cursor_y") == pane.ask("cursor_y")


def test_pick_draws_on_the_terminal_and_prints_only_the_path(tmux, webhooks, home):
    pane = tmux.pane(f'printf %s "$(xcsh pick </dev/null)" > {home}/picked').shows("2 of 2")
    pane.press("C-z", "Enter").ends_with(0)  # stopping here would hang the shell, which waits for the output
    assert (home / "picked").read_text() == str(webhooks.path)


def test_a_rebound_key_works_and_shows_in_the_hints(tmux, webhooks, config_dir):
    (config_dir / "config.toml").write_text('[keys]\nsessions = "F2"\ndelete = ["Ctrl+X"]\n')
    pane = tmux.pane("xcsh").shows("F2 search all").press("C-r").type("x").shows("> x", without=["Resume"])
    pane.press("F2").shows("2 of 2", "^X delete").press("DC", "C-x").shows("1 of 1")
    assert not webhooks.path.exists()
