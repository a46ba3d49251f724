"""Which files a stored `edit` or `write` call names, whichever agent made it."""

import re

from xcsh.fields import Record, mapping, records, string

TOOLS = ("edit", "write", "apply_patch")
# The line that opens a file's part: in an `apply_patch`, in a hashline patch, and in a unified diff.
FILE_HEADER = (
    r"(?m)^(?:\*\*\* (?P<verb>Add File|Update File|Delete File|Move to): (?P<named>.+)"
    r"|\[(?P<tagged>.+)#[0-9A-Fa-f]{4}\]"
    r"|--- (?:a/)?(?P<old>[^\t\n]+)(?:\t.*)?\n\+\+\+ (?:b/)?(?P<new>[^\t\n]+)(?:\t.*)?(?=\n@@))$"
)


def paths_of(call: Record) -> list[str]:
    """The files that a call changes, without the cost of comparing anything."""
    if call.get("name") not in TOOLS:
        return []
    arguments = mapping(call.get("arguments"))
    patch = patch_in(arguments)
    named = [path_in(header) for header in re.finditer(FILE_HEADER, patch)] if patch else []
    named = named or [path for path, _ in steps_of(arguments)]
    return list(dict.fromkeys(filter(None, named)))


def paths_changed(call: Record, result: Record) -> list[str]:
    """Those of them that were changed, by the call's `toolResult`."""
    if result.get("isError"):
        return [part["path"] for part in parts_done(mapping(result.get("details")))]
    return paths_of(call)


def steps_of(arguments: Record) -> list[tuple[str, Record]]:
    """Each single change with its file, which stands either in it or beside the list."""
    steps = records(arguments.get("edits")) or [arguments]
    return [(string(step.get("path")) or string(arguments.get("path")), step) for step in steps]


def patch_in(arguments: Record) -> str:
    return (string(arguments.get("patch")) or string(arguments.get("input"))).replace("\r\n", "\n")


def path_in(header: re.Match[str]) -> str:
    in_diff = header["old"] if header["new"] == "/dev/null" else header["new"]
    return string(header["named"] or header["tagged"] or in_diff).strip()


def parts_done(details: Record) -> list[Record]:
    """A call over several files can fail for some of them only."""
    parts = records(details.get("perFileResults"))
    return [part for part in parts if string(part.get("path")) and not part.get("isError")]
