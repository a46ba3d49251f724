"""The lines around a transcript, and what the live session looks like before urwid has loaded."""

from typing import NamedTuple

from xcsh import paths
from xcsh.keys import Keymap
from xcsh.runtime import status
from xcsh.runtime.live import LiveSession
from xcsh.text import first_line, one_line
from xcsh.ui.bars import filled, hints_within, rule
from xcsh.ui.first_frame import PROMPT
from xcsh.ui.tty import Frame
from xcsh.view import cells, listing, parts
from xcsh.view.blocks import Block
from xcsh.view.cells import Line
from xcsh.view.reading import Reading

COSTED_AT_ONCE = 2000  # entries, which take a few milliseconds
_LEAST_FOLDER = 16  # cells


def session_status(live: LiveSession, keymap: Keymap, columns: int) -> Line:
    """The cost of a long session comes once it has been added up."""
    settings = f" · {status.settings(live, with_cost=live.session.uncosted <= COSTED_AT_ONCE)}"
    name = cells.clip(status.name(live), max(columns - 1 - cells.width(settings), 12))
    line = cells.clip_line([("bold", name), ("note", settings)], columns - 1)
    return cells.spread(line, keymap.hints(help="keys"), columns - 1)


def pending(live: LiveSession) -> list[Line]:
    """The queued prompts, and the todos with the open ones first."""
    queues = (("next", live.steering), ("later", live.follow_ups))
    queued = [[("you", f"{when}: "), ("", first_line(text))] for when, queue in queues for text in queue]
    return queued + parts.todo_lines(live.context.todos, open_first=True)


class About(NamedTuple):
    """Which session is being read."""

    title: str
    agent: str
    folder: str


def reader_heading(about: About, position: str, columns: int) -> Line:
    """The folder gives way first, and then the title."""
    agent = one_line(about.agent)
    room = columns - len(f" · {agent}  {position} ")
    title = cells.clip(one_line(about.title), max(room - _LEAST_FOLDER, room // 2))
    folder = cells.clip_start(one_line(paths.tilde(about.folder)), room - cells.width(title) - len(" · "))
    line = [("bold", title), ("note", " · "), (listing.agent_style(agent), agent)]
    return cells.spread([*line, ("note", f" · {folder}")] if folder else line, position, columns - 1)


def reader_meanings(block: Block | None, reading: Reading) -> dict[str, str]:
    """What can be done at the marked block."""
    meanings = {"next_match": "next"} if reading.words else {}
    if block and block.opens:
        meanings["expand_one"] = "expand"
    return meanings | {"copy": "copy"}


def reader_footer(notice: str, meanings: dict[str, str], keymap: Keymap, columns: int) -> Line:
    """The notice, and as many hints as fit beside it."""
    meanings = meanings | {"find": "find", "help": "keys", "cancel": "back"}
    lead = f"{notice}   " if notice else ""
    room = columns - len("──  ─") - cells.width(lead)
    hints = hints_within(room, keymap, meanings, ["find", "copy", "expand_one", "next_match", "accept"])
    return rule(lead + hints if len(hints) <= room or not notice else notice, columns)


def first_frame(live: LiveSession, reading: Reading, keymap: Keymap, columns: int, rows: int) -> Frame:
    foot = [rule("", columns), *pending(live)[: rows // 4], PROMPT]
    room = max(rows - len(foot) - 1, 0)
    lines = [*filled(reading.last_lines(columns, room), room), *foot]
    return Frame([*lines, session_status(live, keymap, columns)], (2, len(lines) - 1))
