"""What a stored `edit` or `write` call does to files, whichever agent made it."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from xcsh.fields import Record, mapping, string, tool_calls
from xcsh.session import hunks
from xcsh.session.edited_files import FILE_HEADER, TOOLS, parts_done, patch_in, path_in, paths_of, steps_of
from xcsh.session.tree import Session

_PAIRS = (("oldText", "newText"), ("old_text", "new_text"), ("old_string", "new_string"))


class FileEdit(NamedTuple):
    path: str
    diff: list[str]  # as stored, so not yet clean; empty if the call tells no lines, as for a deletion
    added: int
    removed: int

    @classmethod
    def of(cls, path: str, diff: list[str]) -> "FileEdit":
        marks = [line[:1] for line in diff]
        return cls(path, diff, marks.count("+"), marks.count("-"))


def edits_of(call: Record, result: Record | None = None) -> list[FileEdit]:
    """One edit for each file. `result` is the call's `toolResult`, which may know the real lines."""
    paths = paths_of(call)
    if not paths:
        return []
    if reported := _reported(result or {}, paths):
        return reported
    diffs: dict[str, list[str]] = {path: [] for path in paths}
    for path, diff in _asked_for(call):
        if path in diffs:
            diffs[path] += diff
    return [FileEdit.of(path, diff) for path, diff in diffs.items()]


def edits_by_file(session: Session) -> list[FileEdit]:
    """The edits that succeeded on the whole active branch. Each file's are joined, oldest first."""
    diffs: dict[str, list[str]] = {}
    for edit in _succeeded(session):
        path = os.path.normpath(os.path.join(session.cwd, edit.path))
        if session.cwd:
            path = edit.path if edit.path.startswith("~/") else path.removeprefix(f"{session.cwd}/")
        diffs.setdefault(path, []).extend(edit.diff)
    return [FileEdit.of(path, diff) for path, diff in diffs.items()]


def _succeeded(session: Session) -> Iterator[FileEdit]:
    waiting: dict[str, Record] = {}
    for entry in session.branch(session.leaf):
        if entry.role == "assistant":
            for call in tool_calls(mapping(entry.read().get("message"))):
                waiting[string(call.get("id"))] = call
        elif entry.role == "toolResult" and entry.tool in ("", *TOOLS):
            result = mapping(entry.read().get("message"))
            call = waiting.pop(string(result.get("toolCallId")), {})
            if not result.get("isError"):
                yield from edits_of(call, result)
            elif paths_of(call):
                yield from _each_file(mapping(result.get("details")))


def _reported(result: Record, paths: list[str]) -> list[FileEdit]:
    details = mapping(result.get("details"))
    if each := _each_file(details):
        return each
    if len(paths) == 1 and not result.get("isError") and (diff := _stored_diff(details)):
        return [FileEdit.of(paths[0], diff)]
    return []


def _each_file(details: Record) -> list[FileEdit]:
    return [FileEdit.of(part["path"], _stored_diff(part)) for part in parts_done(details)]


def _stored_diff(details: Record) -> list[str]:
    text = string(details.get("patch")) or string(details.get("diff"))
    if not text:
        return []
    first_hunk = re.search(r"(?m)^@@.*\n(?![-+ ] *\d+[|│])", text)
    return hunks.from_patch(_lines(text[first_hunk.start() :])) if first_hunk else hunks.from_numbered(text)


def _asked_for(call: Record) -> Iterator[tuple[str, list[str]]]:
    arguments = mapping(call.get("arguments"))
    if patch := patch_in(arguments):
        yield from _patched(patch, string(arguments.get("path")))
    elif call.get("name") == "write":
        yield string(arguments.get("path")), _compared("", string(arguments.get("content")))
    else:
        yield from ((path, _step_diff(step)) for path, step in steps_of(arguments))


def _step_diff(step: Record) -> list[str]:
    for old_key, new_key in _PAIRS:
        if old_key in step or new_key in step:
            return _replacement(string(step.get(old_key)), string(step.get(new_key)))
    diff = string(step.get("diff"))
    if step.get("op") == "create" and not diff.startswith(("+", "@@")):
        return _compared("", diff)
    if diff:
        return hunks.from_patch(_lines(diff))
    content = step.get("content")  # a hashline edit names the old lines only by their hashes
    return _replacement("", "\n".join(map(string, content)) if isinstance(content, list) else string(content))


def _replacement(old: str, new: str) -> list[str]:
    """An excerpt may stop within a line, which says nothing of how the file ends."""
    if any(text and not text.endswith("\n") for text in (old, new)):
        old, new = old and f"{old}\n", new and f"{new}\n"
    return hunks.unplaced(_compared(old, new))


def _compared(old: str, new: str) -> list[str]:
    from xcsh.session import comparing  # 2 ms, and most results hold their diff

    return comparing.between(old, new)


def _patched(patch: str, path: str) -> Iterator[tuple[str, list[str]]]:
    headers = list(re.finditer(FILE_HEADER, patch))
    if not headers:
        yield path, hunks.from_patch(_lines(patch))
    ends = [header.start() for header in headers[1:]] + [len(patch)]
    for header, end in zip(headers, ends, strict=False):
        body = _lines(patch[header.end() + 1 : end])
        if header["verb"] == "Add File":
            body.insert(0, "@@ -0,0 +1 @@")
        yield path_in(header), hunks.from_patch(body)


def _lines(text: str) -> list[str]:
    return text.rstrip("\n").split("\n")
