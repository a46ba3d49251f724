"""A line on stderr that tells how far a long reading has come."""

import contextlib
import os
import termios


class Meter:
    """It shows only on a terminal that no screen or line editor has taken, and leaves nothing behind."""

    def __init__(self) -> None:
        self._shown = ""

    def show(self, progress: float) -> None:
        text = f"Reading sessions: {progress:.0%}"
        if text != self._shown and _is_free():
            self._shown = text
            _write(f"\r{text}")

    def close(self) -> None:
        if self._shown:
            _write(f"\r{' ' * (len(self._shown) + len('^C'))}\r")


def _is_free() -> bool:
    try:
        _, _, _, local_modes, *_ = termios.tcgetattr(2)
    except termios.error:
        return False
    return bool(local_modes & termios.ICANON)


def _write(text: str) -> None:
    with contextlib.suppress(OSError):  # the terminal has closed
        os.write(2, text.encode())
