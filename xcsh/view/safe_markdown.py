"""Stored text as Markdown that holds no HTML, image or script, and leaves nothing open after itself.

Nothing here depends on a right guess of what a renderer has open. A code block is written anew, in a form
that is code wherever it stands. In prose, each character that could begin something harmful becomes an
entity, except inside a code span; and a span is kept on one line, with nothing near it that could undo it.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import groupby

from xcsh.view import markdown_blocks
from xcsh.view.markdown_blocks import DEEPEST_COLUMN, Code, Prose
from xcsh.view.plain_markdown import TAB, code_block

_BACKTICKS = re.compile(r"`+")
_TABLE_RULE = re.compile(r"[\s>|:]*+-[\s>|:-]*+")
_ESCAPE_OR_TAG = re.compile(
    r"""
      \\?` | \\<
    | (?P<kept>
          \\.                        # any other escape
        | <https?://[^\s<>`|\\]++>   # an autolink
        | <[\w.+-]++@[\w.-]++>       # a mail address
        | <[ ]                       # "less than"
      )
    | <
    """,
    re.VERBOSE,
)
_UNSAFE_LINK = re.compile(
    r"""
    \]\( (?!
        (?= (?i:https?://|mailto:) | [\w.~%+@-]*+[/\#?)] )  # a harmless scheme, or none
        (?: [^\s()\\] | \([^\s()\\]*+\) )*+                 # the address
        (?: [ ]"[^"\\\n]*+" )? \)                           # a title, and the end
    )
    """,
    re.VERBOSE,
)
_NESTING = r"(?:[ \t]*+(?:>|(?:[-+*]|\d{1,9}[.)])(?:[ \t]|$)))*+"
_LINE_MARKS = re.compile(rf"^(?P<indent>[ \t]*+)(?P<marks>{_NESTING})", re.MULTILINE)
_FENCE_OR_DEFINITION = re.compile(
    rf"""
    ^ (?P<marks> {_NESTING} [^\S\n]*+ )
    (?P<first> ~(?=~~) | \[ (?! [^\[\]\\]*+ \](?!:) ) )  # a bracket stays if it plainly closes, with no colon
    """,
    re.MULTILINE | re.VERBOSE,
)


def rewrite(text: str) -> str:
    """Markdown that renders as it was meant, except that tags, images and unsafe links show as text."""
    written: list[str] = []
    run: list[Prose] = []
    for block in markdown_blocks.split(text):
        if isinstance(block, Code):
            written += [*_prose(run), code_block("\n".join(block.lines), block.language, block.margin)]
            run = []
        else:
            run.append(block)
    return "\n".join([*written, *_prose(run)])


def _prose(run: list[Prose]) -> Iterator[str]:
    for _, group in groupby(run, key=lambda prose: not prose.line.strip(" \t")):
        adjacent = list(group)
        in_table = any(_TABLE_RULE.fullmatch(prose.line) for prose in adjacent)
        paragraphs: list[list[str]] = []
        for prose in adjacent:
            if in_table or not prose.continues or not paragraphs:
                paragraphs.append([])
            paragraphs[-1].append(prose.line)
        for lines in paragraphs:
            yield _line_starts(_inline("\n".join(lines), in_table))


def _line_starts(paragraph: str) -> str:
    """Keep prose from nesting too deep, opening a fence, or defining a link for the whole page."""
    paragraph = _LINE_MARKS.sub(_within_depth, paragraph)
    return _FENCE_OR_DEFINITION.sub(lambda found: found["marks"] + _entity(found["first"]), paragraph)


def _within_depth(found: re.Match[str]) -> str:
    marks = found["marks"]
    if marks and len(found[0].rstrip().expandtabs(TAB)) >= DEEPEST_COLUMN:
        return found["indent"] + _entity(marks[0]) + marks[1:]
    return found[0]


def _entity(character: str) -> str:
    return f"&#{ord(character)};"


def _inline(paragraph: str, in_table: bool) -> str:
    pieces, done = [], 0
    for start, end in _code_spans(paragraph):
        span = re.sub(r"\n[ \t]*", " ", paragraph[start:end])
        if in_table:  # cells are cut apart before code is looked for
            span = re.sub(r"\\[\\|]|\|", lambda found: r"\|" if found[0] == "|" else found[0], span)
        pieces += [_without_last_url(_words(paragraph[done:start])), span]
        done = end
    return "".join([*pieces, _words(paragraph[done:])])


def _code_spans(paragraph: str) -> Iterator[tuple[int, int]]:
    """The start and end of each code span, its backticks included."""
    runs = [run.span() for run in _BACKTICKS.finditer(paragraph)]
    ends_by_length: defaultdict[int, deque[int]] = defaultdict(deque)
    for start, end in runs:
        ends_by_length[end - start].append(end)
    done = 0
    for start, end in runs:
        ends_by_length[end - start].popleft()
        if start < done:
            continue
        before = paragraph[done:start]
        backslashes = len(before) - len(before.rstrip("\\"))
        opening = start + backslashes % 2
        closings = ends_by_length[end - opening]
        done = end
        if closings:
            done = closings[0]
            yield opening, done


def _words(text: str) -> str:
    """Prose outside code. Entities serve where backslashes would not: a bare URL can swallow a backslash."""
    text = _ESCAPE_OR_TAG.sub(_defused, text).replace("![", "!&#91;")
    return _UNSAFE_LINK.sub("]&#40;", text)


def _defused(found: re.Match[str]) -> str:
    if found["kept"]:
        return found[0]
    return "&#96;" if found[0].endswith("`") else "&lt;"


def _without_last_url(text: str) -> str:
    """A renderer that links bare URLs would take the backtick that follows for a part of one."""
    head, space, word = text.rpartition(" ")
    return head + space + word.replace("://", ":&#47;/").replace("www.", "www&#46;")
