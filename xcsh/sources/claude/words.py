"""Telling what the user wrote from what Claude Code put into a message in the user's name."""

from xcsh.fields import Record, blocks, mapping, string
from xcsh.sources.transcript import picture, texts

INTERRUPTED = "[Request interrupted"

# The user's words may follow one of these in the same block.
_PREAMBLES = ("system-reminder", "ide_opened_file", "ide_selection")
_INJECTED = (
    "<command-name>",
    "<command-message>",
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<session-start-hook>",
    "<task-notification>",
    "<tick>",
    "<goal>",
    INTERRUPTED,
)


def prompt(content: list[Record]) -> list[Record]:
    return [kept for block in content for kept in _picture(block) or texts(_typed(_text(block)))]


def output(result: Record) -> list[Record]:
    """The content of a `tool_result` block."""
    return [
        kept for block in blocks(result) for kept in _picture(block) or texts(_before_reminders(_text(block)))
    ]


def opening_with(content: list[Record], *starts: str) -> str:
    """The first text that opens in one of these ways."""
    return next((text for text in map(_text, content) if text.lstrip().startswith(starts)), "")


def slash_command(content: list[Record]) -> str:
    """As it was typed."""
    text = opening_with(content, "<command-name>", "<command-message>")
    return f"{inside(text, 'command-name')} {inside(text, 'command-args')}".strip()


def inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0]


def _text(block: Record) -> str:
    return string(block.get("text")) if block.get("type") == "text" else ""


def _picture(block: Record) -> list[Record]:
    source = mapping(block.get("source"))
    return picture(source.get("media_type"), source.get("data")) if block.get("type") == "image" else []


def _typed(text: str) -> str:
    start = 0
    while True:
        while text[start : start + 1].isspace():
            start += 1
        tag = next((tag for tag in _PREAMBLES if text.startswith(f"<{tag}>", start)), "")
        if not tag:
            break
        if (end := text.find(f"</{tag}>", start)) < 0:
            return ""
        start = end + len(f"</{tag}>")
    if text.startswith(_INJECTED, start):
        return ""
    return text if text[:start].isspace() else text[start:]


def _before_reminders(text: str) -> str:
    """Claude Code appends its reminders to a tool's output."""
    end = len(text.rstrip())
    cut = len(text)
    while text.endswith("</system-reminder>", 0, end):
        start = text.rfind("<system-reminder>", 0, end)
        if start < 0 or (start and text[start - 1] != "\n"):
            break
        while start and text[start - 1] == "\n":
            start -= 1
        cut = end = start
    return text[:cut]
