"""What the three protocols share: the request, the reply as it grows, and failure."""

import itertools
import json
import re
import time
from dataclasses import dataclass, field

from xcsh.agent.models import Model
from xcsh.errors import XcshError
from xcsh.fields import Record, integer, mapping, string
from xcsh.session import records

_COMPACT_JSON = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_OVERFLOW = "|".join(
    (
        r"(prompt|input) (is )?too long",
        r"(context.(window|length)|token.limit).?exceed",
        r"exceed\w* (the )?(model.?s? )?(available )?(context.(window|size|length|limit)|token limit)",
        r"exceeds (the )?(max\w* (allowed )?(input )?length|limit of \d)",
        r"maximum (context|prompt) length",
        r"(greater|longer) than the (model.?s )?context length",
        r"input token count.*exceeds",
        r"range of input length",
        r"configured context size",
        r"reduce the length of the messages",
        r"too many tokens",
        r"\brequest_too_large\b",
        r"body exceeds \d+ bytes",
    )
)
_THROTTLED = r"rate.limit|too many requests|throttl|per (minute|day)"
_PASSING = r"overloaded|rate.limit|server.error|api_error|timeout"
CACHE_MARK = {"cache_control": {"type": "ephemeral"}}  # Claude caches only up to a block that has this
_TOKEN_KINDS = ("input", "output", "cacheRead", "cacheWrite")


@dataclass
class Request:
    model: Model
    system: str
    turns: list[Record]
    tools: list[Record] = field(default_factory=list)
    thinking: str = "off"


class ProviderError(XcshError):
    """`http_status` is 0 for a failure of the connection or within the stream."""

    def __init__(
        self,
        message: str,
        http_status: int = 0,
        *,
        retry: bool = False,
        wait: float = 0,
        overflow: bool = False,
    ) -> None:
        super().__init__(message)
        self.http_status, self.wait = http_status, wait
        throttled = http_status == 429 or re.search(_THROTTLED, message, re.I)
        says_overflow = bool(re.search(_OVERFLOW, message, re.I)) and not throttled
        self.overflow = overflow or http_status == 413 or says_overflow
        self.retry = retry and not self.overflow and not re.search("quota|billing", message, re.I)


def error_text(body: Record) -> str:
    """The message in an error body of any of the APIs."""
    error = body.get("error", body)
    kind = string(mapping(error).get("code")) or string(mapping(error).get("type"))
    message = string(error) or string(mapping(error).get("message"))
    # OpenRouter says only "Provider returned error", and puts the provider's own words here.
    if cause := string(mapping(mapping(error).get("metadata")).get("raw")):
        message = f"{message}: {cause}"
    return f"{message} ({kind})" if message and kind else message or kind


def stream_error(body: Record) -> ProviderError:
    message = error_text(body) or "The model stopped with an error."
    return ProviderError(message, retry=bool(re.search(_PASSING, message, re.I)))


def to_json(value: object) -> str:
    return to_json_bytes(value).decode()


def to_json_bytes(value: object) -> bytes:
    """Lone surrogates are left out, since UTF-8 cannot hold them."""
    return _COMPACT_JSON.encode(value).encode(errors="ignore")


class Reply:
    """A worker thread fills it while the main thread reads it, so blocks are only ever added to."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.started = round(time.time() * 1000)
        self.blocks: list[Record] = []
        self.stop = ""
        self.complete = False  # the protocol's own end was seen
        self.tokens = dict.fromkeys(_TOKEN_KINDS, 0)
        self.characters = 0  # received so far
        self.calls_by_index: dict[int | None, list[Record]] = {}  # a Chat stream may use an index again
        self._by_key: dict[object, Record] = {}

    def block(self, key: object, kind: str) -> Record:
        """The block that the stream calls `key`. Until the end, a call's `arguments` are JSON text,
        and a signature may be a JSON value."""
        if (key, kind) not in self._by_key:
            empty = {"id": "", "name": "", "arguments": ""} if kind == "toolCall" else {kind: ""}
            self._by_key[key, kind] = {"type": kind, **empty}
            self.blocks.append(self._by_key[key, kind])
        return self._by_key[key, kind]

    def add(self, key: object, kind: str, text: object) -> None:
        if text := string(text):
            self.block(key, kind)["arguments" if kind == "toolCall" else kind] += text
            self.characters += len(text)

    def count(self, **tokens: object) -> None:
        self.tokens.update({kind: integer(number, self.tokens[kind]) for kind, number in tokens.items()})

    def count_with_cache(self, total: object, details: object, output: object) -> None:
        """OpenAI's input count includes the cached tokens; a session's does not."""
        read, written = (
            integer(mapping(details).get(key)) for key in ("cached_tokens", "cache_write_tokens")
        )
        self.count(
            input=max(integer(total) - read - written, 0), output=output, cacheRead=read, cacheWrite=written
        )

    def message(self, stop: str = "", error: str = "") -> Record:
        """The reply so far, as a session stores it. `stop` says why it did not finish.

        Then its calls are left out: none ran, and a result for one would make pi's next request invalid.
        """
        content = [dict(block) for block in list(self.blocks) if not (stop and block["type"] == "toolCall")]
        for block, key in itertools.product(content, ("thinkingSignature", "textSignature")):
            if not isinstance(block.get(key, ""), str):
                block[key] = to_json(block[key])
        calls = [block for block in content if block["type"] == "toolCall"]
        for index, call in enumerate(calls):
            call["arguments"] = records.parse(call["arguments"].encode(errors="replace")) or {}
            call["id"] = call["id"] or f"call_{self.started}_{index}"
        prices = {kind: self.model.cost.get(kind) for kind in _TOKEN_KINDS}
        cost = {k: self.tokens[k] * p / 1e6 if isinstance(p, int | float) else 0 for k, p in prices.items()}
        total = {"totalTokens": sum(self.tokens.values()), "cost": {**cost, "total": sum(cost.values())}}
        return {
            "role": "assistant",
            "content": content,
            "api": self.model.api,
            "provider": self.model.provider,
            "model": self.model.id,
            "usage": {**self.tokens, **total},
            "stopReason": stop or ("toolUse" if calls and self.stop != "length" else self.stop),
            **({"errorMessage": error} if error else {}),
            "timestamp": self.started,
        }
