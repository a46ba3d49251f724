"""The Markdown that can be written without parsing any: literal lines, code blocks and plain prose."""

import html
import re

TAB = 4
_MARKUP = r"[\\*~#\[\]]|(?<![^\W_])_|_(?![^\W_])"
_PLAIN = r"""
    (?: (?: ```[a-z]*+ \n (?: [^`]++ | `(?!``) )++ (?<=\n) ```   # a closed block at the margin
          | (?: [-*][ ] | \d\.[ ] )?                            # or a line with one bullet at most,
            (?! [ \t>+-] | \*[ \t] | \d+[.)] )                  # no indent or further mark,
            (?: [^\n`<\[\]\\|~]++ | `[^\n`|]++`(?!`) )*+        # and only words and code spans
        ) \n
    )*+
"""


def literal(line: str) -> str:
    """One line that reads as it was written, for use after a heading's or an emphasis's mark."""
    return re.sub(_MARKUP, r"\\\g<0>", html.escape(line, quote=False)).replace("`", "&#96;")


def code_block(text: str, language: str = "", margin: str = "") -> str:
    """Text as code. All lines share one margin, so it is a fenced block or, if too deep, indented code."""
    fence = "```"
    if fence in text:
        fence = max(re.findall("`+", text), key=len) + "`"
    block = f"{fence}{language}\n{text}\n{fence}" if text else f"{fence}{language}\n{fence}"
    if margin:
        block = margin + block.replace("\n", "\n" + margin)
    if margin.count(" ") >= TAB:
        return "\n" + block  # indented code cannot interrupt a paragraph
    return block


def is_plain(text: str) -> bool:
    """Whether it is quick to see that the text is safe as it stands. Most replies are."""
    has_bare_url = "://" in text or "www." in text  # it could swallow the backtick of a code span
    return not has_bare_url and re.fullmatch(_PLAIN, text + "\n", re.VERBOSE) is not None
