"""The registry. Nothing here makes a request."""

import json

import pytest

from tests.mock import ANTHROPIC, CHAT, RESPONSES
from xcsh.agent.credentials import resolve
from xcsh.agent.models import Registry
from xcsh.errors import XcshError

LOCAL = {"api": CHAT, "baseUrl": "http://127.0.0.1:1/v1", "models": [{"id": "m"}]}


@pytest.fixture
def registry(config_dir, home):
    def registry(ours=None, pis=None):
        (home / ".pi/agent").mkdir(parents=True, exist_ok=True)
        for folder, given in ((config_dir, ours), (home / ".pi/agent", pis)):
            if given is not None:
                content = given if isinstance(given, str) else json.dumps({"providers": given})
                (folder / "models.json").write_text(content)
        return Registry()

    return registry


def names(registry):
    return [model.name for model in registry.available()]


def test_with_nothing_set_up_there_is_no_model_and_no_complaint(registry):
    assert (registry().default(), registry().listable(), registry().problems) == (None, [], [])


def test_both_files_count_and_our_provider_replaces_pis_whole(registry):
    found = registry({"both": LOCAL, "ours": LOCAL}, {"pis": LOCAL, "both": LOCAL | {"apiKey": "theirs"}})
    assert names(found) == ["both/m", "ours/m", "pis/m"]
    assert found.require("both/m").key == ""


def test_pis_default_is_taken_if_it_can_be_used(registry, home):
    found = registry({"a": LOCAL}, {"b": LOCAL})
    for provider, expected in (("b", "b/m"), ("gone", "a/m")):
        (home / ".pi/agent/settings.json").write_text(
            json.dumps({"defaultProvider": provider, "defaultModel": "m"})
        )
        assert found.default().name == expected


def test_comments_and_trailing_commas_are_allowed(registry):
    found = registry(f'// mine\n{{"providers": {{"a": {json.dumps(LOCAL)}, // local\n}},}}')
    assert (found.require("a/m").base_url, found.problems) == (LOCAL["baseUrl"], [])


def test_a_model_overrules_its_provider_and_an_override_the_model(registry):
    entry = {"id": "m", "api": ANTHROPIC, "headers": {"b": "2"}, "maxTokens": 1}
    extra = {"headers": {"a": "1"}, "modelOverrides": {"m": {"maxTokens": 2}}}
    model = registry({"a": LOCAL | extra | {"models": [entry, {"id": "m", "type": "classifier"}]}}).require(
        "m"
    )
    assert (model.api, model.headers, model.max_tokens) == (ANTHROPIC, {"a": "1", "b": "2"}, 2)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ('{\n"providers": {]', "line 2"),
        ("[]", "one JSON object"),
        ('{"providers": []}', '"providers" must be an object'),
        ({"a": LOCAL | {"api": "openai"}}, "model a/m needs an api out of anthropic-messages"),
        ({"a": LOCAL | {"baseUrl": "localhost"}}, "model a/m needs a baseUrl"),
        ({"a": LOCAL | {"models": [{"name": "m"}]}}, "needs an id"),
        ({"a": LOCAL | {"models": [{"id": "m", "maxTokens": "9"}]}}, "without quotes, for maxTokens"),
        ({"a": LOCAL | {"models": ["m"]}}, 'a needs "models"'),
    ],
)
def test_a_mistake_is_named_with_its_file_and_hides_no_other_model(given, words, registry, config_dir):
    found = registry(given, {"good": LOCAL})
    (problem,) = found.problems
    assert problem.startswith(f"{config_dir}/models.json: ") and words in problem
    assert names(found) == ["good/m"]


def test_what_only_pi_can_use_is_no_mistake(registry):
    found = registry(
        pis={"groq": {"models": [{"id": "m"}]}, "google": LOCAL | {"api": "google-generative-ai"}}
    )
    assert (found.problems, names(found)) == ([], [])


def test_mistakes_are_shown_at_start_up(registry, start):
    registry("{")
    assert "models.json" in start().errors[0]


@pytest.mark.parametrize(
    ("variable", "provider", "api", "bearer"),
    [
        ("ANTHROPIC_API_KEY", "anthropic", ANTHROPIC, False),
        ("ANTHROPIC_AUTH_TOKEN", "anthropic", ANTHROPIC, True),
        ("OPENAI_API_KEY", "openai", RESPONSES, False),
        ("OPENROUTER_API_KEY", "openrouter", CHAT, False),
    ],
)
def test_a_key_variable_sets_up_its_own_provider_only(variable, provider, api, bearer, registry, monkeypatch):
    monkeypatch.setenv(variable, "made-up")
    (model,) = registry().available()
    assert (model.provider, model.api, model.bearer, resolve(model.key)) == (provider, api, bearer, "made-up")
    assert registry().require(f"{provider}/any/id").id == "any/id"


def test_base_url_variables_are_followed(registry, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1/")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:2")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    monkeypatch.setenv("OLLAMA_HOST", "127.0.0.1")
    assert [(model.api, model.base_url) for model in registry().listable()] == [
        (ANTHROPIC, "http://127.0.0.1:2"),
        (CHAT, "http://127.0.0.1:1/v1"),
        (CHAT, "http://127.0.0.1:11434/v1"),
    ]


def test_a_model_without_its_key_names_the_variable(registry):
    found = registry({"a": LOCAL | {"apiKey": "${MY_KEY}"}})
    for name, variable in (("a/m", "MY_KEY"), ("anthropic/any", "ANTHROPIC_API_KEY")):
        with pytest.raises(XcshError, match=f"has no key; set {variable}"):
            found.require(name)


@pytest.mark.parametrize(
    ("given", "value"),
    [("$K", "v"), ("a${K}b", "avb"), ("K", "v"), ("plain", "plain"), ("!echo $K", "v"), ("$!a$$K", "!a$K")],
)
def test_a_value_is_a_variable_a_command_or_itself(given, value, monkeypatch):
    monkeypatch.setenv("K", "v")
    assert resolve(given) == value


def test_a_key_command_does_not_run_before_a_request(registry, project):
    assert names(registry({"a": LOCAL | {"apiKey": "!touch ran"}})) == ["a/m"]
    assert not (project / "ran").exists()


def test_every_key_is_a_secret_but_stand_ins_and_other_headers_are_not(registry):
    headers = {"Authorization": "Bearer in-a-header-0123", "X-Title": "my-own-program"}
    ours = {"a": LOCAL | {"apiKey": "lm-studio", "headers": headers}, "openai": {"apiKey": "of-a-known-one"}}
    secrets = registry(ours, {"google": {"apiKey": "only-pi-uses-it"}}).secrets
    text = "in-a-header-0123 of-a-known-one only-pi-uses-it lm-studio my-own-program"
    assert secrets.removed(text) == "[key removed] " * 3 + "lm-studio my-own-program"
