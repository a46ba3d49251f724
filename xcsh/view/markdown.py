"""Light Markdown: headings, lists, quotes, tables, links, code and emphasis. The rest stays as written."""

import re
from collections.abc import Iterator

from xcsh.text import clean
from xcsh.view import cells, tables
from xcsh.view.cells import Line

_INLINE = (
    r"(?=[`*!\[<])"  # passes over plain text far sooner than trying each form would
    r"(?:`(?P<code>[^`]{1,300})`"
    r"|\*\*(?P<bold>[^*\s][^*]{0,300})\*\*"
    r"|(?<![\w*])\*(?P<italic>[^*\s][^*]{0,300})(?<! )\*(?![\w*])"
    r"|(?<!\w)!?\[(?P<label>[^][]{1,300})\]\((?P<address>(?:[^\s()]|\([^\s()]{0,99}\)){1,2000}+)\)"
    r"|<(?P<link>https?://[^\s<>]{1,2000})>)"
)
_MARKS = r" *(?:(?:>(?: |$)|>(?=>)|[-*+] |\d{1,9}[.)] ) *){0,9}"
_DRAWN_MARKS = str.maketrans("-*+>", "•••│")


def fence_after(line: str, fence: str) -> str:
    """The code fence that is open after this line, given the one before it."""
    body = line.strip()
    if not body.startswith(("```", "~~~")):
        return fence
    info = body.lstrip(body[0])
    if fence:
        return "" if body.startswith(fence) and not info else fence
    return "" if "`" in info else body.removesuffix(info)


def lines(text: str, columns: int) -> list[Line]:
    """Stored text as rows of at most `columns` cells."""
    source = shown(text).split("\n")
    drawn: list[Line] = []
    fence, at = "", 0
    while at < len(source):
        line = source[at]
        at += 1
        if not fence and at < len(source) and tables.begins(line, source[at]):
            rule, rows = source[at], [line]
            at += 1
            while at < len(source) and "|" in source[at]:
                rows.append(source[at])
                at += 1
            drawn += tables.lines([list(map(_inline, tables.split_row(row))) for row in rows], rule, columns)
        else:
            before, fence = fence, fence_after(line, fence)
            drawn += _hanging(*_styled(line, before, fence), columns)
    return drawn


def shown(text: str) -> str:
    """Stored text as it is drawn: clean, without tabs, and without blank lines around it."""
    return clean(text).strip("\n").rstrip().expandtabs(4)


def parse(text: str) -> Iterator[Line]:
    """Each line with its styles, for a page that does its own wrapping."""
    fence = ""
    for line in text.split("\n"):
        before, fence = fence, fence_after(line, fence)
        marks, body = _styled(line, before, fence)
        yield [("", marks), *body] if marks else body


def _styled(line: str, fence_before: str, fence: str) -> tuple[str, Line]:
    """A line's indent with its marks for items and quotes, and the rest of it."""
    body = line.lstrip(" ")
    if fence != fence_before:
        return "", [("note", line)]
    if fence:
        return line[: len(line) - len(body)], [("code", body)]
    if body.startswith("#") and body.lstrip("#").startswith(" "):
        return "", [(style or "bold", text) for style, text in _inline(body.lstrip("#").lstrip())]
    if not line or line[0].isalpha():
        return "", _inline(line)
    marks = found[0] if (found := re.match(_MARKS, line)) else ""
    return marks.translate(_DRAWN_MARKS), _inline(line[len(marks) :])


def _hanging(marks: str, body: Line, columns: int) -> list[Line]:
    """Wrapped rows stand under the first one's text, and a quote's bar runs on beside them."""
    if not marks:
        return cells.wrap(body, columns)
    if len(marks) > columns // 2:
        return cells.wrap([("", marks), *body], columns)
    style = "note" if "│" in marks else ""
    first, *rest = cells.wrap(body, columns - len(marks))
    margin = re.sub("[^│]", " ", marks) if rest else ""
    return [[(style, marks), *first], *([(style, margin), *row] for row in rest)]


def _inline(text: str) -> Line:
    if not ("`" in text or "*" in text or "[" in text or "<" in text):
        return [("", text)]
    line: Line = []
    done = 0
    for found in re.finditer(_INLINE, text):
        line.append(("", text[done : found.start()]))
        done, style = found.end(), found.lastgroup or ""
        if style == "address":
            label = found["label"].replace("`", "").replace("**", "")
            line.append(("link", label))
            if label != found["address"]:
                line.append(("note", f" ({found['address']})"))
        elif style in ("bold", "italic"):
            line += [(inner or style, part) for inner, part in _inline(found[style])]
        else:
            line.append((style, found[style]))
    return [(style, part) for style, part in [*line, ("", text[done:])] if part]
