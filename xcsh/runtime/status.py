"""The live session in one line."""

from xcsh.runtime.live import LiveSession
from xcsh.text import first_line, one_line


def name(live: LiveSession) -> str:
    return first_line(live.title or live.context.first_prompt(), 40) or (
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
