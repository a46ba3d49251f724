"""Carrying a conversation into another agent's store."""

import json
import os
import time
import uuid
from typing import NamedTuple

from xcsh import files, paths
from xcsh.agent import history
from xcsh.agent.models import Registry
from xcsh.agent.secrets import KEY_REMOVED, Secrets
from xcsh.catalog.stores import Stores
from xcsh.config import Settings
from xcsh.errors import XcshError
from xcsh.fields import Record, blocks, tool_calls
from xcsh.session import blobs
from xcsh.session.context import Context
from xcsh.session.tree import Session
from xcsh.sources import writers
from xcsh.sources.source import summary_of
from xcsh.sources.summary import Row
from xcsh.sources.writers.conversation import Call, Conversation, Turn
from xcsh.text import count

_KEY_ENDINGS = ("_API_KEY", "_AUTH_TOKEN", "_OAUTH_TOKEN")
_TURN_SECONDS = 0.002  # some agents order a session by its times, to the millisecond


class Converted(NamedTuple):
    row: Row
    left_out: list[str]  # phrases such as "3 thinking blocks"
    is_new: bool

    @property
    def losses(self) -> str:
        return f"Left out: {', '.join(self.left_out)}." if self.left_out else ""


def convert(stores: Stores, row: Row, agent: str, settings: Settings) -> Converted:
    """The session of `agent` that holds this conversation. It is made unless there is one already."""
    if row.agent == agent:
        return Converted(_whole_row(stores, row), [], is_new=False)
    session = stores.load(row)
    context = Context(session)
    stored = [blobs.with_images(message, session) for message in context.messages()]
    secrets = _known_secrets()
    messages = secrets.removed(stored)
    turns = _turns(history.for_any_model(messages))
    if not turns:
        raise XcshError("The session has no messages to carry over.")
    left_out = _left_out(session, context, messages, turns)
    if keys := _marks_in(messages) - _marks_in(stored):
        left_out.append(count(keys, "API key"))

    writer = writers.writer_for(agent)
    # The id follows from what is carried, so the store itself tells whether that has been done before.
    new_id = writer.id_from(str(uuid.uuid5(uuid.NAMESPACE_OID, json.dumps([row.id, agent, turns]))))
    with files.FolderLock(paths.user_dir("state", "converting")):
        if earlier := _stored(agent, new_id):
            return Converted(earlier, left_out, is_new=False)
        cwd = paths.resolved(row.cwd) if paths.can_enter(row.cwd) else paths.cwd()
        title = history.without_surrogates(secrets.removed(session.title or row.title))
        writer.write(Conversation(new_id, cwd, title, _ending_now(turns)), settings.handoff)
    if made := _stored(agent, new_id):
        return Converted(made, left_out, is_new=True)
    raise XcshError(f"The session {new_id} was given to {agent}, but is not in its store.")


def _known_secrets() -> Secrets:
    """The keys of our providers, and those that the environment holds for other agents."""
    secrets = Registry().secrets
    secrets.add_from({name: f"${name}" for name in os.environ if name.endswith(_KEY_ENDINGS)})
    return secrets


def _turns(repaired: list[Record]) -> list[Turn]:
    results = {message["id"]: message for message in repaired if message["role"] == "toolResult"}

    def answered(call: Record) -> Call:
        result = results[call["id"]]
        arguments = json.loads(history.without_surrogates(json.dumps(call["arguments"], ensure_ascii=False)))
        return Call(call["id"], call["name"], arguments, result["text"], result["isError"])

    return [
        Turn(
            message["role"],
            [block["text"] for block in _of_type("text", [message])],
            _of_type("image", [message]),
            [answered(call) for call in tool_calls(message)],
        )
        for message in repaired
        if message["role"] != "toolResult"
    ]


def _ending_now(turns: list[Turn]) -> list[Turn]:
    """The copy is dated today, or an agent that deletes old sessions would do so as it starts."""
    start = time.time() - len(turns) * _TURN_SECONDS
    return [turn._replace(moment=start + number * _TURN_SECONDS) for number, turn in enumerate(turns)]


def _stored(agent: str, session_id: str) -> Row | None:
    stores = Stores()  # whatever folder the source was read from, the agent looks in its own store
    source = stores.source_for(agent)
    named_alike = (found for found in source.find(id_start=session_id) if session_id[:8] in found.path)
    rows = (stores.with_given_name(summary_of(found).row) for found in named_alike)
    return next((row for row in rows if row.id == session_id), None)


def _whole_row(stores: Stores, row: Row) -> Row:
    """Only a store knows a session's size, and this one may lie outside any."""
    source = stores.source_of(row)
    in_store = next((found for found in source.find(id_start=row.id) if found.path == row.path), None)
    summary = summary_of(in_store) if in_store else source.summary(row.path)
    return stores.with_given_name(summary.row)


def _left_out(session: Session, context: Context, messages: list[Record], turns: list[Turn]) -> list[str]:
    in_context = {entry.id for entry in context.entries}
    replies = [message for message in messages if message.get("role") == "assistant"]
    roles = [message.get("role") for message in messages]
    numbers = {
        "compacted or cleared prompt": sum(entry.id not in in_context for entry in context.prompts()),
        "abandoned prompt": session.turns_elsewhere(),
        "thinking block": len(_of_type("thinking", replies)),
        "failed or interrupted answer": sum(map(history.is_failed, replies)),
        "stray tool result": roles.count("toolResult") - sum(len(turn.calls) for turn in turns),
        "image": len(_of_type("image", messages)) - sum(len(turn.images) for turn in turns),
        "system message": roles.count("system"),
        "private shell command": sum(bool(message.get("excludeFromContext")) for message in messages),
    }
    phrases = [count(number, noun) for noun, number in numbers.items() if number > 0]
    return [*phrases, "what is damaged in the file"] if session.damage else phrases


def _of_type(kind: str, messages: list[Record]) -> list[Record]:
    return [block for message in messages for block in blocks(message) if block.get("type") == kind]


def _marks_in(messages: list[Record]) -> int:
    return json.dumps(messages).count(KEY_REMOVED)
