"""Telling a paste from typing, also where the terminal does not mark it."""

import re
import time
from typing import Any

MORE_THAN_TYPED = 200  # characters at once. A paste of that many may well go on in the next read.
PAUSE_IN_LONG_PASTE = 0.25  # seconds
_PAUSE_IN_PASTE = 0.025
_MORE_THAN_A_BURST = 16  # keys that a slow link may deliver at once
_COMMAND_TYPED_AHEAD = re.compile(r"/[a-z]+\s")  # and not a path
_AS_TEXT = {"enter": "\n", "tab": "\t"}


class Paste(str):
    """Text that is never taken for keys. Its own value is that of no key."""

    text: str

    def __new__(cls, text: str) -> "Paste":
        paste = super().__new__(cls, "paste")
        paste.text = text.replace("\r\n", "\n").replace("\r", "\n")
        return paste


class Blind(str):
    """A key from before the first frame, among others that may well be a paste. A prompt takes it as text."""

    @property
    def text(self) -> str:
        return _text_of(self)


class UnmarkedPastes:
    """Some terminals send a paste as if it were typed. But nobody types several lines within one read."""

    def __init__(self) -> None:
        self._may_go_on_until = 0.0

    def gathered(self, keys: list[Any]) -> list[Any]:
        """The keys of one read; or if they are a paste, that."""
        text = "".join(map(_text_of, keys))
        is_text = len(text) == len(keys) or len(text) > _MORE_THAN_A_BURST  # a log may hold escape codes
        if not (is_text and (time.monotonic() < self._may_go_on_until or could_be_a_paste(keys))):
            return keys
        pause = PAUSE_IN_LONG_PASTE if len(text) > MORE_THAN_TYPED else _PAUSE_IN_PASTE
        self._may_go_on_until = time.monotonic() + pause
        return [Paste(text)]


def could_be_a_paste(keys: list[Any]) -> bool:
    """Whether keys that came at once, and would do harm as keys, had better be text."""
    if len(keys) < 2:
        return False
    text = "".join(map(_text_of, keys))
    if text.startswith("!") or "\n!" in text or len(text) > MORE_THAN_TYPED:
        return True
    if _COMMAND_TYPED_AHEAD.match(text):
        return False
    opens_a_row = str(keys[0]).isdecimal() and keys[1] != "enter"
    return opens_a_row or "enter" in keys[1:-1]


def _text_of(key: object) -> str:
    if not isinstance(key, str):  # the mouse
        return ""
    return key if len(key) == 1 else _AS_TEXT.get(key, "")
