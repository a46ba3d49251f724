"""A new session for oh-my-pi: one of pi's, after a line that holds the name."""

from itertools import chain

from xcsh import files
from xcsh.session import copy, records
from xcsh.sources.pi import layout
from xcsh.sources.writers.conversation import Conversation, Writer
from xcsh.sources.writers.pi import session_of
from xcsh.text import iso_time


class OmpWriter(Writer):
    def write(self, conversation: Conversation, configured: dict[str, list[str]]) -> None:
        session = session_of(conversation)
        slot = {"type": "title", "v": 1, "title": conversation.title}
        slot["updatedAt"] = iso_time(conversation.modified)
        if conversation.title:
            slot["source"] = "user"
        folder = f"{layout.omp_agent_dir()}/sessions/{layout.folder_name(conversation.cwd, layout.OMP)}"
        files.publish(copy.path_in(folder, session), chain([records.slot_line(slot)], session.lines()))
