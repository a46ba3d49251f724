"""Which front end fits the terminal."""

import os
import sys

from xcsh import terminal
from xcsh.config import Settings
from xcsh.keys import Keymap
from xcsh.runtime.front_end import FrontEnd
from xcsh.runtime.host import Host
from xcsh.runtime.options import Options


def front_end(options: Options, settings: Settings) -> FrontEnd:
    """It takes the terminal only once it has something to show. Only the one that is used is loaded."""
    if _wants_the_screen(options):
        from xcsh.ui.host import ScreenHost

        return ScreenHost(Keymap(settings.keys))
    from xcsh.plain.host import LineHost

    return LineHost(sys.stdout)


def chooser(options: Options, settings: Settings) -> Host:
    """For picking a session alone. It leaves stdout to the command."""
    if _wants_the_screen(options):
        return front_end(options, settings)
    from xcsh.plain.chooser import LineChooser

    return LineChooser(sys.stderr)


def _wants_the_screen(options: Options) -> bool:
    return os.isatty(0) and not options.plain and not terminal.is_dumb()
