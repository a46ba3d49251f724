"""Which sessions other agents have open in some terminal, as far as hand-offs and hooks have told."""

import contextlib
import os

from xcsh import files, paths, terminal


def claim(identity: terminal.Identity, target: str) -> None:
    """It holds for as long as the process that has the terminal lives, or until the terminal's next claim."""
    with contextlib.suppress(OSError):
        text = f"{identity.pid} {os.getsid(identity.pid)} {target}"
        path = paths.terminal_sessions("open", identity.name)
        files.publish(path, [os.fsencode(text)], replace=True, durable=False)


def claimed() -> set[str]:
    """The paths or ids of those sessions."""
    targets, folder = set(), paths.terminal_sessions("open")
    for name in files.names_in(folder):
        with contextlib.suppress(OSError, ValueError, OverflowError):
            pid, process_session, target = os.fsdecode(files.read_bytes(f"{folder}/{name}")).split(" ", 2)
            if os.getsid(int(pid)) == int(process_session):  # else the id has gone to another process
                targets.add(target)
    return targets
