"""Putting text where the user can paste it."""

import contextlib
import os
import subprocess
import time
from collections.abc import Callable

from xcsh.programs import private_file
from xcsh.text import clean, count

_SECONDS = 2
_FOR_EMACS_TO_READ = 0.5


def copy(text: str, send_osc_52: Callable[[str], None], write: Callable[[str], None]) -> str:
    """Returns what to tell the user. Control characters go, since one could end a paste early."""
    text = clean(text)
    copied = f"Copied {count(len(text.splitlines()), 'line')}."
    if os.environ.get("TERM", "").startswith("eterm"):
        _show_in_emacs(text, write)
        return f"{copied[:-1]} to a buffer of Emacs."
    send_osc_52(text)
    to_tmux(text)
    return copied


def to_tmux(text: str) -> bool:
    """By default tmux takes no OSC 52 from a program, but passes its own buffers on."""
    if "TMUX" in os.environ:
        with contextlib.suppress(OSError, subprocess.SubprocessError):
            command = ["tmux", "load-buffer", "-w", "-"]
            return not subprocess.run(
                command, input=text.encode(), capture_output=True, timeout=_SECONDS
            ).returncode
    return False


def _show_in_emacs(text: str, write: Callable[[str], None]) -> None:
    """Emacs's term would print OSC 52. But it opens a file that is named as gdb names one."""
    with private_file("xcsh-copy", [text]) as path:
        write(f"\x1a\x1a{path}:1:0:beg:0\n")
        time.sleep(_FOR_EMACS_TO_READ)
