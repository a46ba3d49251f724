"""What xcsh knows about terminals: telling them apart, and the workarounds that each needs."""

import contextlib
import os
import sys
from typing import NamedTuple

from xcsh.text import lies_ahead

# The variable that numbers a terminal, its prefix, and the one that tells which server did the numbering.
_VARIABLES = (
    ("KITTY_WINDOW_ID", "kitty", "KITTY_PID"),
    ("TMUX_PANE", "tmux", "TMUX"),
    ("TERM_SESSION_ID", "apple", ""),
    ("WT_SESSION", "wt", ""),
)
_UNSTEADY = tuple(map(chr, [0xAD, 0x200D, 0xFE0E, 0xFE0F, *range(0x1F3FB, 0x1F400)]))
_ASCII_TWINS = str.maketrans("…▸─·•│✓✗−┼▾▌╌×", "~>--*|+x-+v|-x")


class Identity(NamedTuple):
    """One terminal. `name` is handed on to the next once this one closes; `owner` and `opened_ns` are not."""

    name: str
    owner: str
    pid: int  # of the process that was found on it
    device: str = ""
    opened_ns: int = 0  # if that is known

    def wrote(self, owner: str, written_ns: int) -> bool:
        if written_ns < self.opened_ns or lies_ahead(written_ns / 1e9):
            return False
        return bool(self.device and self.opened_ns) or owner in ("", self.owner)


def identify() -> Identity | None:
    for fd in (0, 1, 2):  # an opened /dev/tty would only name itself
        with contextlib.suppress(OSError):
            if (device := os.ttyname(fd)) != "/dev/tty":
                return on_device(device, os.getpid())
    if "INSIDE_EMACS" in os.environ:  # every buffer inherits the variables of Emacs's own terminal
        return None
    for variable, prefix, server in _VARIABLES:
        if value := os.environ.get(variable):
            # $TMUX ends in the number of a tmux session, which a pane can change.
            name, owner = f"{prefix}-{value}".replace("/", "-"), _get(server).rsplit(",", 1)[0]
            socket = owner.rpartition(",")[0]
            started_ns = os.stat(socket).st_mtime_ns if os.path.exists(socket) else 0
            return Identity(name, owner, os.getpid(), opened_ns=started_ns)
    return None


def on_device(device: str, pid: int) -> Identity:
    """The terminal that a process has on one of its streams."""
    # Linux makes a pty's node when the terminal opens, which also holds across reboots, where
    # process ids repeat. Eshell opens one for every command, so it never gets a bookmark.
    opened_ns = os.stat(device).st_ctime_ns if sys.platform == "linux" else 0
    name = device.removeprefix("/dev/").replace("/", "-")
    return Identity(name, str(os.getsid(pid)), pid, device, opened_ns)


def _get(variable: str) -> str:
    return os.environ.get(variable, "")


def is_dumb() -> bool:
    """urwid would send its escape codes to `M-x shell` and eshell all the same.

    Some set TERM there to get colours. A tmux or screen that was started from one is a real terminal.
    """
    term = _get("TERM")
    in_shell = _get("INSIDE_EMACS").endswith(("comint", "eshell")) and not term.startswith(("tmux", "screen"))
    return in_shell or term in ("unknown", "") or term.startswith("dumb")


def has_alternate_screen() -> bool:
    """Without one, the last frame would stay on the screen after exit.

    GNU screen has it off by default. tmux may call itself `screen` too, but sets no STY.
    """
    term = _get("TERM")
    in_screen = term.startswith("screen") and "STY" in os.environ
    return not (in_screen or term.startswith(("eterm", "vt1", "vt2", "linux")))


def marks_pastes() -> bool:
    """The terminals without an alternate screen also send a paste as if it were typed."""
    return has_alternate_screen()


def screen_switches(rows: int) -> tuple[str, str]:
    """What to send to take the whole screen, and to give it back."""
    if has_alternate_screen():
        return "\x1b[?1049h", "\x1b[?1049l"
    return "\n" * rows, "\x1b[H\x1b[J"  # scroll what is there out of harm's way; wipe our frame


def steady(text: str) -> str:
    """Terminals disagree on the width of soft hyphens and emoji sequences, so only plain parts are drawn."""
    if text.isascii():
        return text
    for character in _UNSTEADY:
        text = text.replace(character, "")
    return text if has_symbols() else text.translate(_ASCII_TWINS)


def has_colour() -> bool:
    return not _get("NO_COLOR") and not _get("TERM").startswith(("vt1", "vt2"))


def has_symbols() -> bool:
    """Python writes UTF-8 even under LANG=C, so the locale is asked as well as the stream."""
    locale = _get("LC_ALL") or _get("LC_CTYPE") or _get("LANG") or "UTF-8"
    if locale == "C.UTF-8" and _get("LANG") in ("C", "POSIX") and not _get("LC_ALL"):
        return False  # Python put that LC_CTYPE there itself
    is_utf8 = "utf" in locale.lower() and "utf" in (sys.stdout.encoding or "").lower()
    return is_utf8 and not _get("TERM").startswith(("vt1", "vt2", "linux"))


def encoding() -> str:
    return sys.stdout.encoding


def borrow_for_input() -> None:
    """Key bindings of shells run a command with no terminal on stdin, and the picker needs one."""
    if not os.isatty(0) and os.isatty(2):
        os.dup2(2, 0)


def size(fd: int) -> tuple[int, int]:
    """Emacs's shells report 0x0, and put the truth in the environment."""
    try:
        columns, rows = os.get_terminal_size(fd)
    except OSError:
        columns = rows = 0
    return columns or _number_in("COLUMNS") or 80, rows or _number_in("LINES") or 24


def _number_in(variable: str) -> int:
    return int(value) if (value := _get(variable)).isdecimal() else 0
