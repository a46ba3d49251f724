"""Any stored history, repaired into one that every model API accepts. The file is never touched.

The result has only `user`, `assistant` and `toolResult` messages. It starts with a user message, and has each
call's one result straight after its reply.
"""

import hashlib
import re
from collections.abc import Container, Iterable

from xcsh.agent.models import Model
from xcsh.agent.providers import CHAT
from xcsh.fields import Record, blocks, integer, mapping, records, string, text_block, text_of

_IMAGE_TYPES = ("image/jpeg", "image/png", "image/gif", "image/webp")
_IMAGE_SIZE = 5_000_000
_IMAGE_COUNT = 20
_ALL_IMAGES_SIZE = 24_000_000
# In Chat Completions, a "signature" may be just the name of the field that the thinking came in.
REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_text")
_LEAD_INS = {
    "compactionSummary": "The conversation so far was shortened to this summary:",
    "branchSummary": "Before coming back here, the conversation tried another way. In summary:",
}


def repair(
    messages: Iterable[Record], model: Model, signed: Container[int] = (), *, images: bool = True
) -> tuple[str, list[Record]]:
    """The stored system text and the turns of a request, which cannot end with a reply.

    A signature covers all that preceded it, so only the replies with a timestamp in `signed` keep theirs.
    """
    system, turns = _repaired(messages, model, signed, images=images and model.vision)
    if not turns or turns[-1]["role"] == "assistant":
        turns.append({"role": "user", "content": [text_block("Continue.")]})
    return system, turns


def for_any_model(messages: Iterable[Record]) -> list[Record]:
    """The turns for another agent to store. It has its own system text, and no signature holds there."""
    _, turns = _repaired(messages, None, (), images=True)
    return turns


def _repaired(
    messages: Iterable[Record], model: Model | None, signed: Container[int], *, images: bool
) -> tuple[str, list[Record]]:
    system: list[str] = []
    turns: list[Record] = []
    used_ids: set[str] = set()
    unanswered: dict[str, list[tuple[Record, Record]]] = {}
    for message in messages:
        role = message.get("role")
        if role == "system":
            system.append(text_of(message))
        elif role == "toolResult":
            if waiting := unanswered.get(string(message.get("toolCallId"))):
                _answer(*waiting.pop(0), message)
        elif role != "assistant":
            turns.append({"role": "user", "content": user_content(message)})
        elif not is_failed(message):
            content = _reply_content(message, model, integer(message.get("timestamp")) in signed)
            turns.append({"role": "assistant", "content": content})
            calls = [block for block in content if block["type"] == "toolCall"]
            returned_images: Record = {"role": "user", "content": []}
            unanswered.update({call["id"]: [] for call in calls})
            for call in calls:
                stored_id, call["id"] = call["id"], _call_id(call["id"], used_ids)
                text = "The call was interrupted, and no result was recorded."
                turns.append({"role": "toolResult", "id": call["id"], "text": text, "isError": True})
                unanswered[stored_id].append((turns[-1], returned_images))
            turns.append(returned_images)
    _limit_images(turns, _IMAGE_COUNT if images else 0)
    return "\n\n".join(filter(str.strip, system)), _alternating(turns)


def is_failed(reply: Record) -> bool:
    """Such a reply is never sent: its calls may be cut short, and its thinking unsigned."""
    return reply.get("stopReason") in ("error", "aborted")


def user_content(message: Record) -> list[Record]:
    """What a message that is neither a reply nor a result says to the model."""
    role = string(message.get("role"))
    if role in _LEAD_INS:
        content = [
            text_block(f"{_LEAD_INS[role]}\n\n<summary>\n{string(message.get('summary'))}\n</summary>")
        ]
    elif role in ("bashExecution", "pythonExecution"):
        content = [] if message.get("excludeFromContext") else [text_block(_execution(message))]
    elif role == "fileMention":
        content = [
            text_block(f'<file path="{string(file.get("path"))}">\n{string(file.get("content"))}\n</file>')
            for file in records(message.get("files"))
        ]
    else:
        content = blocks(message)
    texts = (_text(block) if block.get("type") != "image" else block for block in content)
    return [block for block in texts if block]


def _execution(message: Record) -> str:
    output = string(message.get("output"))
    parts = [f"I ran `{string(message.get('command')) or string(message.get('code'))}`."]
    parts.append(f"```\n{output}\n```" if output.strip() else "It printed nothing.")
    if message.get("cancelled"):
        parts.append("It was cancelled.")
    elif status := integer(message.get("exitCode")):
        parts.append(f"It ended with status {status}.")
    if message.get("truncated"):
        parts.append("The output was cut.")
    return "\n".join(parts)


def without_surrogates(text: str) -> str:
    return text if text.isascii() else text.encode(errors="ignore").decode()


def _text(block: Record) -> Record | None:
    text = without_surrogates(string(block.get("text")))
    return text_block(text) if block.get("type") == "text" and text.strip() else None


def _reply_content(message: Record, model: Model | None, signed: bool) -> list[Record]:
    author = message.get("provider"), message.get("api"), message.get("model")
    same_model = model is not None and author == (model.provider, model.api, model.id)
    content = []
    for block in blocks(message):
        if block.get("type") == "toolCall":
            name = re.sub(r"[^A-Za-z0-9_-]", "_", string(block.get("name")))[:64] or "unknown"
            arguments = mapping(block.get("arguments"))
            content.append(
                {"type": "toolCall", "id": string(block.get("id")), "name": name, "arguments": arguments}
            )
        elif block.get("type") == "thinking":
            signature = string(block.get("thinkingSignature"))
            names_a_field = message.get("api") == CHAT and signature in REASONING_FIELDS
            if same_model and signature and (signed or names_a_field):
                content.append({**block, "thinking": string(block.get("thinking"))})
        elif text := _text(block):
            signature = string(block.get("textSignature"))
            content.append(text | ({"textSignature": signature} if same_model and signature else {}))
    while content and content[-1]["type"] == "thinking":
        content.pop()
    return content


def _call_id(stored: str, used: set[str]) -> str:
    """Kept if every API takes it. Cutting a long one short would make twins."""
    call_id, attempt = stored, 0
    while call_id in used or not re.fullmatch(r"[A-Za-z0-9_-]{1,40}", call_id):
        call_id = hashlib.sha256(f"{len(used)}:{attempt}:{stored!a}".encode()).hexdigest()[:9]
        attempt += 1
    used.add(call_id)
    return call_id


def _answer(result: Record, images: Record, message: Record) -> None:
    """Not every API takes an image in a result, so they follow as user content."""
    if found := [block for block in blocks(message) if block.get("type") == "image"]:
        images["content"] += [text_block("The tool also returned:"), *found]
    text = without_surrogates(text_of(message))
    result.update(text=text if text.strip() else "(no output)", isError=bool(message.get("isError")))


def _limit_images(turns: list[Record], slots: int) -> None:
    """The newest stay."""
    room = _ALL_IMAGES_SIZE
    for content in (turn["content"] for turn in reversed(turns) if turn["role"] == "user"):
        for index, block in reversed(list(enumerate(content))):
            if block["type"] == "image":
                kind, data = block.get("mimeType"), string(block.get("data"))
                fits = slots and kind in _IMAGE_TYPES and len(data) <= min(room, _IMAGE_SIZE)
                if fits and re.fullmatch(r"[A-Za-z0-9+/]+={0,2}", data):
                    slots, room = slots - 1, room - len(data)
                    content[index] = {"type": "image", "mimeType": kind, "data": data}
                else:
                    content[index] = text_block("(an image that cannot be shown to you)")


def _alternating(turns: list[Record]) -> list[Record]:
    merged: list[Record] = []
    for turn in turns:
        if turn["role"] == "toolResult" or (
            turn["content"] and (not merged or merged[-1]["role"] != turn["role"])
        ):
            merged.append(turn)
        elif turn["content"]:
            merged[-1]["content"] += turn["content"]
    if merged and merged[0]["role"] != "user":
        merged.insert(0, {"role": "user", "content": [text_block("(The conversation goes on from here.)")]})
    return merged
