"""The rules for a request that another agent made.

Its options, tools and instructions are its own affair, and use features that xcsh does not. The conversation
may have come from xcsh, and is held to every rule.
"""

from .rules import ANTHROPIC, GEMINI, RESPONSES, violations

_INSTRUCTIONS = ("system", "developer")


def history_violations(api, body):
    if api == GEMINI:
        return violations(api, body)
    key = "input" if api == RESPONSES else "messages"
    turns = [_without_item_id(turn) for turn in body[key] if turn.get("role") not in _INSTRUCTIONS]
    bare = {"model": body.get("model"), "stream": body.get("stream"), key: turns}
    return violations(api, bare | {"max_tokens": 1} if api == ANTHROPIC else bare)


def _without_item_id(turn):
    """Codex gives its results ids of its own kind."""
    if turn.get("type") != "function_call_output":
        return turn
    return {name: value for name, value in turn.items() if name != "id"}
