"""Telling a session's folder of artifacts from a folder of the user's that happens to share its name."""

from __future__ import annotations

import os
import re

from xcsh import files, paths
from xcsh.session import dialects

_SESSION_NAME = r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z_.+"
_TOOL_LOG = r"\d+\.[A-Za-z][\w-]*\.log"


def belongs_to_session(folder: str) -> bool:
    """Whether a folder beside the session file of the same name may be moved, copied and deleted with it."""
    return _in_a_store(folder) or _holds_only_artifacts(folder)


def _in_a_store(folder: str) -> bool:
    """Any folder can serve as a store; one that is not known shows by how its sessions are named."""
    if re.fullmatch(_SESSION_NAME, os.path.basename(folder)):
        return True
    root = os.path.realpath(os.path.dirname(os.path.dirname(folder)))
    return root in dialects.store_roots() or root == os.path.realpath(paths.user_dir("data", "trash"))


def _holds_only_artifacts(folder: str) -> bool:
    """Only a tool's log or a plan is proof: people have notes and exported sessions too."""
    names = set(files.names_in(folder))
    logs = {name for name in names if re.fullmatch(_TOOL_LOG, name)}
    if not logs and not os.path.isfile(f"{folder}/local/PLAN.md"):
        return False
    sub_agents = {name.removesuffix(".jsonl") for name in names if name.endswith(".jsonl")}
    theirs = {name + ending for name in sub_agents for ending in ("", ".jsonl", ".md")}
    return names <= logs | theirs | {"local", "draft.txt", ".DS_Store"}
