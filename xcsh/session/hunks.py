"""The hunks of a unified diff, and reading them from the diff that an agent stored."""

import re

NO_NEWLINE = "\\ No newline at end of file"
_UNPLACED = " (line not recorded)"
_NUMBERED = r"([-+ ]) *(\d{1,9})(?:[ |│](.*))?$"


def hunk(body: list[str], old_start: int, new_start: int) -> list[str]:
    """Marked lines under their header. A side without lines names the line before, as diff does."""
    marks = [line[:1] for line in body]
    old, new = marks.count(" ") + marks.count("-"), marks.count(" ") + marks.count("+")
    old_start = max(old_start, 1) if old else max(old_start - 1, 0)
    new_start = max(new_start, 1) if new else max(new_start - 1, 0)
    return [f"@@ -{old_start},{old} +{new_start},{new} @@", *body]


def unplaced(diff: list[str]) -> list[str]:
    """Say that the numbers count from the start of an excerpt, and not of the file."""
    return [line + _UNPLACED if line.startswith("@@") else line for line in diff]


def is_unplaced(line: str) -> bool:
    return line.startswith("@@") and line.endswith(_UNPLACED)


def from_patch(lines: list[str]) -> list[str]:
    """One file's part of a patch, whose headers may be missing, bare or miscounted."""
    parts: list[tuple[str, list[str]]] = [("", [])]
    body = parts[0][1]
    for line in lines:
        if line.startswith("@@"):
            body = []
            parts.append((line, body))
        elif line[:1] in ("", " ", "+", "-", "\\"):
            body.append(line or " ")
    diff = []
    for header, body in parts:
        if not any(line.startswith(("+", "-")) for line in body):
            continue
        if place := re.match(r"@@ -(\d{1,9})(,0)?[,\d]* \+(\d{1,9})(,0)?", header):
            old, no_old, new, no_new = place.groups()
            diff += hunk(body, int(old) + bool(no_old), int(new) + bool(no_new))
        else:
            diff += unplaced(hunk(body, 1, 1))
    return diff


def from_numbered(text: str) -> list[str]:
    """The diff in a result, each line of which has its mark and then its number."""
    diff: list[str] = []
    body: list[str] = []
    start = 0  # of the hunk in the old file. Only a changed line tells: old versions misnumber the others
    next_old = shift = hunk_shift = 0
    for line in [*text.split("\n"), ""]:
        found = re.match(_NUMBERED, line)
        mark, number, content = found.groups("") if found else ("", "0", "")
        old_number = int(number) - shift if mark == "+" else int(number)
        if not found or (start and mark != "+" and old_number > next_old):
            if start:
                diff += hunk(body, start, start + hunk_shift)
            body, start = [], 0
        if not found:
            continue
        if mark != " " and not start:
            start, next_old, hunk_shift = max(old_number - len(body), 1), old_number, shift
        body.append(mark + content)
        if mark == "+":
            shift += 1
        else:
            next_old += 1
            if mark == "-":
                shift -= 1
    return diff
