"""The `workspace.yaml` beside a Copilot CLI session's events. It is one flat mapping of scalars."""

import json
import os
import re
from typing import NamedTuple

from xcsh import files
from xcsh.sources.source import file_stamp

EVENTS = "events.jsonl"
_LIMIT = 1 << 20
_FIELD = r"(?m)^(id|name|summary|cwd|branch):(.*(?:\n(?:[ \t].*)?$)*)"  # with the indented lines below it


class Workspace(NamedTuple):
    id: str = ""
    name: str = ""
    cwd: str = ""
    branch: str = ""


def _beside(events_path: str) -> str:
    folder, name = os.path.split(events_path)
    return f"{folder}/workspace.yaml" if name == EVENTS else ""


def stamp(events_path: str) -> str:
    try:
        return file_stamp(os.stat(_beside(events_path)))
    except OSError:
        return ""


def read(events_path: str) -> Workspace:
    try:
        text = files.read_bytes(_beside(events_path), _LIMIT).decode("utf-8-sig", "replace")
    except OSError:
        return Workspace()
    fields = {key: _scalar(value) for key, value in re.findall(_FIELD, text.replace("\r\n", "\n"))}
    name = fields.get("name") or fields.get("summary", "")
    return Workspace(fields.get("id", ""), name, fields.get("cwd", ""), fields.get("branch", ""))


def _scalar(value: str) -> str:
    first, *rest = (line.strip() for line in value.strip().split("\n"))
    if first.startswith("|"):
        return "\n".join(rest)
    if first.startswith(">"):
        return " ".join(rest)
    text = " ".join([first, *rest])
    if text.startswith("'"):
        return text[1:-1].replace("''", "'")
    if text.startswith('"'):
        try:
            return str(json.loads(text))
        except ValueError:  # YAML has more escapes than JSON
            return text[1:-1]
    return "" if text in ("null", "~") else text
