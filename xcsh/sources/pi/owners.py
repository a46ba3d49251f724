"""How the three agents differ in reading and writing one format."""

import os

from xcsh.session.owner import Owner
from xcsh.sources.pi.layout import OMP, PI, agent_dirs, root_of


def owner(agent: str, path: str) -> Owner:
    folders = tuple(agent_dirs())
    if agent != OMP:
        return Owner(agent, folders, rounds_thinking_up=agent == PI)
    own_folder = os.path.realpath(os.path.dirname(root_of(path)))
    return Owner(
        agent,
        folders,
        keeps_chosen_model=True,
        keeps_todos_in_entries=True,
        locks_each_write=True,
        names_in_slot=True,
        title_database=f"{own_folder}/history.db" if own_folder in map(os.path.realpath, folders) else "",
    )
