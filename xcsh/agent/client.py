"""One reply from a model, with bounded retries."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from http.client import HTTPResponse

from xcsh.agent import anthropic, chat_completions, pi_settings, responses, routing, transport, window
from xcsh.agent.cancel import Cancel
from xcsh.agent.credentials import resolve
from xcsh.agent.exchange import ProviderError, Reply, Request, to_json_bytes
from xcsh.agent.history import repair
from xcsh.agent.models import Model
from xcsh.agent.providers import ANTHROPIC, CHAT, RESPONSES
from xcsh.agent.refusals import Remedies
from xcsh.agent.secrets import Secrets
from xcsh.agent.waiting import Waiting
from xcsh.fields import Record, records, string, text_of
from xcsh.session.records import parse

PROTOCOLS = {ANTHROPIC: anthropic, CHAT: chat_completions, RESPONSES: responses}
RETRIES = 3
_FIRST_WAIT = 0.5
_LONGEST_WAIT = 60


def _silently_cut(request: Request, reply: Reply) -> bool:
    """Ollama drops what does not fit, with no error."""
    if request.model.provider != "ollama":
        return False
    sent = sum(len(turn.get("text") or text_of(turn)) for turn in request.turns)
    return 0 < reply.tokens["input"] + reply.tokens["cacheRead"] < sent // window.MOST_CHARACTERS_PER_TOKEN


def _as_json(request: Request) -> bytes:
    return to_json_bytes(PROTOCOLS[request.model.api].body(request) | routing.added_fields(request))


def _send(
    model: Model, path: str, headers: dict[str, str], body: bytes | None, cancel: Cancel, waiting: Waiting
) -> AbstractContextManager[HTTPResponse]:
    waiting.now_for(f"a connection to {model.provider}")
    return transport.send(
        model.base_url + path, headers, body, cancel, lambda: waiting.now_for(f"{model.provider} to answer")
    )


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
        stored, own_system = window.fitting(messages, request.model), request.system
        remedies = Remedies(request, self.forget_thinking, say)
        images_allowed = not pi_settings.blocks_images()
        failures = 0
        while not cancel.event.is_set():
            system, request.turns = repair(stored, request.model, self._signed, images=images_allowed)
            self._signed.add(reply.started)
            request.system = f"{own_system}\n\n{system}".strip()
            try:
                self._stream(reply, request, cancel, progress, say)
                if _silently_cut(request, reply):
                    say("Ollama read only part of the conversation; raise OLLAMA_CONTEXT_LENGTH.")
                return
            except ProviderError as error:
                if reply.complete:  # only the usage was lost
                    return
                error.args = (self.secrets.removed(str(error)),)
                if reply.blocks or cancel.event.is_set():
                    raise
                if remedies.apply(error):
                    continue
                if not error.retry or failures == RETRIES:
                    raise
                if error.wait > _LONGEST_WAIT:
                    raise ProviderError(f"{error}. It asks for a wait of {error.wait:.0f} s.") from None
                wait = error.wait if error.wait > 0 else _FIRST_WAIT * 2**failures
                failures += 1
                say(f"{str(error).rstrip('.')}. Retry {failures} of {RETRIES} in {wait:.3g} s.")
                cancel.event.wait(wait)

    def _stream(
        self,
        reply: Reply,
        request: Request,
        cancel: Cancel,
        progress: Callable[[], None],
        say: Callable[[str], None],
    ) -> None:
        model = request.model
        protocol = PROTOCOLS[model.api]
        headers = self.sign_in(model, say)  # first, so that a command's key is known to `_body`
        body = self._body(request)
        with Waiting(say) as waiting, _send(model, protocol.PATH, headers, body, cancel, waiting) as response:
            for event in transport.events(iter(lambda: response.readline(transport.LINE_LIMIT), b"")):
                received = reply.characters
                protocol.feed(reply, event)
                progress()
                if reply.characters > received:  # a ping shows the user nothing
                    waiting.now_for(f"{model.provider} to go on")
                if reply.complete and model.api != CHAT:  # there, the usage follows the end
                    break
        if not reply.complete:  # http.client ends a cut stream without a word
            raise ProviderError("The stream was cut before the reply ended.", retry=True)

    def _body(self, request: Request) -> bytes:
        """The one place where a conversation's text leaves, and so where keys are taken out of it."""
        body = _as_json(request)
        if self.secrets.may_be_in_json(body):  # far quicker than going through every turn
            removed = self.secrets.removed
            body = _as_json(replace(request, system=removed(request.system), turns=removed(request.turns)))
        return body

    def sign_in(self, model: Model, say: Callable[[str], None]) -> dict[str, str]:
        """The headers for a request to `model`. From here on, `secrets` knows the keys in them."""
        headers = {"anthropic-version": "2023-06-01"} if model.api == ANTHROPIC else {}
        with Waiting(say) as waiting:
            waiting.now_for(f"the key command of {model.provider}")
            if key := resolve(model.key):
                plain = model.api == ANTHROPIC and not model.bearer
                headers |= {"x-api-key": key} if plain else {"Authorization": f"Bearer {key}"}
            headers |= {name: resolve(value) for name, value in model.headers.items()}
        self.secrets.add_from(headers, resolved=True)
        return headers

    def list_models(self, sample: Model, cancel: Cancel, say: Callable[[str], None]) -> list[str]:
        """The names of all models that `sample`'s provider offers."""
        path = "/v1/models?limit=1000" if sample.api == ANTHROPIC else "/models"
        headers = self.sign_in(sample, say)
        with Waiting(say) as waiting, _send(sample, path, headers, None, cancel, waiting) as response:
            listing = parse(response.read(transport.LINE_LIMIT)) or {}
        return [f"{sample.provider}/{string(model.get('id'))}" for model in records(listing.get("data"))]
