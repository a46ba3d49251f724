"""Whole turns against the strict mock, and all the ways in which they fail."""

import email.utils
import json
import socket
import time

import pytest

from tests.conftest import KEY, PROVIDERS
from tests.mock import MockServer, Reply
from tests.runtime.rig import session_files
from tests.sessions import Builder, messages_of, said, stored

READ = ("read", {"path": "."})


@pytest.fixture(params=PROVIDERS)
def provider(request):
    return request.param


@pytest.fixture
def begin(provider, mock, start, config_dir):
    """Starts on the provider, with some of its settings changed."""

    def begin(*arguments, **changes):
        registry = json.loads((config_dir / "models.json").read_text())
        registry["providers"][provider] |= changes
        (config_dir / "models.json").write_text(json.dumps(registry))
        return start("--model", f"{provider}/one", *arguments)

    return begin


def test_a_tool_loop_streams_and_its_thinking_goes_back(begin, provider, mock):
    rig, mock.script = begin(), [Reply("連線 ok", "pondering", [READ, READ]), Reply("done", "more")]
    rig.send("go", "again")
    reply = messages_of(rig.path)[1]
    assert [block["type"] for block in reply["content"]] == ["thinking", "text", "toolCall", "toolCall"]
    assert (reply["content"][2]["arguments"], said([reply])) == (READ[1], ["連線 ok"])
    assert (reply["provider"], reply["api"], reply["stopReason"]) == (
        provider,
        PROVIDERS[provider],
        "toolUse",
    )
    assert {"input": 100, "cacheRead": 20, "output": 10, "totalTokens": 130}.items() <= reply["usage"].items()
    assert "pondering" in json.dumps(mock.requests[-1].body)
    assert (mock.refusals, rig.errors) == ([], [])


@pytest.mark.parametrize("change", ["/plan", "/clone", "/compact", "/model claude/two", "/thinking off"])
def test_a_change_under_signed_thinking_costs_no_refusal(change, begin, mock):
    rig, mock.script = begin(), [Reply("a", "hm", [READ]), Reply("b", "hm"), Reply("c", "hm")]
    rig.send("one", "two", change, "three")
    assert (mock.refusals, rig.errors) == ([], [])


def test_stored_thinking_is_not_sent_whatever_its_clock_said(mock, start):
    builder = Builder().user("a")
    builder.now = time.time() + 3600
    thought = {"type": "thinking", "thinking": "hm", "thinkingSignature": "theirs"}
    rig = start("-r", builder.reply(thought, "b", model="claude/one", api=PROVIDERS["claude"]).save())
    rig.send("c")
    assert (rig.said[-1], mock.refusals) == ("ack 1", [])


def test_a_refused_signature_is_dropped_once_and_for_all(mock, start, project):
    rig, mock.script = start("--model", "claude/one"), [Reply("a", "hm"), Reply("b", "fresh")]
    rig.send("one")
    (project / "AGENTS.md").write_text("This changes what was signed.")
    rig.send("two", "three")
    assert (len(mock.refusals), rig.errors) == (1, [])
    assert "fresh" in json.dumps(mock.requests[-1].body)


@pytest.mark.parametrize(
    ("provider", "refusal", "field", "value"),
    [
        ("chat", "tools with reasoning_effort are not supported", "reasoning_effort", "none"),
        ("claude", "use thinking.type adaptive", "output_config", {"effort": "medium"}),
        ("responses", "Unsupported parameter: reasoning.effort", "reasoning", None),
    ],
)
def test_a_refused_way_of_thinking_is_changed_once(refusal, field, value, begin, mock):
    rig, mock.script = begin(), [Reply(status=400, error=refusal)] * 3
    rig.send("go")
    changed = [request.body.get(field) == value for request in mock.requests]
    assert changed == [False, True] + [False] * (field == "reasoning_effort")  # which then goes altogether
    assert refusal in rig.errors[0]


def test_a_conversation_that_ollama_cut_short_is_pointed_out(mock, start, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", mock.url)
    rig, mock.key = start("--model", "ollama/any"), None
    rig.send("short")
    assert rig.notices == []
    rig.send("long " * 1000)
    assert "only part of the conversation" in rig.notices[0]


def test_with_no_model_a_prompt_gets_two_lines_and_the_rest_works(start):
    rig = start("-r", Builder().chat("a", "b").save())
    setup, hand_off = rig.refused("hello").splitlines()
    assert "models.json" in setup and "/open" in hand_off
    rig.send("!true", "/name x", "/clone")
    assert (rig.said[:2], len(stored())) == (["a", "b"], 1)


def test_a_wrong_key_is_named_and_the_prompt_kept(begin, mock):
    rig = begin(apiKey="wrong-key-0123456789")
    rig.send("question")
    assert rig.errors[0].startswith("The key was refused") and len(mock.requests) == 1
    assert said(messages_of(rig.path))[0] == "question"


def test_a_dead_server_is_retried_visibly_and_then_named(begin):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{deaf.getsockname()[1]}"
        rig = begin(baseUrl=f"http://{host}")
        rig.send("question")
    assert [notice.split("Retry ")[1][:6] for notice in rig.notices] == ["1 of 3", "2 of 3", "3 of 3"]
    assert f"The connection to {host} failed" in rig.errors[0]
    assert said(messages_of(rig.path))[0] == "question"


@pytest.mark.parametrize(
    "ending", [{"cut": True}, {"stream_error": "overloaded"}, {"stop": "content_filter"}]
)
def test_a_stream_that_ends_badly_is_an_error_and_its_text_is_kept(ending, begin, mock):
    rig, mock.script = begin(), [Reply("half", **ending)]
    rig.send("question")
    reply = messages_of(rig.path)[-1]
    assert (said([reply]), reply["stopReason"], len(rig.errors)) == (["half"], "error", 1)
    assert reply["errorMessage"].rstrip(".") in rig.errors[0]


@pytest.mark.parametrize(
    "failure",
    [
        Reply(cut=True),
        Reply(stream_error="overloaded"),
        Reply(status=529),
        Reply(status=400, headers={"x-should-retry": "true"}),
    ],
)
def test_a_passing_failure_before_any_text_is_retried(failure, begin, mock):
    rig, mock.script = begin(), [failure]
    rig.send("question")
    assert (rig.said, rig.errors, len(rig.notices)) == (["question", "ack 2"], [], 1)


@pytest.mark.parametrize("headers", [{"retry-after": "0.02"}, {"retry-after-ms": "20", "retry-after": "9"}])
def test_a_rate_limit_waits_as_long_as_it_is_told(headers, mock, start):
    rig, mock.script = start(), [Reply(status=429, error="slow down", headers=headers)]
    rig.send("question")
    assert rig.notices[0].endswith(". Retry 1 of 3 in 0.02 s.") and rig.said[-1] == "ack 2"


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (Reply(status=429, error="out of quota"), "quota"),
        (Reply(status=429, headers={"retry-after": "3600"}), "a wait of 3600 s"),
        (Reply(status=429, headers={"retry-after": email.utils.formatdate(4e9, usegmt=True)}), "a wait of"),
        (Reply(status=500, headers={"x-should-retry": "false"}), "answered 500"),
        (Reply(status=500, error="exceeds the available context size"), "/compact"),
        (Reply(status=413), "/compact"),
    ],
)
def test_a_lasting_failure_is_not_retried(failure, words, mock, start):
    rig, mock.script = start(), [failure]
    rig.send("question")
    assert words in rig.errors[0] and len(mock.requests) == 1


def test_an_abort_ends_the_wait_for_a_retry(mock, start):
    rig, mock.script = start(), [Reply(status=429, headers={"retry-after": "59"})]
    rig.type("question")
    rig.wait(lambda: rig.notices)
    rig.live.abort()
    rig.send("again")
    assert (rig.said[-1], len(mock.requests)) == ("ack 2", 2)


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed(status, begin, mock):
    with MockServer(KEY) as second:
        rig, mock.script = begin(), [Reply(status=status, headers={"location": f"{second.url}/v1/messages"})]
        rig.send("question")
    assert second.requests == [] and "redirect" in rig.errors[0]


def test_a_base_url_with_a_mistyped_scheme_gets_no_key(mock, start, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{mock.url}/v1".replace("http", "htps"))
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    rig = start("--model", "openai/any")
    rig.send("question")
    assert mock.requests == [] and "https://" in rig.errors[0]


@pytest.mark.parametrize("given", [KEY, "$MY_KEY", "!echo $MY_KEY"])
def test_the_key_is_in_no_file_message_or_request_body(given, begin, mock, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    rig = begin("--yes", apiKey=given)
    mock.script = [
        Reply(calls=[("bash", {"command": "env"})]),
        Reply(status=503, error=f"busy with {KEY}"),
        Reply(status=400, error=f"bad {KEY}"),
    ]
    rig.send("go", "!env", f"is {KEY} right?", "/export all.md")
    seen = [rig.notices, rig.errors, rig.shown, session_files(), [request.body for request in mock.requests]]
    assert all("[key removed]" in str(place) and KEY not in str(place) for place in seen)


@pytest.mark.parametrize("given", ["!echo hunter2; exit 1", "hunter2\nmore"])
def test_a_key_that_cannot_be_used_is_not_quoted(given, begin, mock):
    rig = begin(apiKey=given)
    rig.send("question")
    assert "key" in rig.errors[0] and "hunter2" not in rig.errors[0] + rig.path.read_text()
    assert mock.requests == []


def test_a_server_that_knows_no_reasoning_effort_is_asked_without(mock, start):
    mock.script = [Reply(status=400, error="Unrecognized request argument supplied: reasoning_effort")] * 2
    rig = start("--model", "chat/one")
    rig.send("go")
    assert [request.body.get("reasoning_effort") for request in mock.requests] == ["medium", "none", None]
    assert not rig.errors
