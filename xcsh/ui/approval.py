"""What a turn is asking leave for, shown from its top."""

from xcsh.keys import Keymap
from xcsh.runtime.activity import Question
from xcsh.text import count
from xcsh.ui.widgets import page_of
from xcsh.view.approval import approval_lines


class Approval:
    def __init__(self, question: Question) -> None:
        self.question = question
        self.page = page_of([])
        self._columns = self._lines = 0

    def fit(self, columns: int, most_rows: int) -> int:
        """Lay it out, and return how many rows it takes."""
        if columns != self._columns:
            lines = approval_lines(self.question.run, columns) if self.question.run else []
            self.page, self._columns, self._lines = page_of(lines), columns, len(lines)
        self.page.size = columns, min(self._lines, most_rows)
        return self.page.size[1]

    @property
    def is_cut(self) -> bool:
        return self._lines > self.page.size[1]

    def out_of_view(self, keymap: Keymap) -> str:
        """How much is not shown, and the key that shows it."""
        above = self.page.get_first_visible_pos(self.page.size)
        if below := self._lines - above - self.page.size[1]:
            return f"{count(below, 'more line')} below   {keymap.hints(page_down='shows more')}"
        return f"{count(above, 'line')} above   {keymap.hints(page_up='goes back')}"

    def scroll(self, action: str) -> bool:
        """Whether the action was the approval's, which it is only while some of that is out of view."""
        is_mine = action in ("page_up", "page_down", "top", "bottom") and self.is_cut
        if is_mine:
            self.page.act(action)
        return is_mine
