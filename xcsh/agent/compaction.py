"""Asking a model to summarise a conversation that may no longer fit in it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from xcsh.agent.cancel import Cancel
from xcsh.agent.client import Client
from xcsh.agent.exchange import ProviderError, Reply, Request, to_json
from xcsh.agent.history import user_content
from xcsh.agent.models import Model
from xcsh.fields import text_of, tool_calls

if TYPE_CHECKING:
    from xcsh.fields import Record

CHARACTERS_PER_TOKEN = 3
_SYSTEM = "You summarise a coding session so that its work can go on from the summary alone."
_TASK = "Summarise the conversation above: the goal, decisions, files touched, and what is still to do."


def summarise(
    client: Client,
    model: Model,
    messages: Iterable[Record],
    focus: str,
    cancel: Cancel,
    say: Callable[[str], None],
) -> str:
    """What does not fit in one request goes in several, each carrying the summary so far."""
    rest = "\n\n".join(filter(None, map(_as_text, messages)))
    room, summary = model.window * CHARACTERS_PER_TOKEN // 2, ""
    while rest and not cancel.event.is_set():
        earlier = f"[summary of the earlier part]\n{summary}\n\n" if summary else ""
        prompt = f"<conversation>\n{earlier}{rest[:room]}\n</conversation>\n\n{_TASK} {focus}"
        reply = Reply(model)
        try:
            asked = [{"role": "user", "content": prompt}]
            client.complete(reply, Request(model, _SYSTEM, []), asked, cancel, lambda: None, say)
        except ProviderError as error:
            room = min(room, len(rest)) // 2
            if not error.overflow or room < 500:
                raise
            continue
        summary, rest = text_of(reply.message()).strip(), rest[room:]
        if not summary:
            raise ProviderError("The model gave an empty summary; nothing was changed.")
    return summary


def _as_text(message: Record) -> str:
    role = message.get("role")
    if role == "toolResult":
        return f"[tool result]\n{text_of(message)[:2000]}"
    if role == "assistant":
        calls = [f"[calls {c.get('name')}] {to_json(c.get('arguments'))[:500]}" for c in tool_calls(message)]
        return "\n".join(["[assistant]", text_of(message), *calls])
    text = "" if role == "system" else text_of({"content": user_content(message)})
    return text and f"[user]\n{text}"
