"""The agents that a conversation can be carried to. Another is one more module, and one more line here."""

from typing import TYPE_CHECKING, cast

from xcsh import imports

if TYPE_CHECKING:
    from xcsh.sources.writers.conversation import Writer

# By name, since every command line reads this table, and only a conversion needs the modules.
_CLASSES = {
    "pi": "PiWriter",
    "omp": "OmpWriter",
    "claude": "ClaudeWriter",
    "codex": "CodexWriter",
    "gemini": "GeminiWriter",
    "opencode": "OpencodeWriter",
}
AGENTS = tuple(_CLASSES)


def writer_for(agent: str) -> "Writer":
    return cast("Writer", getattr(imports.load(f"{__name__}.{agent}"), _CLASSES[agent])())
