"""Working out what a file will hold after `edit` or `write`. Nothing here touches the disk."""

from xcsh.agent.excerpt import LINE_CUT
from xcsh.agent.secrets import KEY_REMOVED
from xcsh.errors import XcshError
from xcsh.fields import mapping, string

# What the model is shown in place of something, and what that is.
_STAND_INS = {KEY_REMOVED: "a key that you were not shown", LINE_CUT: "text that you were not shown"}
_UNREADABLE = "\N{REPLACEMENT CHARACTER}"


def edited(content: bytes, edits: list[object]) -> bytes:
    """The content after each edit in turn. Bytes that no edit names stay as they are."""
    for edit in map(mapping, edits or [None]):
        if not isinstance(edit.get("newText"), str) or not string(edit.get("oldText")):
            raise XcshError("Each edit needs oldText and newText. Nothing was changed.")
        old, new = (edit[key].encode(errors="replace") for key in ("oldText", "newText"))
        refuse_stand_ins(content, old)
        start, end = _span(content, old)
        if b"\r" not in old + new:
            new = _with_line_ends(new, content[start:end], content)
        content = content[:start] + new + content[end:]
    return content


def refuse_stand_ins(old: bytes, new: bytes) -> None:
    """Keep the model from writing back a mark in place of the thing that the mark hid from it."""
    stand_ins = dict(_STAND_INS)
    if old.decode(errors="replace").encode() != old:
        stand_ins[_UNREADABLE] = "bytes that are not UTF-8"
    for mark, meaning in stand_ins.items():
        if new.count(mark.encode()) > old.count(mark.encode()):
            raise XcshError(
                f"{mark} stands for {meaning}, so it cannot be used. Nothing was changed. "
                "Use edit on the text around it, or ask the user."
            )


def _span(content: bytes, old: bytes) -> tuple[int, int]:
    """Where `old` lies. `read` shows every line end as LF, so an LF in it also matches a CRLF."""
    if b"\r" in old:
        start = _only_place(content, old)
        return start, start + len(old)
    shown, lines = content.replace(b"\r\n", b"\n"), content.split(b"\n")

    def in_content(offset: int) -> int:
        return offset + sum(line.endswith(b"\r") for line in lines[: shown.count(b"\n", 0, offset)])

    start = _only_place(shown, old)
    return in_content(start), in_content(start + len(old))


def _only_place(content: bytes, old: bytes) -> int:
    start = content.find(old)
    if start < 0:
        raise XcshError("oldText does not occur in the file. Nothing was changed.")
    if content.find(old, start + 1) >= 0:  # `count` would miss one that overlaps the first
        raise XcshError("oldText occurs more than once; give more of its surroundings. Nothing was changed.")
    return start


def _with_line_ends(new: bytes, replaced: bytes, content: bytes) -> bytes:
    """A line that the edit keeps also keeps its end; a new one gets the file's usual end."""
    usual = b"\r\n" if 2 * content.count(b"\r\n") > content.count(b"\n") else b"\n"
    *old_lines, _ = replaced.split(b"\n")
    kept = {line.removesuffix(b"\r"): line + b"\n" for line in old_lines}
    *lines, last = new.split(b"\n")
    return b"".join(kept.get(line, line + usual) for line in lines) + last
