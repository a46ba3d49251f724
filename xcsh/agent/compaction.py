"""Asking a model to summarise a conversation that may no longer fit in it."""

from collections.abc import Callable, Iterable, Iterator

from xcsh.agent.cancel import Cancel
from xcsh.agent.client import Client
from xcsh.agent.exchange import ProviderError, Reply, Request, to_json
from xcsh.agent.history import user_content
from xcsh.agent.models import Model
from xcsh.fields import Record, text_of, tool_calls

CHARACTERS_PER_TOKEN = 3
_LARGEST_PART = 1_500_000  # characters, however large the window is said to be
_SMALLEST_PART = 500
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
    client.sign_in(model, say)
    room = max(min(model.window * CHARACTERS_PER_TOKEN // 2, _LARGEST_PART), _SMALLEST_PART)
    # Keys go before anything is cut, since half a key is no longer recognised.
    pieces = _pieces(map(client.secrets.removed, messages), room)
    rest, summary, part = "", "", 1
    while (rest := _topped_up(rest, pieces, room)) and not cancel.event.is_set():
        if part > 1 or len(rest) > room:
            say(f"Summarising part {part}.")
        earlier = f"[summary of the earlier part]\n{summary}\n\n" if summary else ""
        prompt = f"<conversation>\n{earlier}{rest[:room]}\n</conversation>\n\n{_TASK} {focus}"
        reply = Reply(model)
        try:
            asked = [{"role": "user", "content": prompt}]
            client.complete(reply, Request(model, _SYSTEM, []), asked, cancel, lambda: None, say)
        except ProviderError as error:
            room = min(room, len(rest)) // 2
            if not error.overflow or room < _SMALLEST_PART:
                raise
            continue
        summary, rest, part = text_of(reply.message()).strip(), rest[room:], part + 1
        if not summary:
            raise ProviderError("The model gave an empty summary; nothing was changed.")
    return summary


def _pieces(messages: Iterable[Record], size: int) -> Iterator[str]:
    """The conversation as text, read only as far as it is needed, since it may not fit in memory either."""
    separator = ""
    for text in filter(None, map(_as_text, messages)):
        yield separator
        yield from (text[start : start + size] for start in range(0, len(text), size))
        separator = "\n\n"


def _topped_up(text: str, pieces: Iterator[str], size: int) -> str:
    """`text` and what follows it, until that is more than `size` or the pieces end."""
    taken, length = [text], len(text)
    while length <= size and (piece := next(pieces, None)) is not None:
        taken.append(piece)
        length += len(piece)
    return "".join(taken)


def _as_text(message: Record) -> str:
    role = message.get("role")
    if role == "toolResult":
        return f"[tool result]\n{text_of(message)[:2000]}"
    if role == "assistant":
        calls = [f"[calls {c.get('name')}] {to_json(c.get('arguments'))[:500]}" for c in tool_calls(message)]
        return "\n".join(["[assistant]", text_of(message), *calls])
    text = "" if role == "system" else text_of({"content": user_content(message)})
    return text and f"[user]\n{text}"
