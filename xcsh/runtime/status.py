"""The live session in one line."""

from __future__ import annotations

from xcsh.fields import text_of
from xcsh.text import first_line, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from xcsh.runtime.live import LiveSession


def name(live: LiveSession) -> str:
    first = next((text_of(entry.message) for entry in live.context.prompts()), "")
    return first_line(live.title or first, 40) or (
        first_line(live.session.id, 40) if live.context.entries else "new session"
    )


def settings(live: LiveSession) -> str:
    stored = live.context.model
    model = live.model.name if live.model else f"{stored} (not set up)" if stored else "no model"
    mode = {"plan": "plan", "plan_paused": "plan paused"}.get(live.context.mode, "")
    saving = (
        "read only"
        if live.read_only
        else "not saved"
        if live.writer.behind or not live.writer.persist
        else ""
    )
    return one_line(" · ".join(filter(None, (model, f"thinking {live.thinking}", mode, saving))))
