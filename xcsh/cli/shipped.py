"""The files that come with xcsh: the man page, the completion scripts, and what other programs load."""

import os
import shutil
import sys

from xcsh import files, terminal
from xcsh.runtime.options import Options
from xcsh.sources.hooks import HOOKS, Setup

_SCRIPTS = {"bash": "xcsh.bash", "zsh": "_xcsh", "fish": "xcsh.fish"}
_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_SETUPS = HOOKS | {
    "emacs": Setup("xcsh.el", "Save this as xcsh.el on your load-path, and add (require 'xcsh) to init.el."),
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
