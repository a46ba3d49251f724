"""Carrying a session on in an agent: its own, or after converting it, another."""

from xcsh.catalog import installed
from xcsh.catalog.handoff import HandOff
from xcsh.catalog.stores import Stores
from xcsh.config import Settings
from xcsh.sources.summary import Row


def carrying_on(
    stores: Stores, row: Row, in_agent: str, settings: Settings, *, is_live: bool = False
) -> HandOff:
    """Without `in_agent`, the session goes to its own."""
    if in_agent in ("", row.agent):
        return HandOff(stores, row, settings.handoff, is_live=is_live)
    if not installed.program_for(stores, in_agent, settings.handoff):  # before a copy is made for nothing
        (command, *_) = stores.source_for(in_agent).commands(in_agent, settings.handoff)
        raise installed.not_installed(in_agent, command[0])
    from xcsh.runtime import converting  # it brings the agent's history repair and every writer

    converted = converting.convert(stores, row, in_agent, settings)
    hand_off = HandOff(stores, converted.row, settings.handoff)
    if converted.losses:
        hand_off.notes.append(converted.losses)
    return hand_off
