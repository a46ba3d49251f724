"""One reply from a model, with bounded retries."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from xcsh.agent import anthropic, chat, responses, transport
from xcsh.agent.cancel import Cancel
from xcsh.agent.exchange import ProviderError, Reply, Request, to_json
from xcsh.agent.history import repair
from xcsh.agent.models import ANTHROPIC, CHAT, RESPONSES, Model, resolve
from xcsh.agent.secrets import Secrets
from xcsh.fields import records, string, text_of
from xcsh.session.records import parse

if TYPE_CHECKING:
    from xcsh.fields import Record

PROTOCOLS = {ANTHROPIC: anthropic, CHAT: chat, RESPONSES: responses}
RETRIES = 3
_FIRST_WAIT = 0.5
_LONGEST_WAIT = 60


def _silently_cut(request: Request, reply: Reply) -> bool:
    """Ollama drops what does not fit, with no error. No tokenizer gets eight characters into a token."""
    if request.model.provider != "ollama":
        return False
    sent = sum(len(turn.get("text") or text_of(turn)) for turn in request.turns)
    return 0 < reply.tokens["input"] + reply.tokens["cacheRead"] < sent // 8


class Client:
    """What a live session has learned of its providers. `secrets` gains each key that is used."""

    def __init__(self, secrets: Secrets) -> None:
        self.secrets = secrets
        self._signed: set[int] = set()  # the replies, by timestamp, whose signatures still hold

    def forget_thinking(self) -> None:
        """Call when the system prompt, the tools or the history change under the signatures."""
        self._signed.clear()

    def complete(
        self,
        reply: Reply,
        request: Request,
        messages: Iterable[Record],
        cancel: Cancel,
        progress: Callable[[], None],
        say: Callable[[str], None],
    ) -> None:
        """Fill `reply`, or raise ProviderError. A reply that has begun to show is not asked for again."""
        stored, own_system = list(messages), request.system
        tried: set[str] = set()
        failures = 0
        while not cancel.event.is_set():
            system, request.turns = repair(stored, request.model, self._signed)
            self._signed.add(reply.started)
            request.system = f"{own_system}\n\n{system}".strip()
            try:
                self._stream(reply, request, cancel, progress)
                if _silently_cut(request, reply):
                    say("Ollama read only part of the conversation; raise OLLAMA_CONTEXT_LENGTH.")
                return
            except ProviderError as error:
                if reply.complete:  # only the usage was lost
                    return
                error.args = (self.secrets.removed(str(error)),)
                if reply.blocks or cancel.event.is_set():
                    raise
                if error.http_status == 400 and self._adapt(request, str(error).lower(), tried, say):
                    continue
                if not error.retry or failures == RETRIES:
                    raise
                if error.wait > _LONGEST_WAIT:
                    raise ProviderError(f"{error}. It asks for a wait of {error.wait:.0f} s.") from None
                wait = error.wait if error.wait > 0 else _FIRST_WAIT * 2**failures
                failures += 1
                say(f"{str(error).rstrip('.')}. Retry {failures} of {RETRIES} in {wait:.3g} s.")
                cancel.event.wait(wait)

    def _adapt(self, request: Request, refusal: str, tried: set[str], say: Callable[[str], None]) -> bool:
        """Answer, once each, the refusals that only the provider can tell us of."""
        model, unsigned = request.model, re.search("signature|encrypted|reasoning item", refusal)
        if unsigned and "strip" not in tried:
            tried.add("strip")
            self.forget_thinking()
        elif model.api == ANTHROPIC and re.search("adaptive|effort", refusal) and "mode" not in tried:
            tried.add("mode")
            model.compat["forceAdaptiveThinking"] = not model.compat.get("forceAdaptiveThinking")
        elif model.api == CHAT and "reasoning_effort" in refusal and "none" not in tried:
            tried.add("none")
            model.level_names = dict.fromkeys([*model.levels, request.thinking], "none")
            model.reasoning = True
            say(f"{model.name} refused to think while it has tools; it goes on without thinking.")
        elif model.api != ANTHROPIC and model.reasoning and re.search("reasoning|encrypted", refusal):
            model.reasoning = False
            say(f"{model.name} refused the thinking level; it goes on with its own.")
        else:
            return False
        return True

    def _stream(self, reply: Reply, request: Request, cancel: Cancel, progress: Callable[[], None]) -> None:
        model = request.model
        protocol = PROTOCOLS[model.api]
        body = to_json(protocol.body(request)).encode()
        with transport.send(model.base_url + protocol.PATH, self._headers(model), body, cancel) as response:
            for event in transport.events(iter(lambda: response.readline(transport.LINE_LIMIT), b"")):
                protocol.feed(reply, event)
                progress()
                if reply.complete and model.api != CHAT:  # there, the usage follows the end
                    break
        if not reply.complete:  # http.client ends a cut stream without a word
            raise ProviderError("The stream was cut before the reply ended.", retry=True)

    def _headers(self, model: Model) -> dict[str, str]:
        headers = {"anthropic-version": "2023-06-01"} if model.api == ANTHROPIC else {}
        if key := resolve(model.key):
            plain = model.api == ANTHROPIC and not model.bearer
            headers |= {"x-api-key": key} if plain else {"Authorization": f"Bearer {key}"}
        headers |= {name: resolve(value) for name, value in model.headers.items()}
        self.secrets.add_from(headers)
        return headers

    def list_models(self, sample: Model, cancel: Cancel) -> list[str]:
        """The names of all models that `sample`'s provider offers."""
        url = sample.base_url + ("/v1/models?limit=1000" if sample.api == ANTHROPIC else "/models")
        with transport.send(url, self._headers(sample), None, cancel) as response:
            listing = parse(response.read(transport.LINE_LIMIT)) or {}
        return [f"{sample.provider}/{string(model.get('id'))}" for model in records(listing.get("data"))]
