import os

import pytest

from tests.sources.claude_store import Chat, use
from tests.sources.codex_store import Rollout
from xcsh.sources.claude import ClaudeSource
from xcsh.sources.codex import CodexSource
from xcsh.sources.source import found_file

LONG = "x" * 300_000


@pytest.mark.parametrize(
    ("source", "build", "unfinished"),
    [
        (ClaudeSource, lambda: Chat().user(LONG).reply("A").user("b").reply("B"), False),
        (ClaudeSource, lambda: Chat().user(LONG).reply("A").user("b"), True),
        (ClaudeSource, lambda: Chat().user("a").reply(use("c")).result("c", LONG), True),
        (CodexSource, lambda: Rollout().user(LONG).reply("A").user("b").reply("B"), False),
        (CodexSource, lambda: Rollout().user(LONG).reply("A").user("b"), True),
        (CodexSource, lambda: Rollout().user("a").call("c", "shell").result("c", LONG), True),
    ],
)
def test_the_end_of_a_long_session_tells_whether_it_is_unfinished(source, build, unfinished):
    path = str(build().save())
    assert source().ends_unfinished(found_file(source(), path, os.stat(path))) is unfinished
