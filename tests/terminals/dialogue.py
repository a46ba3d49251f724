"""A user of line mode, who reads what is printed in order."""

import re

from tests.terminals.tmux import eventually


class Dialogue:
    """Reads all that a pane was sent, each wait going on from where the last one ended."""

    def __init__(self, pane, path):
        self.pane, self._path, self._at = pane.record(path), path, 0

    def text(self):
        return self._path.read_text(errors="replace")

    def expect(self, *texts):
        for text in texts:
            found = re.compile(re.escape(text))
            self._at = eventually(lambda found=found: found.search(self.text(), self._at), self.text).end()
        return self

    def say(self, line, *answers):
        self.pane.send(line)
        return self.expect(*answers)
