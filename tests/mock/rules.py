"""What each API refuses in a request body.

The rules come from the SDKs' types and from public reports, not from calls to the hosted services. Where
servers of one protocol differ, the strictest wins, so a body that passes here should pass everywhere.
"""

import json
import re

from .anthropic_rules import check_anthropic
from .gemini import check_gemini
from .openai_rules import check_chat, check_responses

APIS = ANTHROPIC, CHAT, RESPONSES = "anthropic-messages", "openai-completions", "openai-responses"
GEMINI = "gemini"  # only another agent speaks it


def violations(api, body):
    """Every reason for which `api` would refuse `body`; empty if it is acceptable."""
    checks = {
        ANTHROPIC: (_common, check_anthropic),
        CHAT: (_common, check_chat),
        RESPONSES: (_common, check_responses),
        GEMINI: (check_gemini,),
    }
    found = []
    try:
        for check in checks[api]:
            for problem in check(body):
                found.append(problem)
    except (AttributeError, LookupError, TypeError) as error:
        found.append(f"malformed request: {error!r}")
    return found


def _common(body):
    if re.search("[\ud800-\udfff]", json.dumps(body, ensure_ascii=False)):
        yield "the body is not valid JSON: lone surrogate"
    if not body.get("model"):
        yield "model: field required"
    if body.get("stream") is not True:
        yield "stream: this mock only streams"
    if body.get("tools") == []:
        yield "tools: must not be empty"
    if "tool_choice" in body and not body.get("tools"):
        yield "tool_choice: only allowed with tools"
    if len(body.get("prompt_cache_key") or "") > 64:
        yield "prompt_cache_key: longer than 64 characters"
