"""What the user typed, which is not always what the agent stored."""

import re

from xcsh.fields import Record, mapping, string, text_of

_SKILL_END = "\n</skill>"
_FILE_END = "</file>\n"


def typed(record: Record) -> str:
    """The user's own words in an entry, or "" if it is no prompt."""
    message = mapping(record.get("message")) if record.get("type") == "message" else record
    if message.get("role") == "user":
        return without_expansions(text_of(message))
    if message.get("customType") == "skill-prompt" and message.get("attribution") == "user":
        details = mapping(message.get("details"))
        return _skill_command(string(details.get("name")), string(details.get("args")))
    return ""


def names_a_session(prompt: str) -> bool:
    """A bare command, such as `/mode`, says nothing about one."""
    is_bare_command = prompt.startswith("/") and re.fullmatch(r"/[\w:.-]+\s*", prompt)
    return bool(prompt) and not prompt.isspace() and not is_bare_command


def without_expansions(text: str) -> str:
    """pi puts a skill's whole text, and each file that was given as `@FILE`, before the user's words."""
    if not text.startswith("<"):
        return "" if text.isspace() else text
    if text.startswith('<skill name="') and _SKILL_END in text:
        name = text.split('"', 2)[1]
        return _skill_command(name, text.partition(_SKILL_END)[2].strip())
    start = 0
    mentions = []
    while text.startswith('<file name="', start) and (end := text.find(_FILE_END, start)) >= 0:
        mentions.append("@" + text[start:end].split('"', 2)[1])
        start = end + len(_FILE_END)
    return text[start:] if text[start:].strip() else " ".join(mentions)


def _skill_command(name: str, words: str) -> str:
    return f"/skill:{name} {words}".strip() if name else words
