from pathlib import Path

from tests.fuzz.parsers import through_source
from tests.sources.claude_store import ID, Chat, text, use
from xcsh.sources.claude import ClaudeSource


def claude(data):
    path = Path(f"{ID}.jsonl").absolute()
    path.write_bytes(data)
    through_source(ClaudeSource(), str(path), data)


def _chats():
    def start():
        return Chat(cwd="/p").user("a")

    edit = use("c", "MultiEdit", file_path="f", edits=[{"old_string": "a", "new_string": "b"}])
    picture = {"type": "image", "source": {"media_type": "image/png", "data": "AA=="}}
    usage = {"opus": {"inputTokens": 1}}
    return [
        start()
        .attachment()
        .reply(edit)
        .result("c", [text("o\n<system-reminder>r</system-reminder>"), picture]),
        start().reply("b").compact("s", preservedMessages={"uuids": ["u1"]}).user("c", parentUuid="u1"),
        start().reply("b").note("last-prompt", leafUuid="u0", explicit=True).note("ai-title", aiTitle="t"),
        start()
        .note("summary", summary="s", leafUuid="u0")
        .note("cost-state", totalCostUSD=1, modelUsage=usage),
        start().user("<bash-input>ls</bash-input>").user("<bash-stdout>f</bash-stdout>"),
        start().command("/go", "on").reply("e", isApiErrorMessage=True).user("[Request interrupted]"),
        start().attachment("queued_command", prompt="<ide_selection>s</ide_selection> q"),
    ]


SEEDS = {claude: [chat.bytes() for chat in _chats()]}
