"""The signals that end xcsh."""

import signal
import sys


def exit_on_signals() -> None:
    """By default these end the process on the spot, with the turn unsaved and the terminal raw."""

    def leave(number: int, _frame: object) -> None:
        ignore_hang_up()
        sys.exit(128 + number)

    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, leave)


def ignore_hang_up() -> None:
    """A closing terminal fails reads and sends several signals, and any could cut the clean-up short."""
    signal.signal(signal.SIGHUP, lambda *_: None)  # a hand-off would inherit SIG_IGN
