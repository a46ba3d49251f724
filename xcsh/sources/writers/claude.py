"""A new session for Claude Code."""

import string
import uuid
from array import array
from collections.abc import Iterator

from xcsh import files
from xcsh.fields import Record
from xcsh.session import records
from xcsh.sources import homes
from xcsh.sources.claude import words
from xcsh.sources.claude.store import FOLDER_NAME_LIMIT, folder_name_start
from xcsh.sources.transcript import texts
from xcsh.sources.writers.conversation import LEAD_IN, Call, Conversation, Turn, Writer
from xcsh.text import iso_time


class ClaudeWriter(Writer):
    def write(self, conversation: Conversation, configured: dict[str, list[str]]) -> None:
        path = f"{homes.claude_projects()}/{_folder_name(conversation.cwd)}/{conversation.id}.jsonl"
        files.publish(path, map(records.encode, _lines(conversation)))


def _folder_name(cwd: str) -> str:
    """A name that was cut ends in Java's hash of the path, in base 36."""
    units = array("H", cwd.encode("utf-16-le", "surrogatepass"))
    if len(units) <= FOLDER_NAME_LIMIT:
        return folder_name_start(cwd)
    code = 0
    for unit in units:
        code = (code * 31 + unit) % (1 << 32)
    code, digits = min(code, (1 << 32) - code), ""
    while code:
        code, digit = divmod(code, 36)
        digits = (string.digits + string.ascii_lowercase)[digit] + digits
    return f"{folder_name_start(cwd)}-{digits}"


def _lines(conversation: Conversation) -> Iterator[Record]:
    common = {"sessionId": conversation.id, "cwd": conversation.cwd, "isSidechain": False}
    parent = None
    for turn in conversation.turns:
        for message in _messages(turn):
            line_id = str(uuid.uuid4())
            link = {"parentUuid": parent, "uuid": line_id, "timestamp": iso_time(turn.moment)}
            yield {"type": message["role"], **link, **common, "message": message}
            parent = line_id
    if conversation.title:
        yield {"type": "custom-title", "customTitle": conversation.title, "sessionId": conversation.id}


def _messages(turn: Turn) -> Iterator[Record]:
    if turn.role == "user":
        typed = texts(*map(_as_the_users, turn.texts))
        yield {"role": "user", "content": typed + [_image(image) for image in turn.images]}
        return
    # Claude Code joins the lines that have the same message id, so each reply needs its own.
    content = texts(*turn.texts) + [_use(call) for call in turn.calls]
    yield {"role": "assistant", "id": f"msg_{uuid.uuid4().hex}", "content": content}
    if turn.calls:
        yield {"role": "user", "content": [_result(call) for call in turn.calls]}


def _as_the_users(text: str) -> str:
    return text if words.prompt(texts(text)) == texts(text) else LEAD_IN + text


def _image(image: Record) -> Record:
    source = {"type": "base64", "media_type": image["mimeType"], "data": image["data"]}
    return {"type": "image", "source": source}


def _use(call: Call) -> Record:
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}


def _result(call: Call) -> Record:
    return {"type": "tool_result", "tool_use_id": call.id, "content": call.result, "is_error": call.failed}
