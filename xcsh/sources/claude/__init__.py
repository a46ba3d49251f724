"""Claude Code: one JSONL file for each session, named for its id, in a folder named for its project."""

import os
import re
from collections.abc import Container, Iterator

from xcsh import files
from xcsh.errors import XcshError
from xcsh.fields import Record, mapping, string
from xcsh.session.records import LINE_LIMIT
from xcsh.sources import homes, jsonl
from xcsh.sources.brief import BriefTranscript
from xcsh.sources.claude.history import TOOLS, History
from xcsh.sources.claude.log import Log
from xcsh.sources.claude.shortcuts import titles_only, without_bulk, without_output
from xcsh.sources.source import Found, Launch, files_in, found_file, unfinished_by_its_end
from xcsh.sources.summary import Row, head_row
from xcsh.sources.transcript import Transcript

_SUB_AGENT = "agent-"
FOLDER_NAME_LIMIT = 200
_UUID = r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_PLAIN_CWD = rb'(?s)(?>.*?"cwd":)"([^"\\]*)","sessionId":'  # the first, if it is a line's own


class ClaudeSource(jsonl.JsonlSource):
    agents = ("claude",)
    command = ("claude", "--resume", "{id}")

    def find(self, usual_for: str = "", id_start: str = "") -> Iterator[Found]:
        def is_wanted(name: str) -> bool:
            is_session = name.endswith(".jsonl") and not name.startswith((".", _SUB_AGENT))
            return is_session and name.lower().startswith(id_start.lower())

        root = homes.claude_projects()
        names = files.names_in(root)
        if names and usual_for:
            usual = folder_name_start(usual_for)
            names = [name for name in names if name[:FOLDER_NAME_LIMIT] == usual]
        for folder in (f"{root}/{name}" for name in names):
            real = os.path.realpath(folder) if os.path.islink(folder) else folder
            for path, status in files_in(real, is_wanted):
                yield found_file(self, path, status)

    def recognises(self, path: str) -> bool:
        if _is_in_store(path):
            return path.endswith(".jsonl") and os.path.isfile(path)
        try:
            return any(map(_is_a_turn, jsonl.glance(path, without_bulk, LINE_LIMIT >> 4)))
        except (OSError, ValueError, XcshError):
            return False

    def entries(self, path: str) -> Iterator[Record]:
        return _read(path, without_bulk, Transcript("claude", TOOLS))

    def skim(self, path: str) -> Iterator[Record]:
        return _read(path, without_output, BriefTranscript("claude", TOOLS))

    def head(self, path: str, name_within: int = 0) -> Row:
        log, status = _new_log(path), os.stat(path)
        for record in jsonl.glance(path, without_bulk, LINE_LIMIT):
            log.add(record)
            if log.has_a_naming_prompt and log.cwd:
                break
        if log.summaries and status.st_size <= name_within:  # only all the lines tell whose they are
            return super().head(path)
        for record in jsonl.tail(path, name_within, titles_only):
            log.add_note(record)
        return head_row(path, _finished(path, log, Transcript("claude", TOOLS)))

    def ends_unfinished(self, found: Found) -> bool:
        def entries_within(within: int) -> Iterator[Record]:
            log = _new_log(found.path)
            for record in jsonl.tail(found.path, within, without_bulk):
                log.add(record)
            return _finished(found.path, log, Transcript("claude", TOOLS))

        return unfinished_by_its_end(found, entries_within)

    def lies_outside(self, path: str, folders: Container[str]) -> bool:
        return jsonl.plainly_outside(path, _PLAIN_CWD, folders, within=1 << 13)

    def launches(self, row: Row, configured: dict[str, list[str]]) -> list[Launch]:
        """Claude Code finds a session by id only in its store, and only if the id is a UUID."""
        if configured.get(row.agent) or (_is_in_store(row.path) and re.fullmatch(_UUID, row.id)):
            return super().launches(row, configured)
        return [Launch(["claude", "--resume", "{path}"])]


def folder_name_start(cwd: str) -> str:
    """A longer name is cut here, and gets a hash. JavaScript takes a character past U+FFFF for two."""
    dashed = re.sub(r"[^A-Za-z0-9]", lambda match: "--" if match[0] > "\uffff" else "-", cwd)
    return dashed[:FOLDER_NAME_LIMIT]


def _is_in_store(path: str) -> bool:
    return os.path.dirname(os.path.dirname(path)) == homes.claude_projects()


def _is_a_turn(record: Record) -> bool:
    is_linked = bool(string(record.get("uuid"))) and "parentUuid" in record
    has_content = "content" in mapping(record.get("message"))
    return is_linked and has_content and record.get("type") in ("user", "assistant")


def _read(path: str, shortcut: jsonl.Shortcut, transcript: Transcript) -> Iterator[Record]:
    log = _new_log(path)
    for record in jsonl.read(path, shortcut, transcript.lose_line):
        log.add(record)
    return _finished(path, log, transcript)


def _new_log(path: str) -> Log:
    return Log(with_sidechains=os.path.basename(path).startswith(_SUB_AGENT))


def _finished(path: str, log: Log, transcript: Transcript) -> Iterator[Record]:
    """The file's name is the id, since copied lines keep that of their first session."""
    name = os.path.basename(path).removesuffix(".jsonl")
    is_renamed = not (re.fullmatch(_UUID, name) or name.startswith(_SUB_AGENT) or _is_in_store(path))
    transcript.id = (log.session_id or name) if is_renamed else name
    History(log, transcript).tell()
    return transcript.finished()
