"""The man page and the completion scripts, which not every installer puts where they are found."""

import os
import shutil
import sys

from xcsh import files, terminal
from xcsh.runtime.options import Options

_SCRIPTS = {"bash": "xcsh.bash", "zsh": "_xcsh", "fish": "xcsh.fish"}


def _path(name: str) -> str:
    """In the installed package, or in the checkout that it runs from."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    installed = os.path.join(package, "share", name)
    return installed if os.path.exists(installed) else os.path.join(os.path.dirname(package), name)


def run_completions(options: Options) -> None:
    sys.stdout.write(files.read_text(_path(f"completions/{_SCRIPTS[options.words[0]]}")))


def run_man(options: Options) -> None:
    page = _path("man/xcsh.1")
    if os.isatty(1) and (man := shutil.which("man")):
        pager = {"MANPAGER": "col -b"} if terminal.is_dumb() or options.plain else {}
        os.execve(man, ["man", page], os.environ | pager)
    sys.stdout.write(files.read_text(page))
