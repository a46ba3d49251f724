"""A new session for Codex. Its model is given the items, and its screen and lists show the events."""

import json
import time
import tomllib
from collections.abc import Iterator
from uuid import UUID, uuid5

from xcsh import __version__, files
from xcsh.errors import XcshError
from xcsh.fields import Record, data_url, mapping, string
from xcsh.session import records
from xcsh.sources import homes
from xcsh.sources.codex.store import ACTIVE
from xcsh.sources.writers.conversation import Conversation, Turn, Writer
from xcsh.text import iso_time


class CodexWriter(Writer):
    def id_from(self, uuid: str) -> str:
        """A copy that was made for another provider would be refused."""
        return str(uuid5(UUID(uuid), _provider()))

    def write(self, conversation: Conversation, configured: dict[str, list[str]]) -> None:
        dated = time.strftime("%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S", time.localtime(conversation.created))
        path = f"{homes.codex_home()}/{ACTIVE}/{dated}-{conversation.id}.jsonl"
        files.publish(path, map(records.encode, _lines(conversation, _provider())))


def _provider() -> str:
    """Codex resumes a session on the provider that it names, which must be the user's."""
    path = f"{homes.codex_home()}/config.toml"
    try:
        config = tomllib.loads(files.read_text(path))
    except FileNotFoundError:
        config = {}
    except ValueError as error:
        raise XcshError(f"{path}: {error}") from None
    profile = mapping(mapping(config.get("profiles")).get(string(config.get("profile"))))
    return string(profile.get("model_provider")) or string(config.get("model_provider")) or "openai"


def _lines(conversation: Conversation, provider: str) -> Iterator[Record]:
    meta = {"id": conversation.id, "timestamp": iso_time(conversation.created), "cwd": conversation.cwd}
    meta |= {"originator": "xcsh", "cli_version": __version__, "source": "cli", "model_provider": provider}
    yield _line(conversation.created, "session_meta", meta)
    if conversation.title:
        naming = {"type": "thread_name_updated", "thread_id": conversation.id}
        yield _line(conversation.created, "event_msg", naming | {"thread_name": conversation.title})
    for turn in conversation.turns:
        if turn.texts or turn.images:
            yield _line(turn.moment, "response_item", _message(turn))
            yield _line(turn.moment, "event_msg", _event(turn))
        for item in _calls_and_results(turn):
            yield _line(turn.moment, "response_item", item)


def _line(moment: float, kind: str, payload: Record) -> Record:
    return {"timestamp": iso_time(moment), "type": kind, "payload": payload}


def _message(turn: Turn) -> Record:
    kind = "input_text" if turn.role == "user" else "output_text"
    content = [{"type": kind, "text": text} for text in turn.texts]
    content += [{"type": "input_image", "image_url": data_url(image)} for image in turn.images]
    message: Record = {"type": "message", "role": turn.role, "content": content}
    if turn.role == "user":  # unmarked, a prompt that looks like Codex's own words would be taken for them
        kinds = ["user.text" if "text" in part else "user.image" for part in content]
        message["internal_chat_message_metadata_passthrough"] = {"content_item_kinds": kinds}
    return message


def _event(turn: Turn) -> Record:
    kind = "user_message" if turn.role == "user" else "agent_message"
    return {"type": kind, "message": "\n".join(turn.texts)}


def _calls_and_results(turn: Turn) -> Iterator[Record]:
    for call in turn.calls:
        arguments = json.dumps(call.arguments, ensure_ascii=False)
        yield {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments}
    for call in turn.calls:
        yield {"type": "function_call_output", "call_id": call.id, "output": call.result}
