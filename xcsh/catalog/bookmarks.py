"""Each terminal's last session, in the format that the TypeScript xcsh and oh-my-pi share."""

import contextlib
import os
from collections.abc import Container, Iterable
from typing import NamedTuple

from xcsh import files, paths, terminal
from xcsh.catalog import panes

# The TypeScript xcsh erases a bookmarked file that does not start with a header. This makes the path miss.
_GUARD = "guarded:"
_HEADER = b'{"type":"session",'

# Names the id of a session that was handed off as a guess, which the agent's hook is not to mark at once.
GUESS_VARIABLE = "XCSH_GUESS"


class Bookmark(NamedTuple):
    cwd: str
    path: str  # or an id
    fresh: bool  # it was new, and had no file yet
    owner: str = ""
    inherited_at: str = ""  # the place of the tmux pane that had it before a restart


def parse(data: bytes) -> Bookmark:
    cwd, path, *extras = [line.rstrip("\r") for line in os.fsdecode(data).lstrip("\ufeff").split("\n")] + [""]
    owner = "".join(line.removeprefix("owner ") for line in extras if line.startswith("owner "))
    path = paths.upgraded(paths.resolved(path.removeprefix(_GUARD)))
    return Bookmark(cwd, path, "fresh" in extras or "unwritten" in extras, owner)


def read(project: Container[str], other_folders: Iterable[str] = ()) -> Bookmark | None:
    """This terminal's newest bookmark for this project, among ours and those in another agent's folders."""
    if not (identity := terminal.identify()):
        return None
    by_time = {}
    for folder in (*other_folders, paths.terminal_sessions()):
        with contextlib.suppress(OSError):
            file = os.path.join(folder, identity.name)
            bookmark, written_ns = parse(files.read_bytes(file, 1 << 16)), os.stat(file).st_mtime_ns
            if identity.wrote(bookmark.owner, written_ns) and bookmark.cwd in project:
                by_time[written_ns] = bookmark
    return by_time[max(by_time)] if by_time else None


def inherited(cwd: str) -> Bookmark | None:
    """The bookmark of the pane that stood where this one does, before tmux was restarted."""
    identity = terminal.identify()
    if identity and (left := panes.left_by_an_earlier_server(cwd)):  # mostly not, which spares running tmux
        for place in panes.places_of(identity.device):
            if place in left:
                return parse(os.fsencode(left[place].bookmark))._replace(inherited_at=place)
    return None


def write(cwd: str, path: str, *, fresh: bool) -> None:
    """Bookmark the session that xcsh itself has open."""
    if identity := terminal.identify():
        lines = [path, "fresh"] if fresh else [_as_stored(path)]
        _save(identity, cwd, lines)


def mark(identity: terminal.Identity, cwd: str, target: str) -> None:
    """Bookmark a session that an agent has open. A file that is still to come may be of any format."""
    lines = [_as_stored(target)]
    if not os.path.exists(target) and target.startswith("/") and "#" not in os.path.basename(target):
        lines.append("unwritten")  # "fresh" would let the TypeScript xcsh use the path
    _save(identity, cwd, lines)


def _as_stored(target: str) -> str:
    with contextlib.suppress(OSError):
        if target.startswith("/") and files.read_bytes(target, len(_HEADER)) == _HEADER:
            return target
    return _GUARD + target


def _save(identity: terminal.Identity, cwd: str, lines: list[str]) -> None:
    lines = [cwd, *lines, f"owner {identity.owner}"]
    if any("\n" in line for line in lines):
        return
    text = "".join(f"{line}\n" for line in lines)
    with contextlib.suppress(OSError):  # --continue then takes the newest session, and says so
        files.publish(
            paths.terminal_sessions(identity.name), [os.fsencode(text)], replace=True, durable=False
        )
        if identity.device:
            panes.remember(identity.device, paths.resolved(cwd), text)
