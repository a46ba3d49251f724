"""Where text is typed: the editor, the query, a name, or what to find."""

import re

import urwid
from urwid.command_map import Command

from xcsh.text import clean
from xcsh.ui.pastes import Paste

# Our actions, as urwid's Edit knows them.
_EDIT_COMMANDS = {
    "up": Command.UP,
    "down": Command.DOWN,
    "left": Command.LEFT,
    "right": Command.RIGHT,
    "word_left": Command.WORD_LEFT,
    "word_right": Command.WORD_RIGHT,
    "line_start": Command.LINE_START,
    "line_end": Command.LINE_END,
    "erase_right": Command.DELETE_RIGHT,
    "kill_word_left": Command.DELETE_WORD_LEFT,
    "kill_word_right": Command.DELETE_WORD_RIGHT,
    "kill_line_start": Command.DELETE_TO_LINE_START,
    "kill_line_end": Command.DELETE_TO_LINE_END,
    "yank": Command.YANK,
    "undo_typing": Command.UNDO,
    "complete": Command.COMPLETE_NEXT,
}
_WRAPPED_AT_SPACES = 5000  # characters; urwid takes quadratic time over a long run without one


class Field(urwid.WidgetWrap):  # type: ignore[type-arg]
    """urwid's Edit after a prompt, driven by our actions. Pasted text is made safe to show."""

    def __init__(self, prompt: str, text: str = "", *, multiline: bool = False) -> None:
        self._multiline = multiline
        self.edit = urwid.Edit(
            "", text, wrap="space" if multiline else "clip", undo_limit=200, kill_buffer=[]
        )
        self.edit._command_map = urwid.CommandMap()
        self.edit._command_map.update(_EDIT_COMMANDS)
        self._margin = len(prompt)
        label = urwid.Filler(urwid.Text(("you", prompt), wrap="clip"), "top")
        super().__init__(
            urwid.Columns([(self._margin, label), urwid.Filler(self.edit, "top")], focus_column=1)
        )

    @property
    def text(self) -> str:
        return str(self.edit.edit_text)

    @text.setter
    def text(self, text: str) -> None:
        self._choose_wrapping(len(text))
        self.edit.set_edit_text(clean(text))
        self.edit.set_edit_pos(len(self.text))

    def height(self, columns: int, most: int) -> int:
        return max(1, min(self.edit.rows((self._room(columns),)), most))

    def _room(self, columns: int) -> int:
        return max(columns - self._margin, 1)

    def insert(self, text: str) -> None:
        if not self._multiline:  # spaces at its ends part it from what is there, but a newline there is noise
            text = re.sub(r"\s+", " ", clean(text).strip("\n"))
        self._choose_wrapping(len(self.text) + len(text))
        self.edit.insert_text(clean(text))

    def _choose_wrapping(self, length: int) -> None:
        if self._multiline:
            self.edit.set_wrap_mode("space" if length < _WRAPPED_AT_SPACES else "any")

    def press(self, key: str, action: str, columns: int) -> bool:
        """Whether the key did something."""
        if isinstance(key, Paste):
            self.insert(key.text)
            return True
        if len(key) == 1:
            name = clean(key)
        elif action == "erase_left":  # Edit knows this one by its key, and not by a command
            name = "backspace"
        else:
            name = action if action in _EDIT_COMMANDS else ""
        return bool(name) and self.edit.keypress((self._room(columns),), name) is None
