"""Changing a request after a refusal that tells what its model takes. The model remembers the change."""

import re
from collections.abc import Callable

from xcsh.agent.exchange import ProviderError, Request
from xcsh.agent.providers import ANTHROPIC, CHAT

_NO_IMAGES = (
    r"(support|accept)\w* (image|vision)|(image|vision)\w*( inputs?)? (is |are )?(not|only) supported"
    r"|unknown variant .image_url|not a multimodal model"
)
_EFFORT_BELOW = {"max": "xhigh", "xhigh": "high"}
# What a Chat Completions server says when it needs each of these settings.
_CHAT_NEEDS = {
    "requiresAssistantAfterToolResult": r"role .user. after role .tool.",
    "requiresReasoningContentOnAssistantMessages": r"missing .?reasoning_content|reasoning_content.* must be",
}


class Remedies:
    """The changes that one request may go through. None is made twice, so asking again ends."""

    def __init__(
        self, request: Request, forget_thinking: Callable[[], None], say: Callable[[str], None]
    ) -> None:
        self._request, self._model = request, request.model
        self._forget_thinking, self._say = forget_thinking, say
        self._tried: set[str] = set()

    def apply(self, error: ProviderError) -> bool:
        """Whether something was changed, so that it is worth asking again."""
        refusal = str(error).lower()
        if error.overflow:
            return False
        if self._drop_images(refusal):  # OpenRouter says so with 404, and llama.cpp with 500
            return True
        if error.http_status != 400:
            return False
        return self._meet_need(refusal) or self._lower_effort(refusal) or self._change_thinking(refusal)

    def _drop_images(self, refusal: str) -> bool:
        sent = (block["type"] for turn in self._request.turns for block in turn.get("content", ()))
        if not (re.search(_NO_IMAGES, refusal) and "image" in sent):
            return False
        self._model.vision = False
        self._say(f"{self._model.name} takes no images; it goes on without them.")
        return True

    def _meet_need(self, refusal: str) -> bool:
        for setting, words in _CHAT_NEEDS.items():
            if self._model.api == CHAT and re.search(words, refusal) and self._first_time(setting):
                self._model.compat[setting] = True
                return True
        return False

    def _lower_effort(self, refusal: str) -> bool:
        model, level = self._model, self._request.thinking
        effort = model.effort(level)
        if effort not in _EFFORT_BELOW or not re.search(rf"\b{effort}\b", refusal):
            return False
        model.level_names = {**model.level_names, level: _EFFORT_BELOW[effort]}
        self._say(f"{model.name} has no thinking level {effort}; it goes on with {_EFFORT_BELOW[effort]}.")
        return True

    def _change_thinking(self, refusal: str) -> bool:
        model = self._model
        if re.search("signature|encrypted|reasoning item", refusal) and self._first_time("unsigned"):
            self._forget_thinking()
        elif model.api == ANTHROPIC and re.search("adaptive|effort", refusal) and self._first_time("mode"):
            model.compat["forceAdaptiveThinking"] = not model.compat.get("forceAdaptiveThinking")
        elif model.api == CHAT and "reasoning_effort" in refusal and self._first_time("no effort"):
            model.level_names = dict.fromkeys([*model.levels, self._request.thinking], "none")
            model.reasoning = True
            self._say(f"{model.name} refused to think while it has tools; it goes on without thinking.")
        elif model.api != ANTHROPIC and model.reasoning and re.search("reasoning|encrypted", refusal):
            model.reasoning = False
            self._say(f"{model.name} refused the thinking level; it goes on with its own.")
        else:
            return False
        return True

    def _first_time(self, remedy: str) -> bool:
        is_new = remedy not in self._tried
        self._tried.add(remedy)
        return is_new
