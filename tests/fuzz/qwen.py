from pathlib import Path

from tests.fuzz.parsers import through_source
from tests.sources.parts_store import ACCEPTED, answers, asks
from tests.sources.qwen_store import Chat
from xcsh.sources.qwen import QwenSource


def qwen(data):
    path = Path("session.jsonl").absolute()
    path.write_bytes(data)
    through_source(QwenSource(), str(path), data)


_PICTURE = {"inlineData": {"mimeType": "image/png", "data": "AA=="}}
_CHATS = [
    Chat("/p").user("a", _PICTURE).reply(asks("c", "edit", old_string="a")).result(answers("c", "o")),
    Chat("/p").user("a").reply("b", usageMetadata={"totalTokenCount": 1}).compress("s", ACCEPTED, "a", "b"),
    Chat("/p").user("a").system("ui_telemetry").system("custom_title", {"customTitle": "t"}, parentUuid="r0"),
]
SEEDS = {qwen: [chat.bytes() for chat in _CHATS]}
