"""Messages as lines: who spoke, what they said, and tool calls folded to a line each."""

from collections.abc import Iterator

from xcsh.fields import Record, blocks, integer, mapping, records, string, text_of
from xcsh.text import first_line, one_line
from xcsh.view import cells, markdown
from xcsh.view.cells import Line

GUTTER = 7
_MAIN_ARGUMENTS = ("command", "path", "pattern", "query", "url", "code")
_SUMMARIES = {
    "compactionSummary": "Summary of the earlier turns",
    "branchSummary": "Summary of another branch",
}
_TODO_MARKS = {"completed": "[x]", "in_progress": "[>]", "abandoned": "[-]", "blocked": "[!]"}


def parts(message: Record) -> Iterator[tuple[str, str]]:
    """What a message shows, as kind and raw text. The screen and the exports both start from this."""
    role = string(message.get("role"))
    if role in _SUMMARIES:
        yield "note", _SUMMARIES[role]
        yield "markdown", string(message.get("summary"))
    elif role in ("bashExecution", "pythonExecution"):
        yield "code", "$ " + (string(message.get("command")) or string(message.get("code")))
        yield "text", string(message.get("output"))
        if message.get("cancelled") or message.get("exitCode"):
            yield "error", "Stopped" if message.get("cancelled") else f"Status {integer(message['exitCode'])}"
        if message.get("excludeFromContext"):
            yield "note", "Not seen by the model"
    elif role == "toolResult":
        yield "failure" if message.get("isError") else "output", text_of(message)
    elif role == "fileMention":
        yield from (("note", f"[file {string(file.get('path'))}]") for file in records(message.get("files")))
    elif role in ("user", "assistant") or (role == "custom" and message.get("display")):
        for block in blocks(message):
            kind = block.get("type")
            if kind == "text":
                yield "text" if role == "user" else "markdown", string(block.get("text"))
            elif kind == "thinking":
                yield "thinking", string(block.get("thinking"))
            elif kind == "toolCall":
                yield "call", call_text(block)
            elif kind == "image":
                yield "note", "[image]"
        if ending := ending_of(message):
            yield "error", ending


def speaker(message: Record) -> str:
    role = string(message.get("role"))
    return {"assistant": "agent", "user": "you", "bashExecution": "you", "toolResult": ""}.get(role, "note")


def ending_of(message: Record) -> str:
    stop = message.get("stopReason")
    if stop == "error":
        return f"Failed: {first_line(string(message.get('errorMessage'))) or 'no reason given'}"
    return "Stopped" if stop == "aborted" else "Cut off at the output limit" if stop == "length" else ""


def call_text(call: Record) -> str:
    """The tool and its main argument; on the lines after, the other arguments."""
    arguments = dict(mapping(call.get("arguments")))
    main = next((arguments.pop(key) for key in _MAIN_ARGUMENTS if string(arguments.get(key))), "")
    lines = [f"{string(call.get('name'))} {main}".strip()]
    for key, value in arguments.items():
        for item in records(value) or [{key: value}]:
            lines += [f"{name}: {text}" for name, text in item.items()]
    return "\n".join(lines)


def message_lines(message: Record, columns: int, *, expanded: bool = False) -> list[Line]:
    body: list[Line] = []
    room = columns - gutter(columns)
    only_calls = True
    for kind, text in parts(message):
        if text.strip() and (expanded or kind not in ("output", "thinking")):
            body += _part_lines(kind, text, room, expanded)
            only_calls = only_calls and kind in ("call", "output", "failure")
    return labelled("" if only_calls else speaker(message), body, columns)


def _part_lines(kind: str, text: str, room: int, expanded: bool) -> list[Line]:
    if kind in ("call", "failure") and not expanded:
        mark = "▸" if kind == "call" else "  ✗"
        return [[("note", cells.clip(f"{mark} {first_line(text, 400)}", min(room, 120)))]]
    if kind == "markdown":
        return markdown.lines(text, room)
    style = kind if kind in ("code", "error") else "" if kind == "text" else "note"
    return text_lines(f"▸ {text}" if kind == "call" else text, style, room)


def text_lines(text: str, style: str, columns: int) -> list[Line]:
    return [row for line in markdown.shown(text).split("\n") for row in cells.wrap([(style, line)], columns)]


def gutter(columns: int) -> int:
    return GUTTER if columns >= 40 else 0


def labelled(name: str, body: list[Line], columns: int) -> list[Line]:
    """A blank line, then the body with its speaker in the gutter; in a narrow window, above it."""
    if not body:
        return []
    margin = gutter(columns)
    lines = [[("", " " * margin), *line] for line in body]
    if name and margin:
        lines[0][0] = (name, name.ljust(margin))
    elif name:
        lines.insert(0, [(name, name)])
    return [[], *lines] if name else lines


def todo_lines(phases: list[Record]) -> list[Line]:
    tasks = [task for phase in phases for task in records(phase.get("tasks"))]
    return [
        [("" if mark in ("[ ]", "[>]") else "note", f"{mark} {one_line(string(task.get('content')))}")]
        for task in tasks
        for mark in [_TODO_MARKS.get(string(task.get("status")), "[ ]")]
    ]
