"""Lines on standard output, styled if it is a terminal."""

import os
import sys
from collections.abc import Iterable
from itertools import islice

from xcsh import terminal
from xcsh.runtime.options import Options
from xcsh.view.cells import Line, render

_LINES_AT_ONCE = 100


def columns(otherwise: int) -> int:
    return terminal.size(1)[0] - 1 if os.isatty(1) else otherwise


def show(lines: Iterable[Line], options: Options) -> None:
    on_terminal = os.isatty(1)
    is_styled = on_terminal and not options.plain and not terminal.is_dumb() and terminal.has_colour()
    remaining = iter(lines)
    while some := [render(line, styled=is_styled) for line in islice(remaining, _LINES_AT_ONCE)]:
        text = "\n".join(some) + "\n"
        sys.stdout.write(terminal.steady(text) if on_terminal else text)
