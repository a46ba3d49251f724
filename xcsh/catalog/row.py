"""What the lists know of one session."""

from __future__ import annotations

import re
import zlib

from xcsh.text import first_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from xcsh.files import Stamp

UNCOUNTED = -1
FIRST_LIMIT = 120
# Each message in a row's text starts with one of these, which UTF-8 never holds.
USER, ASSISTANT = MARKS = b"\xfe", b"\xff"


class Row:
    """A file without an id is no session, and `problem` says why. The fields are in the cache's order."""

    __slots__ = (
        *("path", "stamp", "id", "cwd", "agent", "title", "first", "count", "created", "modified"),
        *("forked", "interrupted", "label", "problem", "resume", "key", "text_size", "at", "read"),
    )

    def __init__(
        self,
        path: str,
        stamp: Stamp | None = None,
        id: str = "",
        cwd: str = "",
        agent: str = "",
        title: str = "",
        first: str = "",  # the start of the first prompt
        count: int = UNCOUNTED,  # only the head of the file has been read
        created: float = 0.0,
        modified: float = 0.0,
        forked: bool = False,
        interrupted: bool = False,
        label: str = "",  # the name, folded for search
        problem: str = "",
        resume: tuple[int, int, str | None, str] | None = None,  # how to go on when the file grows
        key: int = 0,  # stands for the text in the index
        text_size: int = 0,
        at: int = 0,  # where `read` finds the text
        read: Callable[[int, int], bytes | None] = lambda at, size: b"",
    ) -> None:
        self.path = path
        self.stamp = stamp
        self.id = id
        self.cwd = cwd
        self.agent = agent
        self.title = title
        self.first = first
        self.count = count
        self.created = created
        self.modified = modified
        self.forked = forked
        self.interrupted = interrupted
        self.label = label
        self.problem = problem
        self.resume = resume
        self.key = key
        self.text_size = text_size
        self.at = at
        self.read = read

    @property
    def name(self) -> str:
        file_name = self.path.rpartition("/")[2]
        return (
            first_line(self.title) or first_line(self.first) or first_line(self.id) or first_line(file_name)
        )

    def hold(self, text: bytes) -> None:
        self.key, self.text_size, self.at = key_of(text), len(text), 0
        self.read = lambda at, size: text[at : at + size]

    def text(self, start: int = 0, size: int = 1 << 62) -> bytes:
        """What the user and the agent said, on all branches."""
        data = self.read(self.at + start, max(0, min(size, self.text_size - start)))
        if data is None or (len(data) == self.text_size > 0 and key_of(data) != self.key):
            # The cache was damaged, so ask the file.
            from xcsh.catalog.scan import summarise

            self.hold(summarise(self.path, "").text())
            return self.text(start, size)
        return data

    def first_message(self) -> str:
        size = 2048
        while len(self.first) == FIRST_LIMIT:
            _, _, rest = self.text(0, size).partition(USER)
            said = rest.partition(ASSISTANT)[0].partition(USER)[0]
            if len(said) < len(rest) or size >= self.text_size:
                return said.decode(errors="replace")
            size *= 8
        return self.first


def key_of(text: bytes) -> int:
    return len(text) << 32 | zlib.crc32(text)


def turns(text: bytes) -> list[tuple[str, str]]:
    """Role and words of each message in a piece of a row's text. One whose start is cut off has no role."""
    parts = re.split(b"([\xfe\xff])", text)
    roles = ["", *("user" if mark == USER else "assistant" for mark in parts[1::2])]
    return [
        (role, body.decode(errors="ignore")) for role, body in zip(roles, parts[::2], strict=True) if body
    ]
