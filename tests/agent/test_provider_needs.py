"""What particular providers need in a request, and say in a reply."""

import json
import re

import pytest

from tests.agent.test_streams import delta, fed
from tests.conftest import KEY
from tests.mock import CHAT, Reply
from tests.sessions import Builder, call
from xcsh.agent.exchange import ProviderError, error_text
from xcsh.agent.models import Model

IMAGE = {"type": "image", "mimeType": "image/png", "data": "AAAA"}


@pytest.fixture
def interrupted():
    """A session of another model that ends on a tool's result."""
    return Builder().user("a").reply(call("toolu_01"), model="other/model").result("toolu_01", "out").save()


def roles(request):
    return [message["role"] for message in request.body["messages"]]


@pytest.mark.parametrize(("model", "marked"), [("anthropic/claude", ["system", "tool"]), ("openai/gpt", [])])
def test_claude_through_openrouter_is_asked_to_cache(model, marked, mock, start, configure):
    configure("openrouter")
    rig, mock.script = start("--model", f"openrouter/{model}"), [Reply(calls=[("read", {"path": "."})])]
    rig.send("go")
    messages = mock.requests[-1].body["messages"]
    assert [message["role"] for message in messages if "cache_control" in str(message)] == marked
    assert mock.refusals == []


@pytest.mark.parametrize("level", ["xhigh", "max"])
@pytest.mark.parametrize(
    ("provider", "like", "field"),
    [
        ("anthropic", "claude", "output_config"),
        ("openai", "responses", "reasoning"),
        ("openrouter", "chat", "reasoning"),
    ],
)
def test_the_highest_levels_are_sent_as_they_are(level, provider, like, field, mock, start, config_dir):
    address = json.loads((config_dir / "models.json").read_text())["providers"][like]["baseUrl"]
    (config_dir / "models.json").write_text(
        json.dumps({"providers": {provider: {"baseUrl": address, "apiKey": KEY}}})
    )
    start("--model", f"{provider}/any").send(f"/thinking {level}", "go")
    assert (mock.requests[0].body[field]["effort"], mock.refusals) == (level, [])


def test_a_level_that_the_model_lacks_steps_down(mock, start, configure):
    configure("responses", {"thinkingLevelMap": {"max": "max"}})
    mock.script = [Reply(status=400, error=f"Unsupported value: '{level}'") for level in ("max", "xhigh")]
    rig = start("--model", "responses/one")
    rig.send("/thinking max", "go", "again")
    assert [request.body["reasoning"]["effort"] for request in mock.requests] == [
        "max",
        "xhigh",
        "high",
        "high",
    ]
    assert "goes on with high" in rig.notices[-1]


def test_compat_can_ask_for_a_reply_after_results_and_for_their_names(interrupted, mock, start, configure):
    configure("chat", compat={"requiresAssistantAfterToolResult": True, "requiresToolResultName": True})
    start("-r", interrupted, "--model", "chat/one").send("go")
    assert roles(mock.requests[0])[-3:] == ["tool", "assistant", "user"]
    assert (mock.requests[0].body["messages"][-3]["name"], mock.refusals) == ("bash", [])


def test_mistral_gets_a_reply_after_results_and_its_own_kind_of_id(interrupted, mock, start, configure):
    configure("mistral")
    start("-r", interrupted, "--model", "mistral/one").send("go")
    assert roles(mock.requests[0])[-3:] == ["tool", "assistant", "user"]
    assert re.fullmatch("[a-zA-Z0-9]{9}", mock.requests[0].body["messages"][-3]["tool_call_id"])
    assert mock.refusals == []


def test_deepseek_gets_reasoning_content_on_another_models_replies(interrupted, mock, start, configure):
    configure("deepseek", {"thinkingLevelMap": {"max": "max"}})
    start("-r", interrupted, "--model", "deepseek/one").send("/thinking max", "go")
    body = mock.requests[0].body
    assert body["messages"][2]["reasoning_content"] == ""
    assert (body["thinking"], body["reasoning_effort"]) == ({"type": "enabled"}, "max")


def test_a_server_is_known_by_its_address_too_and_the_user_has_the_last_word():
    spec = {"api": CHAT, "baseUrl": "https://api.deepseek.com", "compat": {"thinkingFormat": "openai"}}
    compat = Model("mine", spec).compat
    assert compat["requiresReasoningContentOnAssistantMessages"] and compat["thinkingFormat"] == "openai"


@pytest.mark.parametrize(
    ("refusal", "added"),
    [
        ("Unexpected role 'user' after role 'tool'", "I have read the results."),
        ("The `reasoning_content` in the thinking mode must be passed back to the API.", "reasoning_content"),
    ],
)
def test_a_server_under_another_name_says_what_it_needs(refusal, added, interrupted, mock, start):
    rig, mock.script = start("-r", interrupted, "--model", "chat/one"), [Reply(status=400, error=refusal)]
    rig.send("go")
    assert [added in str(request.body) for request in mock.requests] == [False, True]
    assert rig.errors == []


@pytest.mark.parametrize(
    ("status", "refusal"),
    [(404, "No endpoints found that support image input"), (500, "image input is not supported")],
)
def test_a_text_only_model_is_asked_again_without_images(status, refusal, mock, start):
    rig = start("-r", Builder().message("user", content=[IMAGE]).reply("seen").save())
    mock.script = [Reply(status=status, error=refusal)]
    rig.send("go", "again")
    assert ["AAAA" in str(request.body) for request in mock.requests] == [True, False, False]
    assert rig.errors == [] and "takes no images" in rig.notices[-1]


@pytest.mark.parametrize(
    "words",
    [
        "Prompt exceeds max length",
        "Request is too big (request_too_large)",
        "decoded body exceeds 4194304 bytes",
        "Input is too long for requested model.",
        "litellm: Context Window Exceeded",
        "The input token count (1196265) exceeds the maximum number of tokens allowed",
        "Input length 300000 exceeds the maximum allowed input length of 262,144 tokens.",
        "The input (9000 tokens) is longer than the model's context length (8192 tokens).",
        "prompt token count of 200000 exceeds the limit of 128000",
        "invalid params, context window exceeds limit",
        "Your request exceeded model token limit: 262144",
        "Prompt has 9,000 tokens, but the configured context size is 8,192 tokens",
        "Range of input length should be [1, 129024]",
        "input length and `max_tokens` exceed context limit",
        "too many tokens",
        "token limit exceeded",
        error_text(
            {"error": {"message": "Provider returned error", "metadata": {"raw": "prompt is too long"}}}
        ),
    ],
)
def test_an_overflow_is_known_in_each_providers_words(words):
    assert ProviderError(words, 400).overflow


@pytest.mark.parametrize(
    ("words", "status"), [("Throttling error: Too many tokens", 400), ("Too many tokens", 429)]
)
def test_throttling_is_no_overflow(words, status):
    assert not ProviderError(words, status).overflow


def part(call_id, name, arguments):
    return delta(tool_calls=[{"index": 0, "id": call_id, "function": {"name": name, "arguments": arguments}}])


@pytest.mark.parametrize(
    "parts",
    [
        [("a", "read", '{"x":1}'), ("b", "read", '{"x":2}')],
        [("", "read", '{"x":1}'), ("", "read", '{"x":2}')],
        [("a", "read", ""), ("", "", '{"x":1}'), ("b", "read", ""), ("", "", '{"x":2}')],
        [("a", "read", '{"x"'), ("b", "bash", '{"x"'), ("a", "", ":1}"), ("b", "", ":2}")],
    ],
)
def test_two_calls_that_share_an_index_stay_two(parts):
    calls = fed(CHAT, *(part(*fields) for fields in parts))["content"]
    assert [made["arguments"] for made in calls] == [{"x": 1}, {"x": 2}]


def test_a_call_that_repeats_its_name_under_new_ids_stays_one():
    pieces = enumerate(["", '{"x":', '{"y":1}', "}"])
    (made,) = fed(CHAT, *(part(f"id{number}", "read", piece) for number, piece in pieces))["content"]
    assert made["arguments"] == {"x": {"y": 1}}
