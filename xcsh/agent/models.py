"""The registry: which models there are, and how to reach each. It never touches the network."""

from __future__ import annotations

import json
import os
import re

from xcsh import files, paths
from xcsh.config import LEVELS
from xcsh.errors import XcshError, describe
from xcsh.fields import integer, mapping, records, string
from xcsh.session.dialects import pi_agent_dir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from xcsh.agent.secrets import Secrets
    from xcsh.fields import Record

ANTHROPIC, CHAT, RESPONSES = APIS = ("anthropic-messages", "openai-completions", "openai-responses")
KEY_VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "OPENROUTER_API_KEY")
_VARIABLE = r"\$(?:(\w+)|\{(\w+)\}|([$!]))"


class Model:
    """`spec` is the model's entry in pi's shape, over its provider's."""

    def __init__(self, provider: str, spec: Record) -> None:
        self.provider = provider
        self.id = string(spec.get("id"))
        self.name = f"{provider}/{self.id}"
        self.api = string(spec.get("api"))
        self.base_url = string(spec.get("baseUrl")).rstrip("/")
        self.key = string(spec.get("apiKey"))  # still to be resolved
        self.bearer = bool(spec.get("authHeader"))
        self.headers = {name: string(value) for name, value in mapping(spec.get("headers")).items()}
        self.reasoning = spec.get("reasoning") is True
        self.vision = "image" in str(spec.get("input"))
        self.window = integer(spec.get("contextWindow"), 128_000)
        self.max_tokens = integer(spec.get("maxTokens"))
        self.cost = mapping(spec.get("cost"))
        self.compat = dict(mapping(spec.get("compat")))
        self.level_names = mapping(spec.get("thinkingLevelMap"))
        numbers = {key: spec.get(key, 0) for key in ("contextWindow", "maxTokens")} | self.cost
        self.not_numbers = [key for key, value in numbers.items() if isinstance(value, str)]

    @property
    def levels(self) -> list[str]:
        if not self.reasoning:
            return ["off"]
        named = {level: level for level in LEVELS[:5]} | self.level_names
        return [level for level in LEVELS if named.get(level) is not None] or ["off"]

    def clamp(self, level: str, *, upwards: bool) -> str:
        """The nearest level that the model has. pi looks up first; the other agents look down."""
        at = LEVELS.index(level)
        higher, lower = LEVELS[at:], LEVELS[at::-1]
        nearest = higher + lower if upwards else lower + higher
        return next(other for other in nearest if other in self.levels)

    def effort(self, level: str) -> str:
        """The level in the provider's words, or "" to send none."""
        return string(self.level_names.get(level)) or ("" if level == "off" else level)


def resolve(value: str, *, run: bool = True) -> str:
    """A key or header as `models.json` gives it: `!command`, `$NAME`, a variable's name, or itself."""
    if value.startswith("!"):
        return _output(value[1:]) if run else value
    if "$" in value:
        return re.sub(
            _VARIABLE, lambda found: found[3] or os.environ.get(found[1] or found[2], ""), value
        ).strip()
    return os.environ.get(value, value).strip()


def _output(command: str) -> str:
    from subprocess import DEVNULL, SubprocessError, check_output

    try:
        output = check_output(command, shell=True, stdin=DEVNULL, stderr=DEVNULL, timeout=60)
    except SubprocessError:  # its text would quote the command, which may hold the key
        raise XcshError("The key command in models.json failed; try it in a shell.") from None
    return output.decode(errors="replace").strip()


def _known_providers() -> dict[str, Record]:
    """Those that the usual variables set up. They take any model id; `default` is the one to start with."""
    get = os.environ.get
    hosted = {"reasoning": True, "input": ["text", "image"]}
    token = bool(get("ANTHROPIC_AUTH_TOKEN")) and not get("ANTHROPIC_API_KEY")
    ollama = get("OLLAMA_HOST") or "localhost"
    if "://" not in ollama:
        ollama = f"http://{ollama}" + ("" if re.search(r":\d+$", ollama) else ":11434")
    return {
        "anthropic": {
            **hosted,
            "api": ANTHROPIC,
            "baseUrl": get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com",
            "apiKey": "$ANTHROPIC_AUTH_TOKEN" if token else "$ANTHROPIC_API_KEY",
            "authHeader": token,
            "contextWindow": 200_000,
            "compat": {"forceAdaptiveThinking": True},
            "default": "claude-opus-5-5",
        },
        # What stands behind another base URL is rarely OpenAI, and nearly always speaks Chat Completions.
        "openai": {
            **({"api": CHAT} if get("OPENAI_BASE_URL") else {**hosted, "api": RESPONSES}),
            "baseUrl": get("OPENAI_BASE_URL") or "https://api.openai.com/v1",
            "apiKey": "" if get("OPENAI_BASE_URL") and not get("OPENAI_API_KEY") else "$OPENAI_API_KEY",
            "default": "gpt-6.2-sol",
        },
        "openrouter": {
            **hosted,
            "api": CHAT,
            "baseUrl": "https://openrouter.ai/api/v1",
            "apiKey": "$OPENROUTER_API_KEY",
            "compat": {"thinkingFormat": "openrouter"},
            "default": "moonshotai/kimi-k2.7-code",
        },
        "ollama": {"api": CHAT, "baseUrl": ollama.rstrip("/") + "/v1"},
    }


def _read(path: str) -> Record:
    """pi allows `//` comments and trailing commas."""
    try:
        text = files.read_text(path).rstrip() or "{}"
    except (FileNotFoundError, NotADirectoryError):
        return {}
    try:
        content = json.loads(text)
    except ValueError:
        for extra in (r"//[^\n]*", r",(?=\s*[}\]])"):
            text = re.sub(rf'("(?:[^"\\\n]|\\.)*")|{extra}', lambda match: match[1] or "", text)
        content = json.loads(text)
    if not isinstance(content, dict):
        raise ValueError("it must hold one JSON object")
    return content


def _over(base: Record, top: Record) -> Record:
    merged = {key: {**mapping(base.get(key)), **mapping(top.get(key))} for key in ("headers", "compat")}
    return {**base, **top, **merged}


def _model(name: str, provider: Record, entry: Record) -> Model:
    override = mapping(mapping(provider.get("modelOverrides")).get(string(entry.get("id"))))
    return Model(name, _over(_over(provider, entry), override))


def _mistake(model: Model) -> str:
    if not model.id:
        return "needs an id"
    if model.api not in APIS:
        return f"needs an api out of {', '.join(APIS)}"
    if not model.base_url.startswith(("http://", "https://")):
        return "needs a baseUrl with http:// or https://"
    return f"needs a number, without quotes, for {model.not_numbers[0]}" if model.not_numbers else ""


class Registry:
    def __init__(self) -> None:
        self.problems: list[str] = []
        self.file = paths.user_dir("config", "models.json")
        self._secrets: Secrets | None = None
        self._known = _known_providers()
        self._listed: list[Model] = []
        ours, theirs = self._providers(self.file), self._providers(f"{pi_agent_dir()}/models.json")
        self._given = [*ours.values(), *theirs.values()]
        for name, provider in ours.items():
            self.problems += [f"{self.file}: {mistake}." for mistake in self._add(name, provider)]
        for name, provider in theirs.items():
            if name not in ours:
                self._add(name, provider)  # pi knows more providers and APIs, so these are no mistakes
        self._models = {model.name: model for model in self._listed}

    def _providers(self, path: str) -> Record:
        try:
            content = _read(path)
        except (OSError, ValueError, RecursionError) as error:
            self.problems.append(describe(error) if isinstance(error, OSError) else f"{path}: {error}")
            return {}
        if content and not isinstance(content.get("providers"), dict):
            self.problems.append(f'{path}: "providers" must be an object, by name.')
        return {name: mapping(spec) for name, spec in mapping(content.get("providers")).items()}

    @property
    def secrets(self) -> Secrets:
        """Every key that is set up, even for a provider that only pi can use. Start-up needs none."""
        if self._secrets is None:
            from xcsh.agent.secrets import Secrets

            self._secrets = Secrets()
            self._secrets.add_from({name: os.environ.get(name) for name in KEY_VARIABLES})
            for provider in self._given:
                for spec in (provider, *records(provider.get("models"))):
                    self._secrets.add_from({"apiKey": spec.get("apiKey"), **mapping(spec.get("headers"))})
        return self._secrets

    def _add(self, name: str, provider: Record) -> list[str]:
        """Returns the mistakes in it."""
        known, entries = self._known.get(name, {}), records(provider.get("models"))
        if known:
            self._known[name] = _over(known, provider)
        elif not entries:
            return [f'{name} needs "models", a list such as [{{"id": "NAME"}}]']
        # A listed model says for itself what it can do.
        base = _over({**known, "reasoning": False, "input": [], "compat": {}}, provider)
        models = [_model(name, base, entry) for entry in entries if entry.get("type", "chat") == "chat"]
        self._listed += [model for model in models if not _mistake(model)]
        return [f"model {model.name} {_mistake(model)}" for model in models if _mistake(model)]

    def find(self, name: str) -> Model | None:
        """The model, if there are credentials for it. A bare id does when only one provider lists it."""
        provider, _, model_id = name.partition("/")
        if name not in self._models and model_id and provider in self._known:
            self._models[name] = _model(provider, self._known[provider], {"id": model_id})
        same_id = [model for model in self._listed if model.id == name]
        model = self._models.get(name) or (same_id[0] if len(same_id) == 1 else None)
        return model if model and (not model.key or resolve(model.key, run=False)) else None

    def require(self, name: str) -> Model:
        if model := self.find(name):
            return model
        if model := self._models.get(name):
            raise XcshError(f"Model {name} has no key; set {model.key.strip('${}')}.")
        raise XcshError(f'Model "{name}" not found; add it to {paths.tilde(self.file)}.')

    def available(self) -> list[Model]:
        names = [model.name for model in self._listed]
        names += [f"{name}/{spec['default']}" for name, spec in self._known.items() if "default" in spec]
        return [model for name in dict.fromkeys(names) if (model := self.find(name))]

    def listable(self) -> list[Model]:
        """One model of each provider that is set up and can be asked for its others."""
        names = [name for name in self._known if name != "ollama" or os.environ.get("OLLAMA_HOST")]
        return [model for name in names if (model := self.find(f"{name}/-"))]

    def default(self) -> Model | None:
        """pi's default if it can be used, else the first that can."""
        try:
            theirs = _read(f"{pi_agent_dir()}/settings.json")
        except (OSError, ValueError):
            theirs = {}
        chosen = self.find(f"{theirs.get('defaultProvider')}/{theirs.get('defaultModel')}")
        return chosen or next(iter(self.available()), None)
