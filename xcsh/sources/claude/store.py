"""What the names in Claude Code's store say."""

import os
import re

SUB_AGENT = "agent-"
FOLDER_NAME_LIMIT = 200
_UUID = r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def folder_name_start(cwd: str) -> str:
    """A longer name is cut here, and gets a hash. JavaScript takes a character past U+FFFF for two."""
    dashed = re.sub(r"[^A-Za-z0-9]", lambda match: "--" if match[0] > "\uffff" else "-", cwd)
    return dashed[:FOLDER_NAME_LIMIT]


def is_uuid(text: str) -> bool:
    return bool(re.fullmatch(_UUID, text))


def holds(projects: str, path: str) -> bool:
    """Whether a file lies in the folder of one of the projects."""
    return os.path.dirname(os.path.dirname(path)) == projects
