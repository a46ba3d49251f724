"""Reading one session from the JSON files of opencode 1.1 and earlier."""

from collections.abc import Iterator

from xcsh import files
from xcsh.errors import NotASessionError
from xcsh.fields import Record, mapping, string
from xcsh.session import records
from xcsh.sources.database_source import Stored, parsed
from xcsh.sources.opencode.conversation import Conversation, Message, new_transcript
from xcsh.sources.opencode.storage import id_of, messages_in, parts_of
from xcsh.sources.opencode.tables import seconds
from xcsh.sources.transcript import Transcript


def stored(path: str, *, in_brief: bool) -> Stored:
    if not (session := records.parse(files.read_bytes(path))):
        raise NotASessionError(f"{path} is not a session: it holds no JSON object.")
    times = mapping(session.get("time"))
    transcript = new_transcript(id_of(path), session, times.get("created"), in_brief=in_brief)
    transcript.unlisted = bool(session.get("parentID") or times.get("archived"))
    steps = Conversation(transcript).steps(_messages(path, transcript), mapping(session.get("revert")))
    return Stored(transcript, seconds(times.get("updated")), steps)


def _messages(path: str, transcript: Transcript) -> Iterator[Message]:
    """An id starts with the time, but in so few digits that they wrap round every two years."""
    by_file = {file: _read(file, transcript) for file in messages_in(path)}
    for file in sorted(by_file, key=lambda file: seconds(mapping(by_file[file].get("time")).get("created"))):
        parts = [_read(part, transcript) for part in parts_of(path, file)]
        yield Message(id_of(file), string(by_file[file].get("role")), by_file[file], parts)


def _read(file: str, transcript: Transcript) -> Record:
    try:
        return parsed(files.read_bytes(file), transcript)
    except FileNotFoundError:  # undone since the folder was listed
        return {}
