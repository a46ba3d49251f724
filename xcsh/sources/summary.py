"""What the lists know of one session, whichever agent's it is."""

from collections.abc import Sequence
from typing import NamedTuple

from xcsh.fields import Record, string
from xcsh.text import first_line

UNCOUNTED = -1


class Row(NamedTuple):
    """One line of a list. A file without an id is no session, and `problem` says why."""

    path: str
    id: str = ""
    cwd: str = ""  # empty if it is not known
    agent: str = ""
    title: str = ""
    first: str = ""  # the first prompt
    messages: int = 0  # UNCOUNTED while only the head has been read
    created: float = 0.0
    modified: float = 0.0
    forked: bool = False
    unfinished: bool = False
    problem: str = ""
    unlisted: bool = False  # such as an archived session: it opens by id, but no list or search has it
    branch: str = ""  # of git
    model: str = ""  # the id of the last one used or chosen
    size: int = 0  # in bytes
    tokens: int | None = None  # sent and received, with those that were cached
    cost: float | None = None  # in dollars
    has_bom: bool = False  # noted only where its agent would stumble over one

    @property
    def name(self) -> str:
        file_name = self.path.rpartition("/")[2]
        return (
            first_line(self.title) or first_line(self.first) or first_line(self.id) or first_line(file_name)
        )


class Said(NamedTuple):
    """The words of one prompt or reply."""

    entry: str
    role: str
    text: str


class Summary(NamedTuple):
    row: Row
    said: list[Said]  # on all branches, in the file's order
    bases: Record | None = None  # the stamp of each other file that its history begins in, by path
    edited: Sequence[str] = ()
    commands: Sequence[str] = ()


def row_from_header(path: str, header: Record) -> Row:
    return Row(
        path,
        id=string(header.get("id")),
        cwd=string(header.get("cwd")),
        agent=string(header.get("agent")),
        title=string(header.get("title")).strip(),
        forked=bool(header.get("parentSession") or header.get("branchedFrom")),
        unlisted=header.get("unlisted") is True,
        branch=string(header.get("gitBranch")),
        has_bom=header.get("hasBom") is True,
    )


def awaits_a_reply(last: Record) -> bool:
    was_cut = last.get("stopReason") in ("aborted", "error", "toolUse", "length")
    return was_cut or last.get("role") in ("user", "toolResult")
