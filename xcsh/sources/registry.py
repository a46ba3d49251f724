"""The list of sources. Another agent is one more entry."""

from xcsh.sources.claude import ClaudeSource
from xcsh.sources.codex import CodexSource
from xcsh.sources.crush import CrushSource
from xcsh.sources.opencode import OpencodeSource
from xcsh.sources.pi import PiSource
from xcsh.sources.source import Source

OTHER_SOURCES: tuple[type[Source], ...] = (ClaudeSource, CodexSource, OpencodeSource, CrushSource)
AGENTS = (*PiSource.agents, *(agent for source in OTHER_SOURCES for agent in source.agents))
