"""Reading pi's settings, of which xcsh follows the default model and those that limit where data goes."""

import json
import re

from xcsh import files
from xcsh.fields import Record, mapping, string
from xcsh.sources.pi.layout import pi_agent_dir


def read_json(path: str) -> Record:
    """A settings file in pi's JSON, which allows `//` comments and trailing commas. It may be absent."""
    try:
        text = files.read_text(path).rstrip() or "{}"
    except (FileNotFoundError, NotADirectoryError):
        return {}
    try:
        content = json.loads(text)
    except ValueError:
        for extra in (r"//[^\n]*", r",(?=\s*[}\]])"):
            text = re.sub(rf'("(?:[^"\\\n]|\\.)*")|{extra}', lambda match: match[1] or "", text)
        content = json.loads(text)
    if not isinstance(content, dict):
        raise ValueError("it must hold one JSON object")
    return content


def default_model() -> str:
    settings = _settings_in(pi_agent_dir())
    return f"{settings.get('defaultProvider')}/{settings.get('defaultModel')}"


def http_proxy() -> str:
    return string(_settings_in(pi_agent_dir()).get("httpProxy")).strip()


def blocks_images() -> bool:
    """Whether the user, or the project in the working directory, lets no image go to a model."""
    return any(
        mapping(_settings_in(folder).get("images")).get("blockImages") for folder in (pi_agent_dir(), ".pi")
    )


def _settings_in(folder: str) -> Record:
    try:
        return read_json(f"{folder}/settings.json")
    except (OSError, ValueError, RecursionError):  # then they do not hold in pi either
        return {}
