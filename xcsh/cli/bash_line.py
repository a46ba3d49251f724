"""The line that bash is completing, read and answered in its own quoting. Nothing in it is evaluated.

zsh and fish hand over words, and quote what they insert. bash cuts words at `=` and `:`, and inserts a reply
as it is. So its script runs `xcsh __complete readline LINE REPLACED MODE`, where REPLACED is the end of the
line that a reply takes the place of.
"""

from typing import NamedTuple

_ESCAPED_IN_DOUBLE_QUOTES = '$`"\\'


class Line(NamedTuple):
    text: str
    words: list[str]  # unquoted, and without redirections; the last is being typed, and may be empty
    open_quote: str
    is_redirecting: bool  # whether the last word follows `<` or `>`


def read(text: str) -> Line:
    words: list[str] = []
    word = quote = ""
    is_escaped = is_redirecting = False
    for character in text:
        if is_escaped:
            if quote and character not in _ESCAPED_IN_DOUBLE_QUOTES:
                word += "\\"
            word, is_escaped = word + character, False
        elif character == "\\" and quote != "'":
            is_escaped = True
        elif character == quote:
            quote = ""
        elif quote or character not in "'\" \t\n<>&":
            word += character
        elif character in "'\"":
            quote = character
        else:
            is_operator = character in "<>&"
            is_descriptor = is_operator and word.isdecimal()  # the 2 of `2>`
            if word and not is_redirecting and not is_descriptor:
                words.append(word)
            is_redirecting = is_operator or (is_redirecting and not word)
            word = ""
    return Line(text, [*words, word], quote, is_redirecting)


def reply(line: Line, replaced: str, word: str, *, ends: bool) -> str:
    """What to put in place of `replaced` to make the last word `word`, and if it `ends`, to close it."""
    kept = read(line.text.removesuffix(replaced)).words[-1]
    quote = line.open_quote
    text = "".join(_quoted(character, quote) for character in word[len(kept) :])
    if quote and text.startswith(quote):
        text = quote + text  # readline takes the first for the one that was typed
    if ends:
        text += quote or " "
    return text


def _quoted(character: str, open_quote: str) -> str:
    if open_quote == "'":
        return "'\\''" if character == "'" else character
    if open_quote == '"':
        if character == "!":  # a backslash would stop history expansion, but stay
            return '"\\!"'
        return f"\\{character}" if character in _ESCAPED_IN_DOUBLE_QUOTES else character
    is_plain = character.isalnum() or not character.isascii() or character in "-_./:=@%+,"
    return character if is_plain else f"\\{character}"
