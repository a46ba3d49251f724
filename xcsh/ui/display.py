"""urwid's main loop, run for one view at a time."""

import contextlib
import gc
import os
import signal
import subprocess
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import urwid

from xcsh import clipboard, terminal
from xcsh.runtime.inbox import Inbox
from xcsh.ui import pastes
from xcsh.ui.screen import Screen
from xcsh.ui.tty import Tty
from xcsh.ui.widgets import View


class Display:
    """Gives keys to a view and draws it. `typed_blind` is what was typed before the first frame."""

    def __init__(self, tty: Tty, inbox: Inbox, redraw_keys: list[str], typed_blind: bytes) -> None:
        self._tty, self._inbox, self._redraw_keys = tty, inbox, redraw_keys
        self._screen = Screen(tty)
        self._view = View()
        self._keys: deque[Any] = deque()
        self._unmarked = pastes.UnmarkedPastes()
        self._alarm: object = None
        # A terminal without an alternate screen would print the codes for the mouse too.
        self._loop = urwid.MainLoop(
            self._view,
            screen=self._screen,
            handle_mouse=terminal.has_alternate_screen(),
            input_filter=self._queue,
        )
        self._loop.watch_file(inbox.fileno(), self._serve_inbox)
        self._on_signal(signal.SIGWINCH, self._resized)
        self._on_signal(signal.SIGTSTP, self._suspend)
        self._loop.start()
        self._is_started = True
        if typed_blind:
            self._queue_blind(typed_blind + tty.waiting_input())
        gc.freeze()  # off since start-up; what is loaded by now stays to the end
        gc.enable()

    def run(self, view: View) -> None:
        """Until the view is done. Keys that it leaves unread go to the next."""
        self._view = self._loop.widget = view
        view.done = False
        self._step_in(0)
        try:
            self._loop.event_loop.run()
        except urwid.InputClosedError:
            raise SystemExit(128 + signal.SIGHUP) from None

    def _queue(self, keys: list[Any], _raw: list[int]) -> list[Any]:
        if keys:
            self._keys += keys if terminal.marks_pastes() else self._unmarked.gathered(keys)
            self._step_in(0)
        return []

    def _queue_blind(self, typed: bytes) -> None:
        """Before the first frame the terminal marked no paste, and nobody saw what a key would do."""
        if len(typed) > pastes.MORE_THAN_TYPED:  # the terminal holds only 4 kB, and the rest follows
            while more := self._tty.waiting_input(pastes.PAUSE_IN_LONG_PASTE):
                typed += more
        keys: list[Any] = []
        self._screen.parse_input(None, lambda found, _: keys.extend(found), list(typed), wait_for_more=False)
        is_risky = pastes.could_be_a_paste(keys)
        if is_risky and len(keys) > pastes.MORE_THAN_TYPED:
            keys = self._unmarked.gathered(keys)
        self._keys += [pastes.Blind(key) if is_risky and type(key) is str else key for key in keys]

    def _serve_inbox(self) -> None:
        self._inbox.drain()
        self._step_in(0)

    def _step_in(self, seconds: float) -> None:
        self._loop.remove_alarm(self._alarm)
        self._alarm = self._loop.set_alarm_in(seconds, lambda *_: self._step())

    def _step(self) -> None:
        while self._keys and not self._view.done:
            if (key := self._keys.popleft()) in self._redraw_keys:
                self._screen.clear()
            else:
                self._loop.process_input([key])
        wait = None if self._view.done else self._view.work()
        if self._view.done:
            raise urwid.ExitMainLoop
        self._loop.draw_screen()  # urwid draws only when no alarm is due, which may be never
        if wait is None:
            self._view.prepare()
        else:
            self._step_in(wait)

    def _on_signal(self, number: int, call: Callable[[], None]) -> None:
        """The loop makes the call, since a handler could land in the middle of a frame."""
        pid = os.getpid()  # a forked worker inherits the handler, and the inbox's pipe with it
        if signal.getsignal(number) != signal.SIG_IGN:  # as shells set Ctrl+Z inside `$(...)`
            signal.signal(number, lambda *_: self._inbox.post(call) if os.getpid() == pid else None)

    def _resized(self) -> None:
        self._loop.screen_size = None
        self._screen.clear()

    def _suspend(self) -> None:
        with self._lent():
            signal.raise_signal(signal.SIGTSTP)

    @contextlib.contextmanager
    def _lent(self) -> Iterator[None]:
        """The terminal as it was found, where Ctrl+Z stops us too, and Ctrl+C only the other program."""
        self.close()
        on_stop = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        on_interrupt = signal.signal(signal.SIGINT, lambda *_: None)
        try:
            yield
        finally:
            signal.signal(signal.SIGTSTP, on_stop)
            signal.signal(signal.SIGINT, on_interrupt)
            self._tty.take()
            self._loop.start()
            self._is_started = True
            self._resized()

    def run_program(self, command: list[str]) -> int:
        with self._lent():
            return subprocess.call(command, stdin=self._tty.fd, stdout=self._tty.fd)

    def copy(self, text: str) -> str:
        return clipboard.copy(text, self._screen.copy_to_clipboard, self._tty.write)

    def close(self) -> None:
        was_started, self._is_started = self._is_started, False
        with contextlib.suppress(OSError):  # the terminal has closed
            if was_started:
                self._loop.stop()
        self._tty.give_back()
