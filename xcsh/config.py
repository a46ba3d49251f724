"""`config.toml`, with every mistake reported by file and key."""

from collections.abc import Collection

from xcsh import files, paths
from xcsh.errors import XcshError

LEVELS = ("off", "minimal", "low", "medium", "high", "xhigh", "max")


class Settings:
    def __init__(self) -> None:
        self.model = ""
        self.thinking = "medium"
        self.enter = "resume"
        self.agents: list[str] = []  # none named means all
        self.handoff: dict[str, list[str]] = {}
        self.keys: dict[str, list[str]] = {}


def load(agents: Collection[str]) -> Settings:
    """`agents` are the names that a setting may give."""
    settings = Settings()
    if not paths.may_exist("config", "config.toml"):
        return settings
    path = paths.user_dir("config", "config.toml")
    try:
        text = files.read_text(path)
    except (FileNotFoundError, NotADirectoryError):
        return settings
    import tomllib

    try:
        for key, value in tomllib.loads(text).items():
            setattr(settings, key, _checked(key, value, agents))
    except (ValueError, RecursionError) as error:
        raise XcshError(f"{path}: {error}") from None
    return settings


def _checked(key: str, value: object, agents: Collection[str]) -> object:
    if key == "model":
        if not isinstance(value, str) or "/" not in value.strip("/"):
            raise ValueError('model must be "PROVIDER/ID"')
        return value
    if choices := {"thinking": LEVELS, "enter": ("resume", "open")}.get(key):
        if value not in choices:
            raise ValueError(f"{key} must be one of {', '.join(choices)}")
        return value
    if key == "agents":
        if not (isinstance(value, list) and value and all(str(agent) in agents for agent in value)):
            raise ValueError(f"agents must be a list of some of {', '.join(agents)}")
        return value
    if key not in ("handoff", "keys"):
        raise ValueError(
            f"{key} is not a setting; there are model, thinking, enter, agents, [handoff] and [keys]"
        )
    if not isinstance(value, dict):
        raise ValueError(f"{key} must be a table, [{key}]")
    if key == "handoff":
        return {agent: _command(agent, words, agents) for agent, words in value.items()}
    return {action: _keys(action, names) for action, names in value.items()}


def _command(agent: str, value: object, agents: Collection[str]) -> list[str]:
    if agent not in agents:
        raise ValueError(f"handoff.{agent} is not an agent; there are {', '.join(agents)}")
    if not isinstance(value, list) or not value or not all(isinstance(word, str) for word in value):
        raise ValueError(f'handoff.{agent} must be a list of words, such as ["pi", "--session", "{{path}}"]')
    return value


def _keys(action: str, value: object) -> list[str]:
    from xcsh import keys

    if action not in keys.ACTIONS:
        raise ValueError(f"keys.{action} is not an action; xcsh man lists them")
    names = []
    for given in value if isinstance(value, list) else [value]:
        name = str(given).lower().replace("+", " ").replace("alt ", "meta ")
        if not keys.is_key(name):
            raise ValueError(f'keys.{action}: "{given}" is not a key, such as "ctrl r", "meta x" or "f2"')
        names.append(name)
    return names
