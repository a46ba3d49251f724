"""Keys stay out of requests, and each setting that limits where data goes is honoured."""

import json
import socket

import pytest

from tests.conftest import KEY, PROVIDERS
from tests.mock import CHAT
from tests.sessions import Builder, call
from xcsh.agent.models import Registry
from xcsh.errors import XcshError

OTHER_KEY = "sk-of-another-provider-4711"
IMAGE = {"type": "image", "mimeType": "image/png", "data": "AAAA"}


def sent(mock):
    return json.dumps([request.body for request in mock.requests])


@pytest.mark.parametrize("line", ["go on", "/compact"])
@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_key_in_the_stored_history_or_the_instructions_is_not_sent(
    provider, line, mock, start, monkeypatch, project
):
    monkeypatch.setenv("OPENROUTER_API_KEY", OTHER_KEY)
    (project / "AGENTS.md").write_text(f"Use {OTHER_KEY}.")
    session = Builder().user(f"use {OTHER_KEY}")
    session.reply(OTHER_KEY, call("a", command=OTHER_KEY, env={OTHER_KEY: 1})).result("a", OTHER_KEY)
    rig = start("-r", session.save(), "--model", f"{provider}/one")
    rig.send(line)
    assert "[key removed]" in sent(mock) and OTHER_KEY not in sent(mock)
    assert (mock.refusals, rig.errors) == ([], [])


@pytest.mark.parametrize("line", ["go on", "/compact"])
def test_a_commands_key_is_removed_from_the_first_request_and_before_any_cut(line, mock, start, configure):
    mock.key = "from-a-command$0123456789"
    configure("chat", apiKey=f"!echo '{mock.key}'")
    session = Builder().user("a").reply(call("a")).result("a", "x" * 1986 + mock.key)
    rig = start("-r", session.save())
    rig.send(line)
    assert rig.errors == [] and "from-a-command" not in sent(mock)


def test_pis_logins_and_an_overrides_headers_are_secrets(pi_file):
    override = {"m": {"headers": {"X-Api-Key": "in-an-override"}}}
    pi_file("models.json", {"providers": {"a": {"modelOverrides": override}}})
    login = {"type": "oauth", "access": "an-access-token", "refresh": "a-refresh-token"}
    pi_file("auth.json", {"a": login, "b": {"type": "api_key", "key": OTHER_KEY}})
    keys = ["in-an-override", "an-access-token", "a-refresh-token", OTHER_KEY]
    assert Registry().secrets.removed(keys) == ["[key removed]"] * 4


@pytest.mark.parametrize("name", ["SOME_API_KEY", "AI21_API_KEY_2", "sk-no-key-required"])
def test_a_stand_in_for_a_key_is_no_secret(name, mock, start, configure):
    mock.key = None
    configure("chat", apiKey=name)
    rig = start()
    rig.send("first", f"read {name}")
    assert f"read {name}" in rig.said and f"read {name}" in sent(mock)


@pytest.mark.parametrize(
    ("given", "key"), [("SK_8F3A9C2D1E7B40", "SK_8F3A9C2D1E7B40"), ("MY_KEY", "A_PASSWORD_IN_CAPITALS")]
)
def test_a_real_key_in_capitals_is_a_secret(given, key, mock, configure, monkeypatch):
    monkeypatch.setenv("MY_KEY", key)
    configure("chat", apiKey=given)
    assert Registry().secrets.removed(key) == "[key removed]"


@pytest.mark.parametrize("line", ["go on", "/compact"])
@pytest.mark.parametrize("provider", PROVIDERS)
def test_routing_is_sent_and_a_models_adds_to_its_providers(provider, line, mock, start, configure):
    configure(
        provider,
        compat={"openRouterRouting": {"zdr": True}, "vercelGatewayRouting": {"only": ["bedrock"]}},
        model={
            "compat": {"openRouterRouting": {"only": ["eu"]}},
            "samplingParams": {"provider": {"sort": "price"}},
        },
    )
    start("-r", Builder().chat("a", "b").save(), "--model", f"{provider}/one").send(line)
    (request,) = mock.requests
    assert request.body["provider"] == {"zdr": True, "only": ["eu"], "sort": "price"}
    assert request.body["providerOptions"] == {"gateway": {"only": ["bedrock"]}}
    assert mock.refusals == []


@pytest.mark.parametrize(("provider", "temperature"), [("chat", 0.5), ("responses", 0.5), ("claude", None)])
def test_sampling_follows_the_thinking_level(provider, temperature, mock, start, configure):
    by_level = {"medium": {"temperature": 0.5}, "high": {"temperature": 0.9}}
    configure(provider, {"samplingParams": {"temperature": 0}, "samplingParamsByThinkingLevel": by_level})
    start("--model", f"{provider}/one").send("go")
    assert (mock.requests[0].body.get("temperature"), mock.refusals) == (temperature, [])


def test_routing_that_cannot_be_read_sends_nothing(mock, start, configure):
    configure("chat", compat={"openRouterRouting": "zdr"})
    rig = start()
    rig.send("go")
    assert mock.requests == [] and "openRouterRouting of chat/one must be an object" in rig.errors[0]


def test_a_model_with_a_mistake_is_not_used_without_its_routing(pi_file, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", OTHER_KEY)
    entry = {"id": "m", "maxTokens": "9", "compat": {"openRouterRouting": {"zdr": True}}}
    pi_file("models.json", {"providers": {"openrouter": {"models": [entry]}}})
    with pytest.raises(XcshError, match="needs a number"):
        Registry().require("openrouter/m")


def test_a_server_that_may_store_requests_is_told_not_to(mock, start, configure):
    configure("chat", compat={"supportsStore": True})
    start().send("go")
    assert mock.requests[0].body["store"] is False


@pytest.mark.parametrize("whose", ["user", "project"])
def test_no_image_is_sent_where_pi_blocks_them(whose, mock, start, home, project):
    folder = home / ".pi/agent" if whose == "user" else project / ".pi"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "settings.json").write_text('{"images": {"blockImages": true}}')
    start("-r", Builder().message("user", content=[IMAGE]).reply("seen").save()).send("go")
    assert "seen" in sent(mock) and "AAAA" not in sent(mock)


def test_pis_proxy_is_used(mock, start, configure, pi_file):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        pi_file("settings.json", {"httpProxy": f"http://{address}"})
        configure("chat", baseUrl=f"https://{address}/v1")
        rig = start()
        rig.send("go")
    assert f"through the proxy {address}" in rig.errors[0]


@pytest.fixture
def pis_provider(mock, config_dir, pi_file):
    (config_dir / "models.json").unlink()
    provider = {"api": CHAT, "baseUrl": mock.base_url(CHAT), "models": [{"id": "m"}]}
    pi_file("models.json", {"providers": {"hosted": provider}})


def test_pis_provider_gets_the_key_that_pi_stored(pis_provider, pi_file, mock, start):
    pi_file("auth.json", {"hosted": {"type": "api_key", "key": KEY}})
    rig = start()
    rig.send("go")
    assert (rig.said[-1], mock.refusals) == ("ack 1", [])


def test_a_provider_that_pi_is_logged_in_to_is_not_taken_for_keyless(pis_provider, pi_file):
    pi_file("auth.json", {"hosted": {"type": "oauth", "access": KEY}})
    assert Registry().default() is None
    with pytest.raises(XcshError, match="only pi can use"):
        Registry().require("hosted/m")


def test_pis_key_goes_to_no_address_but_pis(mock, pi_file, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", mock.base_url(CHAT))
    pi_file("models.json", {"providers": {"openai": {}, "chat": {}}})
    pi_file("auth.json", {name: {"type": "api_key", "key": OTHER_KEY} for name in ("openai", "chat")})
    assert [Registry().require(name).key for name in ("openai/any", "chat/one")] == ["", KEY]


def test_another_providers_key_command_is_not_run(mock, start, configure, tmp_path):
    configure("other", apiKey=f"!touch {tmp_path}/ran")
    start().send("one")
    assert len(mock.requests) == 1 and not (tmp_path / "ran").exists()
