"""Which front end fits the terminal."""

import os
from typing import TextIO

from xcsh import terminal
from xcsh.config import Settings
from xcsh.keys import Keymap
from xcsh.runtime.front_end import FrontEnd
from xcsh.runtime.options import Options


def front_end(options: Options, settings: Settings, output: TextIO) -> FrontEnd:
    """It takes the terminal only once it has something to show. Only the one that is used is loaded."""
    if os.isatty(0) and not options.plain and not terminal.is_dumb():
        from xcsh.ui.host import ScreenHost

        return ScreenHost(Keymap(settings.keys))
    from xcsh.plain.host import LineHost

    return LineHost(output)
