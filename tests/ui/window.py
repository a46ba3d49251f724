"""A view in a window that is no terminal: keys go in, and text comes out."""

import urwid
import urwid.testing

from xcsh.keys import Keymap
from xcsh.session.load import load
from xcsh.ui.reader import Outside, Reader
from xcsh.ui.reading_page import ReadingPage
from xcsh.ui.session_bars import About
from xcsh.view.reading import Reading


class Window:
    """Its methods chain. A frame is drawn after each key, as on a terminal."""

    def __init__(self, view, size=(80, 24)):
        urwid.set_encoding("utf-8")
        self.view, self.size = view, size
        self._settle()

    def _settle(self):
        while self.view.work() == 0:
            pass
        self.lines = urwid.testing.render_text(self.view, self.size, focus=True, strip=True)
        self.text = "\n".join(self.lines)
        return self

    def press(self, *keys):
        for key in keys:
            urwid.testing.press(self.view, self.size, key)
            self._settle()
        return self

    def click(self, column, row, button=1):
        urwid.testing.click(self.view, self.size, column, row, button=button)
        return self._settle()

    def resize(self, columns, rows):
        self.size = columns, rows
        return self._settle()

    def shows(self, *texts, without=()):
        assert all(text in self.text for text in texts), f"Wanted {texts} in:\n{self.text}"
        assert not any(text in self.text for text in without), f"Wanted no {without} in:\n{self.text}"
        return self

    def styled(self, style):
        rows = urwid.testing.render_runs(self.view, self.size, focus=True)
        return [text for row in rows for name, text in row if name == style]


def reading_window(builder, size=(80, 24)):
    """The session on the screen for reading only. What is copied goes to the window's `copied`."""
    copied = []
    outside = Outside(copy=lambda text: copied.append(text) or "Copied.", page=lambda reading: "")
    reader = Reader(Reading.of_branch(load(str(builder.save()))), outside)
    window = Window(ReadingPage(Keymap({}), reader, About("A title", "pi", "/srv/shop"), "resume"), size)
    window.copied, window.reader = copied, reader
    return window
