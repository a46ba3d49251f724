"""Another agent may bring its own options and instructions, but not a broken conversation."""

import pytest

from tests.mock.histories import history_violations
from tests.mock.rules import ANTHROPIC, CHAT, GEMINI, RESPONSES

OWN = {"model": "one", "stream": True, "own_option": 1}
PROMPT, INSTRUCTION = {"role": "user", "content": "a"}, {"role": "system", "content": "b"}
FUNCTION = {"name": "f", "arguments": "{}"}
CALLS = {
    ANTHROPIC: {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "f", "input": {}}]},
    CHAT: {"role": "assistant", "tool_calls": [{"id": "c", "type": "function", "function": FUNCTION}]},
    RESPONSES: {"type": "function_call", "call_id": "c", **FUNCTION},
}


@pytest.mark.parametrize("api", CALLS)
def test_an_unanswered_call_is_refused(api):
    key = "input" if api == RESPONSES else "messages"
    assert history_violations(api, OWN | {key: [PROMPT, INSTRUCTION]}) == []
    (problem,) = history_violations(api, OWN | {key: [PROMPT, CALLS[api], PROMPT]})
    assert "no result directly after call c" in problem


def test_gemini_refuses_an_unanswered_call():
    prompt = {"role": "user", "parts": [{"text": "a"}]}
    call = {"role": "model", "parts": [{"functionCall": {"id": "c", "name": "f"}}]}
    assert history_violations(GEMINI, {"contents": [prompt]}) == []
    (problem,) = history_violations(GEMINI, {"contents": [prompt, call, prompt]})
    assert "no result directly after call c" in problem
