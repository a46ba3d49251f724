"""A strict stand-in for the Anthropic Messages, OpenAI Chat Completions and OpenAI Responses APIs."""

from .rules import ANTHROPIC, APIS, CHAT, RESPONSES, violations
from .server import MockServer, Reply

__all__ = ["ANTHROPIC", "APIS", "CHAT", "RESPONSES", "MockServer", "Reply", "violations"]
