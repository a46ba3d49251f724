"""A new session for pi."""

from xcsh import files
from xcsh.session import copy
from xcsh.session.tree import Session
from xcsh.session.versions import VERSION
from xcsh.sources.pi import layout
from xcsh.sources.transcript import Transcript, texts
from xcsh.sources.writers.conversation import MODEL, PROVIDER, Conversation, Writer
from xcsh.text import iso_time


class PiWriter(Writer):
    def write(self, conversation: Conversation, configured: dict[str, list[str]]) -> None:
        session = session_of(conversation)
        if conversation.title:
            session.append("session_info", name=conversation.title)
        folder = f"{layout.pi_agent_dir()}/sessions/{layout.folder_name(conversation.cwd)}"
        files.publish(copy.path_in(folder, session), session.lines())


def session_of(conversation: Conversation) -> Session:
    header = {"type": "session", "version": VERSION, "id": conversation.id}
    session = Session(header | {"timestamp": iso_time(conversation.created), "cwd": conversation.cwd})
    for entry in _transcript(conversation).entries.values():
        session.append("message", timestamp=entry["timestamp"], message=entry["message"])
    return session


def _transcript(conversation: Conversation) -> Transcript:
    transcript = Transcript(PROVIDER, {})
    for turn in conversation.turns:
        if turn.role == "user":
            transcript.prompt("", turn.moment, texts(*turn.texts) + turn.images)
            continue
        calls = [transcript.call(call.id, call.name, call.arguments) for call in turn.calls]
        transcript.reply("", turn.moment, texts(*turn.texts) + calls, MODEL)
        for call in turn.calls:
            transcript.result("", turn.moment, call.id, texts(call.result), failed=call.failed)
    return transcript
