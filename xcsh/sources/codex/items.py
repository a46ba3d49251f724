"""What one item of a Codex history says: the user's own words, a call of a tool, or its output."""

import re
from typing import NamedTuple

from xcsh.fields import Record, blocks, integer, mapping, records, string
from xcsh.session.records import parse
from xcsh.sources.transcript import Tool, picture, texts

TOOLS = {
    "exec_command": Tool("bash", {"cmd": "command"}),
    "shell": Tool("bash", {}),
    "shell_command": Tool("bash", {}),
    "local_shell": Tool("bash", {}),
    "container.exec": Tool("bash", {}),
    "apply_patch": Tool("edit", {"input": "patch"}),
    "read_file": Tool("read", {"file_path": "path"}),
    "view_image": Tool("read", {}),
}

SUMMARY_PREAMBLE = "Another language model started to solve this problem"
_INJECTED = (
    "# AGENTS.md instructions",
    "<environment_context>",
    "<user_instructions>",
    "<user_shell_command>",
    "<user_action>",
    "<subagent_notification>",
    "<turn_aborted>",
    "<skill>",
    "<recommended_plugins>",
    "<codex_internal_context",
    "Warning: apply_patch was requested via",
    "Warning: The maximum number of unified exec",
    SUMMARY_PREAMBLE,
)
_AROUND_AN_IMAGE = r"</?image(?: name=[^>]*)?>"
_AFTER_AN_EDITORS_CONTEXT = "## My request for Codex:"
_USER_SHELL = (
    r"(?s)<user_shell_command>\n<command>\n(?P<command>.*?)\n</command>\n<result>\n"
    r"(?:Exit code: (?P<status>-?\d{1,9})\n)?(?:Duration: [^\n]*\n)?(?:Output:\n)?"
)
_FOLDER = r"<cwd>([^<]+)</cwd>|Current working directory: (.+)"

_PATCH_START, _PATCH_END = "*** Begin Patch", "*** End Patch"
_BEFORE_OUTPUT = r"(?:(?:Chunk ID|Wall time|Exit code|Process|Original token|Total output)\b.*\n)+Output:\n?"
_EXIT_STATUS = r"(?:Exit code:|exited with code) (-?\d{1,9})"
_FAILURES = (
    "aborted",
    "apply_patch verification failed",
    "exec command rejected",
    "exec_command failed",
    "execution error",
    "failed in sandbox",
    "failed to parse function arguments",
    "patch rejected",
    "unsupported call",
    "unsupported custom tool call",
)


class UserShell(NamedTuple):
    command: str
    output: str
    status: int


class Output(NamedTuple):
    content: list[Record]
    failed: bool


NO_OUTPUT = Output([], False)


def content(parts: list[Record]) -> list[Record]:
    """Text and pictures as our blocks."""
    found = []
    for part in parts:
        kind, is_inline, data = string(part.get("image_url")).partition(";base64,")
        found += picture(kind.removeprefix("data:"), data) if is_inline else texts(part.get("text"))
    return found


def typed(message: Record) -> list[Record]:
    """Of a message in the user's name, what the user wrote or attached."""
    parts = blocks(message)
    kinds = mapping(message.get("internal_chat_message_metadata_passthrough")).get("content_item_kinds")
    if not isinstance(kinds, list) or len(kinds) != len(parts):
        kinds = ["unknown"] * len(parts)
    own = [part for part, kind in zip(parts, kinds, strict=True) if _is_users(part, string(kind))]
    return content([_without_editors_context(part) for part in own])


def _is_users(part: Record, kind: str) -> bool:
    text = string(part.get("text")).strip()
    if re.fullmatch(_AROUND_AN_IMAGE, text):
        return False
    return not text.startswith(_INJECTED) if kind == "unknown" else kind.startswith("user.")


def _without_editors_context(part: Record) -> Record:
    _, has_context, request = string(part.get("text")).partition(_AFTER_AN_EDITORS_CONTEXT)
    return {"text": request.strip()} if has_context else part


def user_shell(text: str) -> UserShell | None:
    if not (start := re.match(_USER_SHELL, text)):
        return None
    output = text[start.end() :].removesuffix("\n</result>\n</user_shell_command>")
    return UserShell(start["command"], output, int(start["status"] or 0))


def folder_in(text: str) -> str:
    """The oldest files name their folder only to the model."""
    named = re.search(_FOLDER, text) if text.startswith("<environment_context>") else None
    return (named[1] or named[2]).strip() if named else ""


def patch_applied_by(command: str) -> str:
    """The patch of a shell command that does nothing but apply it; else ""."""
    start, end = command.find(_PATCH_START), command.rfind(_PATCH_END)
    runs_more = command[end:].strip().count("\n") > 1  # than the line that ends a here-document
    if command.startswith(("apply_patch", "applypatch")) and 0 <= start < end and not runs_more:
        return command[start : end + len(_PATCH_END)]
    return ""


def one_string(command: object) -> str:
    """A shell command, which older versions sent as a list of words."""
    if not isinstance(command, list):
        return string(command)
    import shlex

    match [string(word) for word in command]:
        case [_, "-lc" | "-c" | "-Command", script]:
            return script
        case ["apply_patch" | "applypatch", patch]:
            return f"apply_patch <<'EOF'\n{patch.strip()}\nEOF"
        case words:
            return shlex.join(words)


def output(given: object) -> Output:
    """A tool's output, in any of the forms that it has had."""
    if isinstance(given, list):
        return Output(content(records(given)), False)
    if isinstance(given, dict):
        return Output(texts(given.get("content")), given.get("success") is False)
    text = string(given)
    wrapped = parse(text.encode(errors="replace")) if text.startswith("{") and '"exit_code"' in text else None
    if wrapped and "exit_code" in (metadata := mapping(wrapped.get("metadata"))):
        return _of_a_command(string(wrapped.get("output")), integer(metadata["exit_code"]))
    if (figures := re.match(_BEFORE_OUTPUT, text)) and (status := re.search(_EXIT_STATUS, figures[0])):
        return _of_a_command(text[figures.end() :], int(status[1]))
    return Output(texts(text), text.startswith(_FAILURES))


def _of_a_command(printed: str, status: int) -> Output:
    if not status:
        return Output(texts(printed), False)
    return Output(texts(f"{printed.rstrip()}\n\nCommand exited with code {status}".lstrip("\n")), True)
