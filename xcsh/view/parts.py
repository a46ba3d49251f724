"""What a message shows, and who spoke. The reader and the exports both start from this."""

from collections.abc import Iterator
from typing import NamedTuple

from xcsh.fields import Record, blocks, integer, mapping, records, string, text_of
from xcsh.text import first_line, one_line
from xcsh.view.cells import Line

_MAIN_ARGUMENTS = ("command", "path", "pattern", "query", "url", "code")
_SUMMARIES = {
    "compactionSummary": "Summary of the earlier turns",
    "branchSummary": "Summary of another branch",
}
_SPEAKERS = {"assistant": "agent", "user": "you", "bashExecution": "you", "toolResult": ""}
_TODO_MARKS = {"completed": "[x]", "in_progress": "[>]", "abandoned": "[-]", "blocked": "[!]"}


class Part(NamedTuple):
    kind: str
    text: str  # as it is stored
    call: Record | None = None


def parts_of(message: Record) -> Iterator[Part]:
    role = string(message.get("role"))
    if role in _SUMMARIES:
        yield Part("note", _SUMMARIES[role])
        yield Part("markdown", string(message.get("summary")))
    elif role in ("bashExecution", "pythonExecution"):
        yield Part("code", "$ " + (string(message.get("command")) or string(message.get("code"))))
        yield Part("printed", string(message.get("output")))
        if message.get("cancelled") or message.get("exitCode"):
            yield Part(
                "error", "Stopped" if message.get("cancelled") else f"Status {integer(message['exitCode'])}"
            )
        if message.get("excludeFromContext"):
            yield Part("note", "Not seen by the model")
    elif role == "toolResult":
        yield Part("failure" if message.get("isError") else "output", text_of(message))
    elif role == "fileMention":
        yield from (
            Part("note", f"[file {string(file.get('path'))}]") for file in records(message.get("files"))
        )
    elif role in ("user", "assistant") or (role == "custom" and message.get("display")):
        for block in blocks(message):
            kind = block.get("type")
            if kind == "text":
                yield Part("text" if role == "user" else "markdown", string(block.get("text")))
            elif kind == "thinking":
                yield Part("thinking", string(block.get("thinking")))
            elif kind == "toolCall":
                yield Part("call", call_text(block), block)
            elif kind == "image":
                yield Part("note", "[image]")
        if ending := ending_of(message):
            yield Part("error", ending)


def speaker_of(message: Record) -> str:
    return _SPEAKERS.get(string(message.get("role")), "note")


def ending_of(message: Record) -> str:
    stop = message.get("stopReason")
    if stop == "error":
        return f"Failed: {first_line(string(message.get('errorMessage'))) or 'no reason given'}"
    return "Stopped" if stop == "aborted" else "Cut off at the output limit" if stop == "length" else ""


def main_argument(call: Record) -> str:
    arguments = mapping(call.get("arguments"))
    key = _main_key(arguments)
    return string(arguments[key]) if key else ""


def _main_key(arguments: Record) -> str:
    for key in _MAIN_ARGUMENTS:
        if key in arguments and string(arguments[key]):
            return key
    return ""


def short_argument(call: Record, folder: str) -> str:
    """The main argument; a path as it is from `folder`, if it lies in that."""
    argument = main_argument(call)
    if folder and argument == mapping(call.get("arguments")).get("path"):
        return argument.removeprefix(f"{folder}/") or argument
    return argument


def call_text(call: Record) -> str:
    """The tool and its main argument; on the lines after, the other arguments."""
    arguments = dict(mapping(call.get("arguments")))
    main_key = _main_key(arguments)
    main = arguments.pop(main_key) if main_key else ""
    lines = [f"{string(call.get('name'))} {main}".strip()]
    for key, value in arguments.items():
        for item in records(value) or [{key: value}]:
            lines += [f"{name}: {text}" for name, text in item.items()]
    return "\n".join(lines)


def todo_lines(phases: list[Record], *, open_first: bool = False) -> list[Line]:
    tasks = [task for phase in phases for task in records(phase.get("tasks"))]
    if open_first:
        tasks.sort(key=lambda task: not _is_open(task))
    return [
        [("" if _is_open(task) else "note", f"{_mark(task)} {one_line(string(task.get('content')))}")]
        for task in tasks
    ]


def _mark(task: Record) -> str:
    return _TODO_MARKS.get(string(task.get("status")), "[ ]")


def _is_open(task: Record) -> bool:
    return _mark(task) in ("[ ]", "[>]")
