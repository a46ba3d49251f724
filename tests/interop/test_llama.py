"""A real model: set XCSH_TEST_LLAMA_URL to the root of a llama.cpp server, without `/v1`.

The model must answer "Read FILE" with a call of `read`; a tiny one needs a chat template that coaches it.
"""

import json

import pytest

from tests.conftest import OUTER_ENVIRONMENT, xcsh
from tests.mock import ANTHROPIC, CHAT
from tests.sessions import messages_of, said, stored


@pytest.mark.parametrize(("api", "suffix"), [(CHAT, "/v1"), (ANTHROPIC, "")])
def test_a_session_is_started_left_continued_and_calls_a_tool(api, suffix, config_dir, project):
    url = OUTER_ENVIRONMENT["XCSH_TEST_LLAMA_URL"].rstrip("/") + suffix
    provider = {"api": api, "baseUrl": url, "models": [{"id": "smol", "maxTokens": 48}]}
    (config_dir / "models.json").write_text(json.dumps({"providers": {"llama": provider}}))
    (project / "notes.txt").write_text("The sky is green.")
    for arguments in (["-p", "What is the capital of France?"], ["-c", "-p", "Read notes.txt"]):
        done = xcsh(*arguments)
        assert done.returncode == 0 and done.stdout.strip(), done.stderr
    messages = messages_of(*stored())
    assert [m["role"] for m in messages] == [
        "user",
        "assistant",
        "user",
        "assistant",
        "toolResult",
        "assistant",
    ]
    assert said(messages)[4] == "The sky is green."
    assert messages[-1]["api"] == api and messages[-1]["usage"]["output"] > 0
