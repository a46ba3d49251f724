"""The transcript of the live session: its stored entries, what came since, and the reply in progress."""

from xcsh.fields import Record
from xcsh.runtime.live import LiveSession
from xcsh.ui.scroll import Scroll
from xcsh.view import approval, cells, transcript
from xcsh.view.cells import Line


class Conversation:
    def __init__(self, live: LiveSession, *, expanded: bool = False) -> None:
        self._live, self._context = live, live.context
        self._added: list[Record | tuple[str, str] | list[Line]] = []
        self._columns = 0
        self._changing = 0  # the last item, which stands for whatever is going on
        self.expanded = expanded
        self.scroll = Scroll(self._lay_out)

    def add(self, item: Record | tuple[str, str] | list[Line]) -> None:
        """A message, a notice as style and text, or ready lines."""
        self._added.append(item)

    def toggle_expanded(self) -> None:
        self.expanded = not self.expanded
        self.scroll.forget()
        self.scroll.top = self.scroll.top and (self.scroll.top[0], 0)

    def render(self, columns: int, rows: int) -> list[Line]:
        self.scroll.forget(None if columns != self._columns else self._changing)
        self._columns, self._changing = columns, len(self._context.entries) + len(self._added)
        return self.scroll.render(self._changing + 1, rows)

    def _lay_out(self, index: int) -> list[Line]:
        entries, columns, turn = self._context.entries, self._columns, self._live.turn
        if index < len(entries):
            messages = self._context.messages_of(entries[index])
        elif index - len(entries) < len(self._added):
            item = self._added[index - len(entries)]
            if isinstance(item, tuple):
                return [[], *transcript.text_lines(item[1], item[0], columns)]
            if isinstance(item, list):
                return [
                    row for line in item for row in (cells.wrap(line, columns) if len(line) == 1 else [line])
                ]
            messages = [item]
        elif turn and turn.awaiting:
            run = turn.awaiting.run
            about = approval.approval_lines(run, columns) if run else [[]]
            return about + transcript.text_lines(turn.awaiting.text, "bold", columns)
        else:
            messages = (
                [{"role": "assistant", "content": list(turn.reply.blocks)}] if turn and turn.reply else []
            )
        return [
            line for m in messages for line in transcript.message_lines(m, columns, expanded=self.expanded)
        ]
