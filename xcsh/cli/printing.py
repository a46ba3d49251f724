"""What the printing commands share."""

from __future__ import annotations

import os
import sys

from xcsh import paths, terminal
from xcsh.catalog import targets
from xcsh.catalog.stores import Project, Stores
from xcsh.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from xcsh.runtime.options import Options
    from xcsh.view.cells import Line


def here() -> Project:
    return Project(paths.cwd())


def path_of(options: Options, target: str) -> str:
    """The file that a TARGET means. If it could mean several, a terminal gets the picker."""
    if targets.is_path(target):  # before a front end and its settings are loaded for nothing
        return paths.absolute(target)
    from xcsh.cli.interactive import screen
    from xcsh.runtime.choosing import choose

    with screen(options, sys.stderr) as host:
        return choose(host, Stores(options.session_dir), here(), target, purpose=options.command)[0].path


def warn(text: str) -> None:
    if text:
        print(one_line(text), file=sys.stderr, flush=True)


def columns(otherwise: int) -> int:
    return terminal.size(1)[0] - 1 if os.isatty(1) else otherwise


def show(lines: Iterable[Line], options: Options) -> None:
    from xcsh.view.cells import render

    on_terminal = os.isatty(1)
    styled = on_terminal and not options.plain and not terminal.is_dumb() and terminal.has_colour()
    for line in lines:
        text = render(line, styled=styled) + "\n"
        sys.stdout.write(terminal.steady(text) if on_terminal else text)


def print_path(path: str) -> None:
    """A script gets the exact bytes."""
    sys.stdout.flush()
    sys.stdout.buffer.write(os.fsencode(one_line(path) if os.isatty(1) else path) + b"\n")
