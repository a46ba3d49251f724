"""One Gemini CLI session, from the records of its file to a header and entries."""

from collections.abc import Iterable, Iterator

from xcsh.errors import NotASessionError
from xcsh.fields import Record, string
from xcsh.sources.gemini.log import Log
from xcsh.sources.gemini.store import Store
from xcsh.sources.gemini.turns import add_turns
from xcsh.sources.parts import PartsTranscript
from xcsh.text import parse_time


class Chat(PartsTranscript):
    def __init__(self, path: str, store: Store) -> None:
        super().__init__("gemini")
        self._path, self._store = path, store

    def after(self, changes: Iterable[Record]) -> Iterator[Record]:
        """What `Source.entries` gives once these changes have been replayed."""
        log = Log()
        for change in changes:
            log.apply(change)
        header = log.header
        self.id = string(header.get("sessionId"))
        if not self.id:
            raise NotASessionError(f"{self._path} is not a session: it has no sessionId.")
        project_hash = string(header.get("projectHash"))
        self.cwd = self._store.cwd_of(self._path) or self._store.project_named(project_hash)
        self.title = string(header.get("summary"))
        self.created = parse_time(string(header.get("startTime")))
        self.unlisted = header.get("kind") == "subagent"
        add_turns(self, log)
        return self.finished()
