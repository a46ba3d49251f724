"""The list of sources. Another agent is one more entry."""

import os
from collections.abc import Callable
from typing import cast

from xcsh import imports
from xcsh.sources import homes
from xcsh.sources.pi import PiSource
from xcsh.sources.source import Source

# Each source is the module named for its agent, and has nothing to find unless one of these paths exists.
_PLACES: dict[str, Callable[[], list[str]]] = {
    "claude": lambda: [homes.claude_projects()],
    "codex": lambda: [homes.codex_home()],
    "opencode": lambda: [homes.opencode_data(), homes.opencode_database()],
    "crush": lambda: [homes.crush_projects()],
    "gemini": homes.gemini_roots,
    "copilot": lambda: [homes.copilot_sessions()],
    "qwen": lambda: [homes.qwen_projects()],
}
OTHER_AGENTS = tuple(_PLACES)
AGENTS = (*PiSource.agents, *OTHER_AGENTS)


def places_of(agent: str) -> list[str]:
    """Empty if the agent has no store."""
    return [place for place in _PLACES[agent]() if os.path.lexists(place)]


def new_source(agent: str) -> Source:
    """Loading one takes a millisecond or two, which an agent that is not installed must not cost."""
    return cast(Source, getattr(imports.load(f"xcsh.sources.{agent}"), f"{agent.title()}Source")())
