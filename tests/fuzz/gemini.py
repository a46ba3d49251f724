from pathlib import Path

from tests.fuzz.parsers import through_source
from tests.sources.gemini_store import Chat, tool
from tests.sources.parts_store import ACCEPTED, answers, asks
from xcsh.sources.gemini import GeminiSource


def gemini(data):
    path = Path("session.json" if data.startswith(b"{\n") else "session.jsonl").absolute()
    path.write_bytes(data)
    through_source(GeminiSource(), str(path), data)


def _start():
    edit = tool("c", "replace", file_path="f", old_string="a")
    return Chat(cwd="/p").user("u", "a").reply("r", "b", toolCalls=[edit], tokens={"input": 1})


_UPDATE = {"id": "r", "content": [asks("c")], "toolCalls": [{"id": "c", "result": [answers("c", "o")]}]}
_CHATS = [
    _start().change("rewindTo", "r").change("set", {"summary": "t", "messages": [{"id": "u"}]}),
    _start().change("patch", {"updates": [_UPDATE], "orderIds": ["u"]}).user("v", answers("c", "o")),
    _start()
    .user("s", "<state_snapshot>")
    .message("gemini", "k", ACCEPTED)
    .message("gemini", "q", [asks("c")])
    .change("patch", {"removeIds": ["u", "r"]}),
]
SEEDS = {gemini: [_start().as_object(), *(chat.bytes() for chat in _CHATS)]}
