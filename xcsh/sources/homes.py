"""Where each of the other agents keeps its sessions. It stands apart, so that looking loads no source."""

import os

from xcsh import paths


def _data_home() -> str:
    return os.environ.get("XDG_DATA_HOME") or paths.home(".local/share")


def claude_projects() -> str:
    store = os.environ.get("CLAUDE_CONFIG_DIR") or paths.home(".claude")
    return paths.absolute(os.path.join(store, "projects"))


def codex_home() -> str:
    return os.path.realpath(os.environ.get("CODEX_HOME") or paths.home(".codex"))


def opencode_data() -> str:
    return os.path.join(_data_home(), "opencode")


def opencode_database() -> str:
    """The one that opencode would open now."""
    return os.path.realpath(os.path.join(opencode_data(), os.environ.get("OPENCODE_DB") or "opencode.db"))


def crush_projects() -> str:
    return os.path.join(os.environ.get("CRUSH_GLOBAL_DATA") or f"{_data_home()}/crush", "projects.json")


def gemini_roots() -> list[str]:
    """The usual one, and that of the macOS sandbox."""
    home = os.environ.get("GEMINI_CLI_HOME") or paths.home()
    return [f"{home}/.gemini", f"{home}/.cache/.gemini"]


def copilot_sessions() -> str:
    return os.path.join(os.environ.get("COPILOT_HOME") or paths.home(".copilot"), "session-state")


def qwen_projects() -> str:
    store = os.environ.get("QWEN_RUNTIME_DIR") or os.environ.get("QWEN_HOME") or paths.home(".qwen")
    return os.path.expanduser(f"{store}/projects")
