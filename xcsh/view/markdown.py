"""Light Markdown: headings, bullets, quotes, code and emphasis. The rest stays as it was written."""

import re
from collections.abc import Iterator

from xcsh.view.cells import Line

_INLINE = r"`([^`]{1,300})`|\*\*([^*\s][^*]{0,300})\*\*|(?<![\w*])\*([^*\s][^*]{0,300})(?<! )\*(?![\w*])"
_INLINE_STYLES = ("", "code", "bold", "italic")


def fence_after(line: str, fence: str) -> str:
    """The code fence that is open after this line, given the one before it."""
    body = line.strip()
    if fence:
        return "" if body.startswith(fence) and not body.strip(fence[0]) else fence
    info = body.lstrip(body[:1])
    return body.removesuffix(info) if body.startswith(("```", "~~~")) and "`" not in info else ""


def parse(text: str) -> Iterator[tuple[int, Line]]:
    """Each line, with the indent that its wrapped rows take."""
    fence = ""
    for line in text.split("\n"):
        body = line.lstrip()
        indent = len(line) - len(body)
        before, fence = fence, fence_after(line, fence)
        if fence != before:
            yield 0, [("note", line)]
        elif fence:
            yield indent, [("code", line)]
        elif body.startswith("#") and body.lstrip("#").startswith(" "):
            yield 0, [("bold", body.lstrip("# "))]
        elif body.startswith(("- ", "* ", "+ ")):
            yield indent + 2, [("", " " * indent + "• "), *_inline(body[2:])]
        elif body.startswith("> "):
            yield 2, [("note", "│ "), *_inline(body[2:])]
        else:
            yield indent, _inline(line)


def _inline(text: str) -> Line:
    if "`" not in text and "*" not in text:
        return [("", text)]
    parts = re.split(_INLINE, text)
    return [
        (_INLINE_STYLES[index % 4], part.replace("`", "") if index % 4 > 1 else part)
        for index, part in enumerate(parts)
        if part
    ]
