"""The active branch as Markdown, as one HTML page, or as a session file."""

from __future__ import annotations

import html
import os
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from xcsh import files
from xcsh.errors import XcshError
from xcsh.fields import blocks, string, text_of
from xcsh.session import blobs, copy
from xcsh.session.context import Context
from xcsh.session.tree import Session
from xcsh.text import clean, first_line, one_line
from xcsh.view import markdown, transcript

if TYPE_CHECKING:
    from xcsh.fields import Record

_FOLDED = {"call": "", "thinking": "Thinking", "output": "Output", "failure": "Failed"}
_TAG = r"((?<![`\\])`[^`]+`(?!`))|<(?=[A-Za-z/!?])"
_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 52rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { font-size: .85rem; margin: 1.6rem 0 .3rem; text-transform: uppercase; letter-spacing: .05em }
h2.you { color: #2e9b57 } h2.agent { color: #a960d0 }
.error { color: #d9483b } .note, details { opacity: .75 }
.text, pre { white-space: pre-wrap; margin: .3rem 0 }
.bold { font-weight: bold } .italic { font-style: italic }
.code, pre, summary { font: .85rem/1.5 ui-monospace, monospace } .code, pre { background: #8882 }
pre { padding: .6rem; border-radius: .3rem } summary { cursor: pointer } img { max-width: 100% }
"""


def export(session: Session, format: str) -> Iterable[bytes]:
    if format == "jsonl":
        branch = copy.fork(session, session.cwd, session.branch(session.leaf))
        copy.take_identity(branch, session)
        return branch.lines()
    context = Context(session, whole=True)
    first = next((text_of(entry.message) for entry in context.prompts()), "")
    title = first_line(session.title or first or session.id, 100)
    facts = one_line(" · ".join(filter(None, (session.id, session.cwd, context.model))))
    page = _html if format == "html" else _markdown
    return (text.encode() for text in page(title, facts, context.messages(), session.path))


def export_file(session: Session, path: str, format: str = "") -> str:
    """Never overwrites. With no format, the name's ending decides."""
    path = os.path.abspath(os.path.expanduser(path or f"session-{copy.safe_id(session)}.html"))
    ending = os.path.splitext(path)[1].lower()
    format = format or {".html": "html", ".htm": "html", ".jsonl": "jsonl"}.get(ending, "md")
    if not os.path.isdir(os.path.dirname(path)):
        raise XcshError(f"{os.path.dirname(path)} is not a folder; make it first.")
    try:
        files.publish(path, export(session, format))
    except FileExistsError:
        raise XcshError(f"{path} already exists; remove it, or give another name.") from None
    return path


def _turns(messages: Iterable[Record]) -> Iterator[tuple[str, list[tuple[str, str]], Record]]:
    """Each message's speaker, where that changes, and its clean parts."""
    last = ""
    for message in messages:
        parts = [(kind, clean(text).strip("\n")) for kind, text in transcript.parts(message) if text.strip()]
        speaker = (parts and transcript.speaker(message)) or last
        yield speaker if speaker != last or (speaker == "you" and parts) else "", parts, message
        last = speaker


def _markdown(title: str, facts: str, messages: Iterable[Record], path: str) -> Iterator[str]:
    yield f"# {html.escape(title, quote=False)}\n\n{html.escape(facts, quote=False)}\n"
    for speaker, parts, message in _turns(messages):
        if speaker:
            yield f"\n## {speaker.title()}\n"
        for kind, text in parts:
            if kind == "markdown" or (kind == "text" and message.get("role") == "user"):
                yield f"\n{_without_tags(text)}\n"
            elif kind in ("note", "error"):
                yield f"\n*{_without_tags(one_line(text))}*\n"
            else:
                fence = "```"
                while fence in text:
                    fence += fence
                yield f"\n{fence}{kind if kind in _FOLDED else ''}\n{text}\n{fence}\n"


def _without_tags(text: str) -> str:
    """Renderers pass HTML through, except in code; and an open fence would turn later code into prose."""
    lines, fence = [], ""
    for line in text.split("\n"):
        before, fence = fence, markdown.fence_after(line, fence)
        lines.append(line if before or fence else re.sub(_TAG, lambda found: found[1] or "&lt;", line))
    return "\n".join(lines + [fence] * bool(fence))


def _html(title: str, facts: str, messages: Iterable[Record], path: str) -> Iterator[str]:
    escape = html.escape
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    yield (
        f'<!doctype html>\n<meta charset="utf-8"><meta name="viewport" content="width=device-width">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n<title>{escape(title)}</title>\n'
        f'<style>{_STYLE}</style>\n<h1>{escape(title)}</h1>\n<p class="note">{escape(facts)}</p>\n'
    )
    for speaker, parts, message in _turns(messages):
        if speaker:
            yield f'<h2 class="{speaker}">{speaker}</h2>\n'
        for kind, text in parts:
            if kind in _FOLDED:
                label = _FOLDED[kind] or first_line(text, 120)
                yield f"<details><summary>{escape(label)}</summary><pre>{escape(text)}</pre></details>\n"
            elif kind == "markdown":
                yield f'<div class="text">{_styled(text)}</div>\n'
            else:
                yield f'<div class="text {kind}">{escape(text)}</div>\n'
        for image in (
            block for block in blocks(blobs.with_images(message, path)) if block.get("type") == "image"
        ):
            source = f"data:{string(image.get('mimeType'))};base64,{string(image.get('data'))}"
            if parts and re.fullmatch(r"data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+", source):
                yield f'<img alt="" src="{source}">\n'


def _styled(text: str) -> str:
    return "\n".join(
        "".join(
            f'<span class="{s}">{html.escape(part)}</span>' if s else html.escape(part) for s, part in line
        )
        for _, line in markdown.parse(text)
    )
