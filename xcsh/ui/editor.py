"""Text being typed, with Emacs's editing keys."""

from xcsh.text import clean, one_line
from xcsh.ui.frames import Frame, Paste
from xcsh.view import cells

_REACH = 4000  # how far from the cursor text is laid out


class Editor:
    def __init__(self, text: str = "", *, multiline: bool = False) -> None:
        self.multiline = multiline
        self._cut = ""
        self.set(text)

    def set(self, text: str) -> None:
        self.text = clean(text)
        self.cursor = len(self.text)

    def insert(self, text: str) -> None:
        text = clean(text) if self.multiline or text == " " else one_line(text)
        self.text = self.text[: self.cursor] + text + self.text[self.cursor :]
        self.cursor += len(text)

    def press(self, key: str, action: str) -> None:
        if isinstance(key, Paste) or len(key) == 1:
            self.insert(key)
        elif action == "yank":
            self.insert(self._cut)
        elif (place := self._place(action.removeprefix("kill_").removeprefix("erase_"))) is not None:
            if action == "kill_line_end" and place == self.cursor:
                place += 1
            start, end = sorted((place, self.cursor))
            if action.startswith("kill_"):
                self._cut = self.text[start:end] or self._cut
            if action.startswith(("kill_", "erase_")):
                self.text, place = self.text[:start] + self.text[end:], start
            self.cursor = place

    def _place(self, motion: str) -> int | None:
        text, at = self.text, self.cursor
        if motion == "line_start":
            return text.rfind("\n", 0, at) + 1
        if motion == "line_end":
            return (text + "\n").find("\n", at)
        if motion in ("left", "right"):
            return max(0, at - 1) if motion == "left" else min(len(text), at + 1)
        if motion not in ("word_left", "word_right"):
            return None
        step, ahead = (-1, -1) if motion == "word_left" else (1, 0)
        for in_word in (False, True):
            while 0 <= at + ahead < len(text) and text[at + ahead].isalnum() == in_word:
                at += step
        return at

    def move_line(self, step: int) -> bool:
        """Whether there is a line that way."""
        start, end = self._place("line_start") or 0, self._place("line_end") or 0
        if start == 0 if step < 0 else end == len(self.text):
            return False
        column, self.cursor = self.cursor - start, start - 1 if step < 0 else end + 1
        self.cursor = min((self._place("line_start") or 0) + column, self._place("line_end") or 0)
        return True

    def render(self, prompt: str, columns: int, most_rows: int) -> Frame:
        """The rows around the cursor."""
        start = max(0, self.cursor // _REACH - 1) * _REACH
        margin = cells.width(prompt) if columns > cells.width(prompt) + 2 else 0
        rows: list[str] = []
        column = row = 0
        for line in self.text[start : self.cursor + _REACH].replace("\t", " ").split("\n"):
            begin = 0
            for end in cells.breaks(line, columns - margin - 1):
                if start + begin <= self.cursor <= start + end:
                    column, row = cells.width(line[begin : self.cursor - start]), len(rows)
                rows.append(line[begin:end])
                begin = end
            start += len(line) + 1
        top = max(0, row - most_rows + 1)
        lines = [[("", " " * margin), ("", text)] for text in rows[top : top + most_rows]]
        lines[0][0] = ("you", prompt[:margin])
        return lines, (margin + column, row - top)
