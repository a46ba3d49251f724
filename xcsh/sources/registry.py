"""The list of sources. Another agent is one more entry."""

from xcsh.sources.claude import ClaudeSource
from xcsh.sources.codex import CodexSource
from xcsh.sources.copilot import CopilotSource
from xcsh.sources.crush import CrushSource
from xcsh.sources.gemini import GeminiSource
from xcsh.sources.opencode import OpencodeSource
from xcsh.sources.pi import PiSource
from xcsh.sources.qwen import QwenSource
from xcsh.sources.source import Source

OTHER_SOURCES: tuple[type[Source], ...] = (
    ClaudeSource,
    CodexSource,
    OpencodeSource,
    CrushSource,
    GeminiSource,
    CopilotSource,
    QwenSource,
)
AGENTS = (*PiSource.agents, *(agent for source in OTHER_SOURCES for agent in source.agents))
