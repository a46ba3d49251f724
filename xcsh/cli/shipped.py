"""The files that come with xcsh: the man page, the completion scripts, and what other programs load."""

import os
import shutil
import sys
from typing import NamedTuple

from xcsh import files, terminal
from xcsh.runtime.options import Options

_SCRIPTS = {"bash": "xcsh.bash", "zsh": "_xcsh", "fish": "xcsh.fish"}
_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


class _Setup(NamedTuple):
    file: str  # in xcsh/shipped/
    advice: str  # where the user is to put it


_SETUPS = {
    "pi": _Setup("pi.ts", "Save this as ~/.pi/agent/extensions/xcsh.ts."),
    "claude": _Setup("claude.json", "Merge this into ~/.claude/settings.json."),
    "codex": _Setup(
        "codex.json",
        "Merge this into ~/.codex/hooks.json, and trust it when Codex asks. Codex's shared server knows "
        "no terminal, so run codex --no-daemon, or set features.daemon_auto_start = false.",
    ),
    "emacs": _Setup("xcsh.el", "Save this as xcsh.el on your load-path, and add (require 'xcsh) to init.el."),
}


def _path(name: str) -> str:
    """In the installed package, or in the checkout that it runs from."""
    installed = os.path.join(_PACKAGE, "share", name)
    return installed if os.path.exists(installed) else os.path.join(os.path.dirname(_PACKAGE), name)


def run_init(options: Options) -> None:
    setup = _SETUPS[options.words[0]]
    sys.stdout.write(files.read_text(os.path.join(_PACKAGE, "shipped", setup.file)))
    if os.isatty(1):  # whoever redirects it knows where it goes
        print(setup.advice, file=sys.stderr)


def run_completions(options: Options) -> None:
    sys.stdout.write(files.read_text(_path(f"completions/{_SCRIPTS[options.words[0]]}")))


def run_man(options: Options) -> None:
    page = _path("man/xcsh.1")
    if os.isatty(1) and (man := shutil.which("man")):
        pager = {"MANPAGER": "col -b"} if terminal.is_dumb() or options.plain else {}
        os.execve(man, ["man", page], os.environ | pager)
    sys.stdout.write(files.read_text(page))
