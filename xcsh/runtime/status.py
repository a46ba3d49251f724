"""The live session in one line."""

from itertools import islice

from xcsh.fields import mapping
from xcsh.runtime.live import LiveSession
from xcsh.session import usage
from xcsh.session.tree import Entry
from xcsh.text import first_line, one_line

_LOOKS_BACK = 200  # entries, for a reply that tells its tokens


def name(live: LiveSession) -> str:
    return first_line(live.title or live.context.first_prompt(), 40) or (
        first_line(live.session.id, 40) if live.context.entries else "new session"
    )


def settings(live: LiveSession, *, with_cost: bool = True) -> str:
    stored = live.context.model
    model = live.model.name if live.model else f"{stored} (not set up)" if stored else "no model"
    mode = {"plan": "plan", "plan_paused": "plan paused"}.get(live.context.mode, "")
    cost = _dollars(live.session.cost) if with_cost else ""
    facts = (model, f"thinking {live.thinking}", mode, _saving(live), _tokens(live), cost)
    return one_line(" · ".join(filter(None, facts)))


def _saving(live: LiveSession) -> str:
    if live.read_only:
        return "read only"
    return "not saved" if live.writer.behind or not live.writer.persist else ""


def _tokens(live: LiveSession) -> str:
    used = _tokens_used(live.context.branch)
    if not used:
        return ""
    if live.model and live.model.window_is_known:
        return f"{_rounded(used)}/{_rounded(live.model.window)} tokens"
    return f"{_rounded(used)} tokens"


def _tokens_used(branch: list[Entry]) -> int:
    """By the last reply that says. After a cut it is not known until the next one."""
    for entry in islice(reversed(branch), _LOOKS_BACK):
        if entry.kind in ("compaction", "reset_boundary"):
            break
        if entry.role == "assistant" and (used := usage.tokens_of(mapping(entry.message.get("usage")))):
            return used
    return 0


def _rounded(tokens: int) -> str:
    if tokens >= 999_500:
        return f"{tokens / 1e6:.1f}M"
    return f"{tokens / 1000:.0f}k" if tokens >= 1000 else str(tokens)


def _dollars(cost: float) -> str:
    if not cost:
        return ""
    return f"${cost:.2f}" if cost >= 0.005 else "<$0.01"
