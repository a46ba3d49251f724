"""Refusing a conversation that cannot fit its model, before it has been read whole."""

from collections.abc import Iterable

from xcsh.agent.exchange import ProviderError, to_json
from xcsh.agent.history import is_failed, user_content
from xcsh.agent.models import Model
from xcsh.fields import Record, string, text_of, tool_calls

# Text has three to five. Whatever is nearer to fitting than this is for the server to judge.
MOST_CHARACTERS_PER_TOKEN = 8
_MORE_THAN_ANY_MODEL_TAKES = 20_000_000  # characters


def fitting(messages: Iterable[Record], model: Model) -> list[Record]:
    """All of `messages`, or an overflow error as soon as they are certain not to fit."""
    if model.window_is_known:
        room, limit = model.window * MOST_CHARACTERS_PER_TOKEN, f"the {model.window:,} tokens of {model.name}"
    else:
        room, limit = _MORE_THAN_ANY_MODEL_TAKES, "any model takes"
    taken = []
    unanswered: set[str] = set()
    for message in messages:
        room -= _characters_sent(message, unanswered)
        if room < 0:
            raise ProviderError(f"It is far longer than {limit}, so nothing was sent.", overflow=True)
        taken.append(message)
    return taken


def _characters_sent(message: Record, unanswered: set[str]) -> int:
    """Counts only what is sure to be sent as text: no thinking, image, failed reply or stray result."""
    role = message.get("role")
    if role == "toolResult":
        call_id = string(message.get("toolCallId"))
        if call_id not in unanswered:
            return 0
        unanswered.remove(call_id)
        return len(text_of(message))
    if role != "assistant":
        return len(text_of({"content": user_content(message)}))
    if is_failed(message):
        return 0
    calls = tool_calls(message)
    unanswered.update(string(call.get("id")) for call in calls)
    return len(text_of(message)) + sum(len(to_json(call.get("arguments"))) for call in calls)
