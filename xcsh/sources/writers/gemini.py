"""A new session for Gemini CLI."""

import hashlib
import os
import time
import uuid

from xcsh import files
from xcsh.fields import Record
from xcsh.session import records
from xcsh.sources import homes
from xcsh.sources.gemini.store import Store
from xcsh.sources.parts import typed
from xcsh.sources.writers.conversation import LEAD_IN, Call, Conversation, Turn, Writer
from xcsh.text import iso_time

# Gemini CLI takes a prompt that starts so for a command, or for its own words, and may not resume it.
_DROPPED_STARTS = ("/", "?", "<state_snapshot>")


class GeminiWriter(Writer):
    def write(self, conversation: Conversation, configured: dict[str, list[str]]) -> None:
        project_hash = hashlib.sha256(os.fsencode(conversation.cwd)).hexdigest()
        header = {
            "sessionId": conversation.id,
            "projectHash": project_hash,
            "startTime": iso_time(conversation.created),
            "lastUpdated": iso_time(conversation.modified),
            "kind": "main",
        }
        if conversation.title:
            header["summary"] = conversation.title
        dated = time.strftime("session-%Y-%m-%dT%H-%M", time.gmtime(conversation.created))
        path = f"{_claimed_folder(conversation.cwd, project_hash)}/chats/{dated}-{conversation.id[:8]}.jsonl"
        files.publish(path, map(records.encode, [header, *map(_message, conversation.turns)]))


def _claimed_folder(cwd: str, project_hash: str) -> str:
    """The project's folder in the store. Gemini CLI adopts one whose `.project_root` names the project."""
    store, root = Store(), homes.gemini_roots()[0]
    names = sorted(files.names_in(f"{root}/tmp"), key=lambda name: name == project_hash)
    in_use = (name for name in names if store.cwd_of(f"{root}/tmp/{name}/chats/") == cwd)
    folder = f"{root}/tmp/{next(in_use, project_hash)}"  # older versions look only for the hash
    if not os.path.exists(marker := f"{folder}/.project_root"):
        files.publish(marker, [os.fsencode(cwd)])
    return folder


def _message(turn: Turn) -> Record:
    message: Record = {"id": str(uuid.uuid4()), "timestamp": iso_time(turn.moment)}
    if turn.role == "assistant":
        calls = [_call(call, turn.moment) for call in turn.calls]
        return message | {"type": "gemini", "content": "\n".join(turn.texts), "toolCalls": calls}
    words = "\n".join(turn.texts)
    parts: list[Record] = [{"text": words}] if words else []
    if words.lstrip().startswith(_DROPPED_STARTS) or typed(parts) != words.strip():
        message["displayContent"], parts = parts, [{"text": LEAD_IN + words}]
    parts += [{"inlineData": {"mimeType": image["mimeType"], "data": image["data"]}} for image in turn.images]
    return message | {"type": "user", "content": parts}


def _call(call: Call, moment: float) -> Record:
    named = {"id": call.id, "name": call.name}
    response = {"error" if call.failed else "output": call.result}
    return named | {
        "args": call.arguments,
        "status": "error" if call.failed else "success",
        "timestamp": iso_time(moment),
        "result": [{"functionResponse": named | {"response": response}}],
    }
