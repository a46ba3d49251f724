"""The bookmarks of tmux's panes, by their place in the layout, which is all that outlasts a server."""

import json
import os
import select
import signal
import zlib
from typing import NamedTuple

from xcsh import files, paths

_PATIENCE = 2  # seconds, for a server that is stopped
_PANE_FORMAT = "#{pane_id} #{pane_tty} #{session_name}:#{window_index}.#{pane_index}"


class Server(NamedTuple):
    socket: str
    run: str  # differs after each restart


class Pane(NamedTuple):
    id: str  # the next server hands it out anew
    device: str
    place: str  # session:window.pane


class Kept(NamedTuple):
    """The bookmark that was last seen at a place."""

    run: str
    pane: str
    cwd: str
    bookmark: str


def remember(device: str, cwd: str, bookmark: str) -> None:
    """Keep the bookmark of the pane on this device, and note where each of the others is now."""
    if not (server := _server()):
        return
    with files.FolderLock(os.path.dirname(_file(server))):
        panes = _panes(server)
        if not (ours := next((pane for pane in panes if pane.device == device), None)):
            return  # another terminal, which only inherited $TMUX
        before = _load(server)
        by_pane = {kept.pane: kept for kept in before.values() if kept.run == server.run}
        by_pane[ours.id] = Kept(server.run, ours.id, cwd, bookmark)
        ids, places = {pane.id for pane in panes}, {pane.place for pane in panes}
        now = {
            place: kept
            for place, kept in before.items()
            if kept.run != server.run or (kept.pane not in ids and place not in places)
        }
        now.update({pane.place: by_pane[pane.id] for pane in panes if pane.id in by_pane})
        files.publish(_file(server), [json.dumps(now).encode()], replace=True, durable=False)


def left_by_an_earlier_server(cwd: str) -> dict[str, Kept]:
    """By place, the bookmarks for this folder that no pane has taken up since a restart."""
    if not (server := _server()):
        return {}
    return {
        place: kept for place, kept in _load(server).items() if kept.run != server.run and kept.cwd == cwd
    }


def places_of(device: str) -> list[str]:
    """Several, if the pane's window is in several tmux sessions."""
    server = _server()
    return [pane.place for pane in _panes(server) if pane.device == device] if server else []


def _server() -> Server | None:
    try:
        socket, pid, _session = os.environ.get("TMUX", "").rsplit(",", 2)
        return Server(socket, f"{pid} {os.stat(socket).st_mtime_ns}")  # process ids repeat after a reboot
    except (ValueError, OSError):
        return None


def _panes(server: Server) -> list[Pane]:
    try:
        listed = _output_of(["tmux", "-u", "-S", server.socket, "list-panes", "-a", "-F", _PANE_FORMAT])
    except OSError:
        return []
    return [Pane(*os.fsdecode(line).split(" ", 2)) for line in listed.splitlines()]


def _output_of(command: list[str]) -> bytes:
    """Run tmux without `subprocess`, whose import would be a fifth of the time that a mark takes."""
    ours, theirs = os.pipe()
    streams = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 2)]
    with open(ours, "rb") as output:
        with open(theirs, "wb"):
            actions = [*streams, (os.POSIX_SPAWN_DUP2, theirs, 1)]
            pid = os.posix_spawnp(command[0], command, os.environ, file_actions=actions)
        try:
            has_answered, _, _ = select.select([output], [], [], _PATIENCE)
            return output.read() if has_answered else b""
        finally:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def _file(server: Server) -> str:
    name = f"{os.path.basename(server.socket)}-{zlib.crc32(os.fsencode(server.socket)):08x}.json"
    return paths.terminal_sessions("tmux", name)


def _load(server: Server) -> dict[str, Kept]:
    try:
        stored = json.loads(files.read_text(_file(server)))
        return {place: Kept(*map(str, fields)) for place, fields in stored.items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
