"""What is known of providers without being told: where the usual ones are, and what each one needs."""

import os
import re

from xcsh.fields import Record

ANTHROPIC, CHAT, RESPONSES = APIS = ("anthropic-messages", "openai-completions", "openai-responses")


def known_providers() -> dict[str, Record]:
    """Those that the usual variables set up. They take any model id; `default` is the one to start with."""
    get = os.environ.get
    # A model that lacks one of these says so, and is then asked without it.
    hosted = {
        "reasoning": True,
        "input": ["text", "image"],
        "thinkingLevelMap": {"xhigh": "xhigh", "max": "max"},
    }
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
            "default": "moonshotai/kimi-k2.7-code",
        },
        "ollama": {"api": CHAT, "baseUrl": ollama.rstrip("/") + "/v1"},
    }


def usual_compat(provider: str, base_url: str, model_id: str) -> Record:
    """The `compat` of a Chat Completions server that we recognise. pi does too, so users leave it out."""
    address = base_url.lower()
    short_cap = {"maxTokensField": "max_tokens"}
    no_effort = {**short_cap, "supportsReasoningEffort": False}
    if provider == "openrouter" or "openrouter.ai" in address:
        maker = model_id.removeprefix("~").partition("/")[0]
        return {
            "thinkingFormat": "openrouter",
            "cacheControlFormat": "anthropic" if maker == "anthropic" else None,
            "requiresReasoningContentOnAssistantMessages": maker == "deepseek",
        }
    if provider == "deepseek" or "deepseek.com" in address:
        return {
            **short_cap,
            "thinkingFormat": "deepseek",
            "requiresReasoningContentOnAssistantMessages": True,
        }
    if provider == "mistral" or "mistral.ai" in address:
        return {**short_cap, "requiresAssistantAfterToolResult": True, "requiresMistralToolIds": True}
    if provider in ("zai", "zai-coding-cn") or re.search(r"api\.z\.ai|open\.bigmodel\.cn", address):
        return {**no_effort, "thinkingFormat": "zai"}
    if provider == "together" or "api.together." in address:
        return {**no_effort, "thinkingFormat": "together"}
    if provider in ("moonshotai", "nvidia") or re.search(r"api\.moonshot\.|api\.nvidia\.com", address):
        return no_effort
    if provider == "xai" or "api.x.ai" in address:
        return {"supportsReasoningEffort": False}
    return {"supportsStore": "api.openai.com" in address}
