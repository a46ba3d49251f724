"""The screen as the runtime's host. It loads urwid, and each screen, only when that is first shown."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from xcsh import programs
from xcsh.errors import XcshError, describe
from xcsh.fields import Record
from xcsh.imports import put_off
from xcsh.keys import Keymap
from xcsh.runtime.browsing import Action
from xcsh.runtime.front_end import FrontEnd
from xcsh.runtime.host import Place
from xcsh.sources.summary import Row
from xcsh.ui import first_frame
from xcsh.ui.tty import Frame, Tty
from xcsh.view import cells, listing
from xcsh.view.cells import Line

if TYPE_CHECKING:
    from xcsh.runtime.row_actions import RowActions
    from xcsh.session.tree import Session
    from xcsh.ui.chat import Chat
    from xcsh.ui.display import Display
    from xcsh.ui.picker import Picker
    from xcsh.ui.reader import Outside, Reader
    from xcsh.ui.widgets import View
    from xcsh.view.reading import Reading

_PAGER_COLUMNS = 160
# urwid imports these for loops and displays that we never use. They are a sixth of its load.
_UNUSED_BY_THE_SCREEN = ("asyncio", "ctypes", "hashlib", "secrets", "socket")


class ScreenHost(FrontEnd):
    def __init__(self, keymap: Keymap) -> None:
        super().__init__(can_ask=True)
        self._keymap = keymap
        self._tty: Tty | None = None
        self._display: Display | None = None
        self._chat: Chat | None = None
        self._picker: Picker | None = None
        # What the session's screen shows. It can change before that screen exists.
        self._reading: Reading | None = None
        self._notices: list[tuple[str, str]] = []
        self._draft = ""
        self._landing: Place | None = None

    def _started(self, frame: Callable[[int, int], Frame] | None = None) -> Display:
        if not self._display:
            self._tty = Tty()
            self._tty.take(frame(*self._tty.size) if frame else None)
            typed_blind = self._tty.waiting_input()
            with put_off(dict.fromkeys(_UNUSED_BY_THE_SCREEN, ())):
                from xcsh.ui.display import Display

            self._display = Display(self._tty, self.inbox, self._keymap.keys["redraw"], typed_blind)
        return self._display

    def close(self) -> None:
        if self._display:
            self._display.close()
        elif self._tty:
            self._tty.give_back()

    # The session

    def converse(self, welcome: list[Row] | None) -> None:
        from xcsh.ui import session_bars

        runtime, reading = self.runtime, self._reading
        assert reading is not None
        if welcome is not None:
            how = "A number opens that session. " + self._keymap.hints(sessions="search all", help="keys")
            welcome_unit = reading.add_lines(listing.welcome_lines(welcome, runtime.live.cwd, how))
        display = self._started(
            lambda *size: session_bars.first_frame(runtime.live, reading, self._keymap, *size)
        )
        from xcsh.runtime import commands
        from xcsh.ui.chat import Chat

        chat = self._chat = Chat(runtime, self._keymap, self._outside(), self._edit_elsewhere)
        chat.show(reading)
        chat.welcome, chat.unseen = welcome or [], self._notices
        chat.give_back(self._draft)
        while not runtime.finished:
            self._land(chat)
            display.run(chat)
            assert chat.request
            text, follow_up, was_typed = chat.request
            if not commands.submit(runtime, text, follow_up=follow_up) and was_typed:
                chat.give_back(text)
            if runtime.live.turn and chat.welcome:  # from now on a number is text
                reading.replace_lines(welcome_unit, listing.welcome_lines(chat.welcome, runtime.live.cwd, ""))
                chat.welcome = []
            chat.grew()

    def land(self, place: Place) -> None:
        self._landing = place

    def browse(self, action: Action) -> None:
        assert self._chat
        if action.text:
            self._chat.reader.find(action.text)
        else:
            self._chat.reader.press("", action.name)

    def _land(self, chat: Chat) -> None:
        place, self._landing = self._landing, None
        if not place:
            chat.unseen = [] if chat.reader.follows else chat.unseen
            return
        chat.reader.refresh()
        if not chat.reader.reading.holds(place.entry):
            chat.show_another_branch(_reading_of(self.runtime.live.session, place.entry))
        _go_to(chat.reader, place)

    def history_changed(self) -> None:
        assert self.live
        was_expanded = self._reading is not None and self._reading.expanded
        self._reading, self._notices = _reading_of(self.live.session), []
        self._reading.expanded = was_expanded
        if self._chat:
            self._chat.show(self._reading)
            self._chat.unseen = self._notices

    def say(self, text: str, style: str = "note") -> None:
        if self._reading is not None:
            self._reading.add_notice(style, text)
            if self._landing or not self._chat or not self._chat.reader.follows:
                (self._chat.unseen if self._chat else self._notices).append((style, text))
            self.progressed()

    def show(self, lines: list[Line]) -> None:
        if self._reading is not None:
            self._reading.add_lines([[], *lines])
            self.progressed()

    def message_added(self, message: Record) -> None:
        if self._reading is not None:
            self._reading.add_message(message)
            self.progressed()

    def progressed(self) -> None:
        if self._chat:
            self._chat.grew()

    def return_text(self, text: str) -> None:
        if self._chat:
            self._chat.give_back(text)
        else:
            self._draft = text

    # Questions

    def _run(self, view: View, wanted_rows: Callable[[int], int]) -> None:
        from xcsh.ui.pages import InEditorsPlace

        self._started().run(InEditorsPlace(view, self._chat.reader, wanted_rows) if self._chat else view)

    def choose(self, title: str, options: Sequence[str], selected: int = 0) -> int | None:
        self._started()
        from xcsh.ui.pages import Chooser

        chooser = Chooser(self._keymap, title, options, selected)
        self._run(chooser, chooser.height)
        return chooser.answer

    def pick(self, rows: RowActions) -> str:
        self._started(lambda *size: first_frame.of_picker(rows, self._keymap, *size))
        from xcsh.ui.picker import Picker

        if not (self._picker and self._picker.actions is rows):  # or it goes on as it was left
            self._picker = Picker(self._keymap, rows)
        self._run(self._picker, lambda columns: 1000)
        return self._picker.outcome

    def read(self, session: Session, title: str, place: Place, accept: str) -> bool:
        display = self._started()
        from xcsh.ui.reader import Reader
        from xcsh.ui.reading_page import ReadingPage
        from xcsh.ui.session_bars import About

        reader = Reader(_reading_of(session, place.entry), self._outside())
        reader.notice = session.damage or (
            "" if reader.reading.leaf == session.leaf else "This is another branch."
        )
        _go_to(reader, place)
        page = ReadingPage(self._keymap, reader, About(title, session.owner.name, session.cwd), accept)
        display.run(page)
        return page.goes_on

    def wait(self, done: Callable[[], bool]) -> None:
        if not done():
            self._started()
            from xcsh.ui.pages import Waiting

            self._run(Waiting(self._keymap, done), lambda columns: 1)

    # The clipboard, the pager and the editor

    def _outside(self) -> Outside:
        from xcsh.ui.reader import Outside

        return Outside(self.copy, self._page)

    def copy(self, text: str) -> str:
        return self._started().copy(text)

    def _page(self, reading: Reading) -> str:
        assert self._tty
        lines = reading.lines(min(self._tty.size[0] - 1, _PAGER_COLUMNS))
        try:
            programs.page((cells.render(line, styled=False) for line in lines), self._started().run_program)
        except (OSError, XcshError) as error:
            return describe(error)
        return ""

    def edit_prompt(self, start: str) -> None:
        self.return_text(self._edit_elsewhere(start))

    def _edit_elsewhere(self, text: str) -> str:
        try:
            return programs.edit(text, self._started().run_program)
        except (OSError, XcshError) as error:
            self.say(describe(error), "error")
            return text


def _reading_of(session: Session, through: str = "") -> Reading:
    from xcsh.view.reading import Reading

    return Reading.of_branch(session, through)


def _go_to(reader: Reader, place: Place) -> None:
    from xcsh.view import jumps

    reader.reading.look_for(place.words)
    if block := jumps.to_entry(reader.reading, place.entry):
        reader.go_to(block)
    else:
        reader.refresh()
