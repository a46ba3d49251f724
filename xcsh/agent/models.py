"""The registry: which models there are, and how to reach each. It never touches the network."""

import os
from functools import cached_property

from xcsh import paths
from xcsh.agent import pi_settings
from xcsh.agent.credentials import KEY_VARIABLES, resolve
from xcsh.agent.providers import APIS, CHAT, known_providers, usual_compat
from xcsh.agent.secrets import Secrets
from xcsh.config import LEVELS
from xcsh.errors import XcshError, describe
from xcsh.fields import Record, integer, mapping, records, string
from xcsh.sources.pi.layout import pi_agent_dir

_FILE = "models.json"
_USUAL_WINDOW = 128_000


class Model:
    """`spec` is the model's entry in pi's shape, over its provider's."""

    def __init__(self, provider: str, spec: Record) -> None:
        self.provider = provider
        self.id = string(spec.get("id"))
        self.name = f"{provider}/{self.id}"
        self.api = string(spec.get("api"))
        self.base_url = string(spec.get("baseUrl")).rstrip("/")
        self.key = string(spec.get("apiKey"))  # still to be resolved
        self.needs_login = bool(spec.get("needsLogin"))
        self.bearer = bool(spec.get("authHeader"))
        self.headers = {name: string(value) for name, value in mapping(spec.get("headers")).items()}
        self.reasoning = spec.get("reasoning") is True
        self.vision = "image" in str(spec.get("input"))
        self.window_is_known = integer(spec.get("contextWindow")) > 0
        self.window = integer(spec["contextWindow"]) if self.window_is_known else _USUAL_WINDOW
        self.max_tokens = integer(spec.get("maxTokens"))
        self.cost = mapping(spec.get("cost"))
        usual = usual_compat(provider, self.base_url, self.id) if self.api == CHAT else {}
        self.compat = usual | mapping(spec.get("compat"))
        self.sampling = spec.get("samplingParams")
        self.sampling_by_level = spec.get("samplingParamsByThinkingLevel")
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


def layered(base: Record, top: Record) -> Record:
    """`top` over `base`, at every depth: a model's routing adds to its provider's, and does not undo it."""
    merged = base | top
    for name in base.keys() & top.keys():
        if isinstance(base[name], dict) and isinstance(top[name], dict | None):
            merged[name] = layered(base[name], top[name] or {})
    return merged


def _with_login(provider: Record, login: Record) -> Record:
    """One of pi's providers, with what its `auth.json` holds for it. As in pi, a stored key comes first."""
    if key := string(login.get("key")):
        return {**provider, "apiKey": key}
    return {**provider, "needsLogin": bool(login) and not provider.get("apiKey")}


def _model(name: str, provider: Record, entry: Record) -> Model:
    override = mapping(mapping(provider.get("modelOverrides")).get(string(entry.get("id"))))
    return Model(name, layered(layered(provider, entry), override))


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
        self._known = known_providers()
        self._listed: list[Model] = []
        self._mistakes: dict[str, str] = {}  # by the name of a listed model that cannot be used
        self._logins = self._read(f"{pi_agent_dir()}/auth.json")
        ours = self._providers(self.file) if paths.may_exist("config", _FILE) else {}
        theirs = self._providers(f"{pi_agent_dir()}/models.json")
        self._given = [*ours.values(), *theirs.values()]
        for name, provider in ours.items():
            self.problems += [f"{self.file}: {mistake}." for mistake in self._add(name, provider)]
        for name, provider in theirs.items():
            if name not in ours:
                # pi's key goes only to an address in pi's file, never to one from a variable.
                address_is_pis = name not in self._known or "baseUrl" in provider
                login = mapping(self._logins.get(name)) if address_is_pis else {}
                # pi knows more providers and APIs, so what we cannot use is no problem to report.
                self._add(name, _with_login(provider, login))
        self._models = {model.name: model for model in self._listed}

    @property
    def file(self) -> str:
        return paths.user_dir("config", _FILE)

    def _read(self, path: str) -> Record:
        try:
            return pi_settings.read_json(path)
        except (OSError, ValueError, RecursionError) as error:
            self.problems.append(describe(error) if isinstance(error, OSError) else f"{path}: {error}")
            return {}

    def _providers(self, path: str) -> Record:
        content = self._read(path)
        if content and not isinstance(content.get("providers"), dict):
            self.problems.append(f'{path}: "providers" must be an object, by name.')
        return {name: mapping(spec) for name, spec in mapping(content.get("providers")).items()}

    @cached_property
    def secrets(self) -> Secrets:
        """Every key that is set up, even for a provider that only pi can use."""
        secrets = Secrets()
        secrets.add_from({name: f"${name}" for name in KEY_VARIABLES})
        for provider in self._given:
            overrides = map(mapping, mapping(provider.get("modelOverrides")).values())
            for spec in (provider, *records(provider.get("models")), *overrides):
                secrets.add_from({"apiKey": spec.get("apiKey"), **mapping(spec.get("headers"))})
        for login in map(mapping, self._logins.values()):
            secrets.add_from(mapping(login.get("env")))
            for field in ("key", "access", "refresh"):
                secrets.add_from({"key": login.get(field)})
        return secrets

    def _add(self, name: str, provider: Record) -> list[str]:
        """Returns the mistakes in it."""
        known, entries = self._known.get(name, {}), records(provider.get("models"))
        if known:
            self._known[name] = layered(known, provider)
        elif not entries:
            return [f'{name} needs "models", a list such as [{{"id": "NAME"}}]']
        # A listed model says for itself what it can do.
        base = layered(
            {**known, "reasoning": False, "input": [], "compat": {}, "thinkingLevelMap": {}}, provider
        )
        models = [_model(name, base, entry) for entry in entries if entry.get("type", "chat") == "chat"]
        self._listed += [model for model in models if not _mistake(model)]
        mistakes = {model.name: _mistake(model) for model in models if _mistake(model)}
        self._mistakes |= mistakes
        return [f"model {model_name} {mistake}" for model_name, mistake in mistakes.items()]

    def find(self, name: str) -> Model | None:
        """The model, if there are credentials for it. A bare id does when only one provider lists it."""
        provider, _, model_id = name.partition("/")
        # A model with a mistake is not made anew, which would lose the limits that its entry sets.
        is_new = name not in self._models and name not in self._mistakes
        if is_new and model_id and provider in self._known:
            self._models[name] = _model(provider, self._known[provider], {"id": model_id})
        same_id = [model for model in self._listed if model.id == name]
        model = self._models.get(name) or (same_id[0] if len(same_id) == 1 else None)
        if not model or model.needs_login:
            return None
        return model if not model.key or resolve(model.key, run=False) else None

    def require(self, name: str) -> Model:
        if model := self.find(name):
            return model
        if name in self._mistakes:
            raise XcshError(f"Model {name} {self._mistakes[name]}.")
        if model := self._models.get(name):
            if model.needs_login:
                raise XcshError(f"Model {name} needs pi's login, which only pi can use; give it an apiKey.")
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
        return self.find(pi_settings.default_model()) or next(iter(self.available()), None)
