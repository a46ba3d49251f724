"""What the lists know of one session."""

from __future__ import annotations

from xcsh.text import first_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from xcsh.files import Stamp

UNCOUNTED = -1
FIRST_LIMIT = 120
# Each message in a row's text starts with one of these. UTF-8 never holds the first byte.
MARK, USER, ASSISTANT = b"\xff", b"\xffu", b"\xffa"


class Row:
    """A file without an id is no session, and `problem` says why. The fields are in the cache's order."""

    __slots__ = (
        *("path", "stamp", "id", "cwd", "agent", "title", "first", "count", "created", "modified"),
        *("forked", "interrupted", "label", "problem", "resume", "at", "words_size", "text_size", "read"),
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
        at: int = 0,  # where `read` finds the session's distinct words, and after them its text
        words_size: int = 0,
        text_size: int = 0,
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
        self.at = at
        self.words_size = words_size
        self.text_size = text_size
        self.read: Callable[[int, int], bytes | None] = _nothing

    @property
    def name(self) -> str:
        file_name = self.path.rpartition("/")[2]
        return (
            first_line(self.title) or first_line(self.first) or first_line(self.id) or first_line(file_name)
        )

    def hold(self, words: bytes, text: bytes) -> None:
        data = words + text
        self.at, self.words_size, self.text_size = 0, len(words), len(text)
        self.read = lambda at, size: data[at : at + size]

    def words(self) -> bytes:
        """Each run of non-space characters in the text, folded, once, a line each."""
        data = self.read(self.at, self.words_size)
        return self._reread().words() if data is None else data

    def text(self, start: int = 0, size: int = 1 << 62) -> bytes:
        data = self.read(self.at + self.words_size + start, max(0, min(size, self.text_size - start)))
        return self._reread().text(start, size) if data is None else data

    def first_message(self) -> str:
        if len(self.first) < FIRST_LIMIT:
            return self.first
        _, _, rest = self.text(0, 4096).partition(USER)
        if MARK not in rest:
            _, _, rest = self.text().partition(USER)
        return rest.partition(MARK)[0].decode(errors="replace")

    def _reread(self) -> Row:
        """The cache was damaged under us, so ask the file."""
        from xcsh.catalog.scan import summarise

        fresh = summarise(self.path, "")
        self.hold(fresh.words(), fresh.text())
        return self


def _nothing(at: int, size: int) -> bytes:
    return b""


def turns(text: bytes) -> list[tuple[str, str]]:
    """Role and words of each message in a piece of a row's text. One whose start is cut off has no role."""
    head, *rest = text.split(MARK)
    found = [("", head)] if head else []
    found += [("user" if part.startswith(b"u") else "assistant", part[1:]) for part in rest]
    return [(role, body.decode(errors="ignore")) for role, body in found]
