"""The active branch as Markdown, as one HTML page, or as a session file."""

import html
import os
import re
from collections.abc import Iterable, Iterator

from xcsh import files
from xcsh.errors import XcshError
from xcsh.fields import Record, blocks, string
from xcsh.session import blobs, copy
from xcsh.session.context import Context
from xcsh.session.tree import Entry, Session
from xcsh.text import clean, first_line, one_line
from xcsh.view import markdown, plain_markdown
from xcsh.view.parts import parts_of, speaker_of

_FOLDED = {"call": "", "thinking": "Thinking", "output": "Output", "failure": "Failed"}
_CLEARED = "The conversation was cleared here: the model no longer sees the turns above."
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


class _Turn:
    def __init__(
        self, speaker: str, parts: list[tuple[str, str]], message: Record, *, cleared: bool = False
    ) -> None:
        self.speaker = speaker  # empty while the one before goes on
        self.parts = parts  # kind and clean text
        self.message = message
        self.heading = f"{speaker} (cleared)" if cleared else speaker


def export(session: Session, format: str) -> Iterable[bytes]:
    if format == "jsonl":
        branch = copy.fork(session, session.cwd, session.branch(session.leaf))
        copy.take_identity(branch, session)
        return branch.lines()
    context = Context(session, whole=True)
    title = first_line(session.title or context.first_prompt() or session.id, 100)
    facts = one_line(" · ".join(filter(None, (session.id, session.cwd, context.model))))
    page = _html if format == "html" else _markdown
    return (text.encode() for text in page(title, facts, _turns(context), session))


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


def _turns(context: Context) -> Iterator[_Turn]:
    """The branch's messages, with a note at each place where the conversation was cleared."""
    clears_ahead = sum(map(_is_clear, context.branch))
    speaking = {entry.id for entry in context.entries}
    last = ""
    for entry in context.branch:
        if _is_clear(entry):
            clears_ahead -= 1
            last = ""
            yield _Turn("note", [("note", _CLEARED)], {})
        elif entry.id in speaking:
            for message in context.messages_of(entry):
                if parts := _clean_parts(message):
                    speaker = speaker_of(message) or last
                    goes_on = speaker == last and speaker != "you"
                    yield _Turn("" if goes_on else speaker, parts, message, cleared=clears_ahead > 0)
                    last = speaker


def _is_clear(entry: Entry) -> bool:
    return entry.kind == "reset_boundary"


def _clean_parts(message: Record) -> list[tuple[str, str]]:
    parts = [(kind, clean(text).strip("\n")) for kind, text, _ in parts_of(message)]
    return [(kind, text) for kind, text in parts if text.strip()]


def _markdown(title: str, facts: str, turns: Iterable[_Turn], session: Session) -> Iterator[str]:
    yield f"# {plain_markdown.literal(title)}\n\n{_markdown_note(facts)}\n"
    after_prose = False
    for turn in turns:
        if turn.speaker:
            yield f"\n## {turn.heading.capitalize()}\n"
            after_prose = False
        for kind, text in turn.parts:
            is_prose = kind == "markdown" or (kind == "text" and turn.message.get("role") == "user")
            if is_prose and after_prose:
                yield "\n---\n"  # or a list that ends one text would take in the start of the next
            after_prose = is_prose
            if is_prose:
                yield f"\n{_safe_prose(text)}\n"
            elif kind in ("note", "error"):
                yield f"\n{_markdown_note(text)}\n"
            else:
                yield f"\n{plain_markdown.code_block(text, kind if kind in _FOLDED else '')}\n"


def _safe_prose(text: str) -> str:
    if plain_markdown.is_plain(text):
        return text
    from xcsh.view import safe_markdown  # loading it takes a tenth of a small export's time

    return safe_markdown.rewrite(text)


def _markdown_note(text: str) -> str:
    return f"*{plain_markdown.literal(one_line(text))}*"


def _html(title: str, facts: str, turns: Iterable[_Turn], session: Session) -> Iterator[str]:
    escape = html.escape
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    yield (
        f'<!doctype html>\n<meta charset="utf-8"><meta name="viewport" content="width=device-width">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n<title>{escape(title)}</title>\n'
        f'<style>{_STYLE}</style>\n<h1>{escape(title)}</h1>\n<p class="note">{escape(facts)}</p>\n'
    )
    for turn in turns:
        if turn.speaker:
            yield f'<h2 class="{turn.speaker}">{turn.heading}</h2>\n'
        for kind, text in turn.parts:
            if kind in _FOLDED:
                label = _FOLDED[kind] or first_line(text, 120)
                yield f"<details><summary>{escape(label)}</summary><pre>{escape(text)}</pre></details>\n"
            elif kind == "markdown":
                yield f'<div class="text">{_styled(text)}</div>\n'
            else:
                yield f'<div class="text {kind}">{escape(text)}</div>\n'
        yield from _images(turn.message, session)


def _images(message: Record, session: Session) -> Iterator[str]:
    for block in blocks(message):
        if block.get("type") == "image":
            image = blobs.inlined(block, session)
            source = f"data:{string(image.get('mimeType'))};base64,{string(image.get('data'))}"
            if re.fullmatch(r"data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+", source):
                yield f'<img alt="" src="{source}">\n'


def _styled(text: str) -> str:
    return "\n".join(["".join([_span(*span) for span in line]) for line in markdown.parse(text)])


def _span(style: str, text: str) -> str:
    return f'<span class="{style}">{html.escape(text)}</span>' if style else html.escape(text)
