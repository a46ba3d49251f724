"""Stored text made safe to show, and the small phrases that describe it."""

import re
import time

# Patterns stay strings: most text is printable and never pays for compiling them.
_ESCAPES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P_^][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\))"
_CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]"
_PLAIN_ASCII = b"\t\n" + bytes(range(0x20, 0x7F))
_END_OF_9999 = 253_402_300_799
_CLOCK_SKEW = 300  # seconds, as between a machine and its file server


def clean(text: str) -> str:
    """Drop escape sequences, control and bidi characters. Newlines and tabs stay."""
    if text.isprintable() or _without_plain_ascii(text).isprintable():
        return text
    text = re.sub(f"{_ESCAPES}|{_CONTROLS}", "", text)
    text = text.replace("\u2028", "\n").replace("\u2029", "\n")
    return text.encode(errors="replace").decode()


def _without_plain_ascii(text: str) -> str:
    """Bytes are gone through several times as fast as characters."""
    return (
        text.encode("utf-8", "surrogatepass").translate(None, _PLAIN_ASCII).decode("utf-8", "surrogatepass")
    )


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def first_line(text: str, limit: int = 200) -> str:
    """The first line that says something, in at most `limit` characters."""
    line = " ".join(clean(text[: limit * 8 + 1000]).lstrip().partition("\n")[0].split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def fold(text: str) -> str:
    """The form in which text is compared: case and Unicode form do not count, nor the dot on an i."""
    if text.isascii():
        return text.lower()
    import unicodedata

    return unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i").replace("\u0131", "i")


def as_name(text: str) -> str:
    """The form in which names are compared."""
    return fold(one_line(text))


def holding_all(query: str, folded: list[str]) -> list[int]:
    """The positions of the folded texts that hold every word of the query."""
    words = fold(query).split()
    return [index for index, text in enumerate(folded) if all(word in text for word in words)]


def is_yes(answer: str) -> bool:
    return answer.strip().lower() in ("y", "yes")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def lies_ahead(moment: float) -> bool:
    """Whether a date is in the future, and so says nothing of how recent a file is."""
    return moment > time.time() + _CLOCK_SKEW


def rounded(number: float, units: tuple[str, ...] = ("", "k", "M", "B", "T")) -> str:
    """At most three digits, in steps of a thousand: 950, 1.2k, 34M."""
    step = 0
    while number >= 999.5 and step < len(units) - 1:
        number, step = number / 1000, step + 1
    decimals = 1 if step and number < 9.95 else 0
    return f"{number:.{decimals}f}{units[step]}"


def byte_size(size: int) -> str:
    return rounded(size, (" B", " kB", " MB", " GB", " TB"))


def age(moment: float) -> str:
    seconds = time.time() - moment
    for unit, length in (("y", 31_536_000), ("mo", 2_592_000), ("d", 86_400), ("h", 3600), ("m", 60)):
        if seconds >= length:
            return f"{int(seconds // length)}{unit} ago"
    return "just now"


def iso_time(moment: float) -> str:
    seconds, millis = divmod(round(min(max(moment, 0), _END_OF_9999) * 1000), 1000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{millis:03}Z"


def parse_time(text: str, default: float = 0.0) -> float:
    import datetime  # 1.5 ms, which a completion is spared

    try:
        return datetime.datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError):
        return default
