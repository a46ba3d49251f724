from pathlib import Path

from tests.fuzz.parsers import through_source
from tests.sources.copilot_store import Chat, request
from xcsh.sources.copilot import CopilotSource


def copilot(data):
    """What follows a form feed is the workspace."""
    events, _, workspace = data.partition(b"\f")
    path = Path("events.jsonl").absolute()
    path.write_bytes(events)
    path.with_name("workspace.yaml").write_bytes(workspace)
    through_source(CopilotSource(), str(path), events)


def _start():
    return Chat("/p").user("a").reply("b", request("c", "apply_patch", "*** Add File: f"))


_CHATS = [
    _start().result("c", "o").event("session.usage_record", usage={"inputTokens": 1}).event("abort"),
    _start()
    .event("session.compaction_start")
    .result("c", "o")
    .event("session.compaction_complete", success=True, summaryContent="s"),
    _start().event("session.context_cleared").event("session.shutdown", modelMetrics={"m": {"usage": {}}}),
]
SEEDS = {copilot: [chat.bytes() + b"\fname: |-\n  t\ncwd: '/p'\nbranch: \"b\"\n" for chat in _CHATS]}
