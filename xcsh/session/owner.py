"""The agent whose session this is, as far as reading and writing it depend on that. Its source knows."""

from typing import NamedTuple


class Owner(NamedTuple):
    name: str
    agent_dirs: tuple[str, ...] = ()  # the folders that may hold a `sessions/` store and its `blobs/`
    keeps_chosen_model: bool = False  # a fallback or a downgrade lasts only for its own reply
    keeps_todos_in_entries: bool = False  # and not in the results of our tool
    locks_each_write: bool = False
    names_in_slot: bool = False
    title_database: str = ""  # its welcome list prefers the title in there to the one in the file
    rounds_thinking_up: bool = False  # where the model lacks a level


OURS = Owner("xcsh")
