"""Telling a session's folder of artifacts from a folder of the user's that happens to share its name."""

import os
import re
from collections.abc import Iterable

from xcsh import files, paths

_SESSION_NAME = r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z_.+"
_TOOL_LOG = r"\d+\.[A-Za-z][\w-]*\.log"


def folder_of(path: str, agent_dirs: Iterable[str] = ()) -> str:
    """The folder that goes wherever a session goes, or "" if it can have none. It need not exist."""
    stem = path.removesuffix(".jsonl")
    if stem == path or not os.path.basename(stem).strip(".") or os.path.isfile(stem):
        return ""
    if os.path.lexists(stem) and not (_in_a_store(stem, agent_dirs) or _holds_only_artifacts(stem)):
        return ""  # auth.jsonl, exported beside the project's folder auth
    return stem


def _in_a_store(folder: str, agent_dirs: Iterable[str]) -> bool:
    """Any folder can serve as a store; one that is not known shows by how its sessions are named."""
    if re.fullmatch(_SESSION_NAME, os.path.basename(folder)):
        return True
    stores = [paths.user_dir("data", "trash"), *(f"{agent_dir}/sessions" for agent_dir in agent_dirs)]
    return os.path.realpath(os.path.dirname(os.path.dirname(folder))) in map(os.path.realpath, stores)


def _holds_only_artifacts(folder: str) -> bool:
    """Only a tool's log or a plan is proof: people have notes and exported sessions too."""
    names = set(files.names_in(folder))
    logs = {name for name in names if re.fullmatch(_TOOL_LOG, name)}
    if not logs and not os.path.isfile(f"{folder}/local/PLAN.md"):
        return False
    sub_agents = {name.removesuffix(".jsonl") for name in names if name.endswith(".jsonl")}
    theirs = {name + ending for name in sub_agents for ending in ("", ".jsonl", ".md")}
    return names <= logs | theirs | {"local", "draft.txt", ".DS_Store"}
