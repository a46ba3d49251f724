"""Telling the user what an opened session has lost to damage, also when that shows only later."""

from xcsh.runtime.host import Host
from xcsh.session.tree import Session

_CHECKED_AT_ONCE = 128 << 10  # bytes; about a millisecond's work


def watch_damage(session: Session, host: Host) -> str:
    """Returns what is known now. The host is told of more as soon as a screen or a request reads it."""
    if session.stamp:
        _, size, _ = session.stamp
        if size <= _CHECKED_AT_ONCE:
            for entry in session.entries.values():
                entry.read()

    def tell() -> None:
        if host.live:
            host.live.say_damage()

    session.alarm.ring = lambda: host.inbox.post(tell)
    return session.damage
