"""Telling the user what a session has lost to damage, also when that shows only after opening."""

from collections.abc import Callable

from xcsh.runtime.inbox import Inbox
from xcsh.session.tree import Session

_CHECKED_AT_ONCE = 128 << 10  # bytes; about a millisecond's work


def damage_at_opening(session: Session) -> str:
    """What is known now. A small session is read whole; a large one may show more later."""
    if session.stamp and session.stamp.size <= _CHECKED_AT_ONCE:
        for entry in session.entries.values():
            entry.read()
    return session.damage


def watch_damage(session: Session, inbox: Inbox, say: Callable[[str], None]) -> None:
    """Say, on the main thread, any damage that a screen or a request comes upon."""
    is_due = False

    def tell() -> None:
        nonlocal is_due
        is_due = False
        say(session.damage)

    def ring() -> None:
        nonlocal is_due
        if not is_due:  # one notice serves for many damaged lines
            is_due = True
            inbox.post(tell)

    session.alarm.ring = ring
