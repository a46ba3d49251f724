"""Lines of styled text, measured in terminal cells. The text must already be clean."""

from functools import cache

from xcsh import terminal

Span = tuple[str, str]  # style, text
Line = list[Span]

# style: SGR codes for colour and emphasis, and urwid's names for the same. Only the terminal's own colours.
STYLES = {
    "bold": ("", "1", "default,bold"),
    "italic": ("", "3", "default,italics"),
    "note": ("", "2", "default,faint"),
    "selected": ("", "7", "default,standout"),
    "match": ("", "1;4", "default,bold,underline"),
    "you": ("32", "1", "dark green,bold"),
    "agent": ("35", "1", "dark magenta,bold"),
    "code": ("36", "", "dark cyan"),
    "error": ("31", "1", "dark red,bold"),
    "added": ("32", "", "dark green"),
    "removed": ("31", "", "dark red"),
    "hunk": ("36", "", "dark cyan"),
    "link": ("", "4", "default,underline"),
    # Not yellow, which fades on a light ground, nor plain blue, which does on a dark one.
    # That leaves five colours, so the last agents differ from the others only by weight.
    "agent0": ("", "", "default"),
    "agent1": ("36", "", "dark cyan"),
    "agent2": ("32", "", "dark green"),
    "agent3": ("31", "", "dark red"),
    "agent4": ("94", "", "light blue"),
    "agent5": ("35", "", "dark magenta"),
    "agent6": ("36", "1", "dark cyan,bold"),
    "agent7": ("32", "1", "dark green,bold"),
    "agent8": ("31", "1", "dark red,bold"),
    "agent9": ("94", "1", "light blue,bold"),
}
AGENT_STYLES = [style for style in STYLES if style[-1].isdigit()]


@cache
def _cell_width(char: str) -> int:
    import unicodedata

    hidden = unicodedata.category(char) in ("Mn", "Me", "Cf") or not terminal.steady(char)
    return 0 if hidden or "\u1160" <= char <= "\u11ff" else 1 + (unicodedata.east_asian_width(char) in "WF")


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(map(_cell_width, text))


def line_width(line: Line) -> int:
    return sum([width(text) for _, text in line])


def fitting(text: str, start: int, cells: int) -> int:
    """Where the longest piece from `start` that fits in `cells` ends."""
    if 2 * (len(text) - start) <= cells:
        return len(text)
    piece = text[start : start + cells + 1]
    if piece.isascii():
        return start + min(len(piece), cells)
    for at in range(start, len(text)):
        cells -= _cell_width(text[at])
        if cells < 0:
            return at
    return len(text)


def clip(text: str, cells: int) -> str:
    if fitting(text, 0, max(cells, 0)) == len(text):
        return text
    return text[: fitting(text, 0, cells - 1)] + "…" if cells > 0 else ""


def clip_start(text: str, cells: int) -> str:
    """For a path, whose end says the most."""
    return clip(text[::-1], cells)[::-1]


def pad(text: str, cells: int) -> str:
    text = clip(text, cells)
    return text + " " * (cells - width(text))


def clip_line(line: Line, cells: int) -> Line:
    if line_width(line) <= cells:
        return line
    clipped = []
    for style, text in line:
        clipped.append((style, clip(text, cells)))
        cells -= width(clipped[-1][1])
    return clipped


def spread(left: Line, right: str, cells: int) -> Line:
    """`right` goes at the far end, if there is room."""
    gap = cells - line_width(left) - width(right)
    return [*left, ("", " " * gap), ("note", right)] if gap > 1 else left


def breaks(text: str, cells: int) -> list[int]:
    """Where each row of a wrapped line ends. Linear, even without spaces."""
    ends: list[int] = []
    start = 0
    while start < len(text) or not ends:
        end = max(fitting(text, start, max(cells, 1)), min(start + 1, len(text)))
        if end < len(text):
            end = text.rfind(" ", start + (end - start) // 3, end) + 1 or end
        ends.append(start := end)
    return ends


def wrap(line: Line, cells: int) -> list[Line]:
    if 2 * sum([len(text) for _, text in line]) <= cells:
        return [line]
    rows: list[Line] = []
    spans, start = iter(line), 0
    style, text, used = "", "", 0
    for end in breaks("".join(text for _, text in line), cells):
        rows.append([])
        while start < end:
            if used == len(text):
                (style, text), used = next(spans), 0
            piece = text[used : used + end - start]
            rows[-1].append((style, piece))
            start, used = start + len(piece), used + len(piece)
    return rows


def render(line: Line, *, styled: bool) -> str:
    """For writing straight to a terminal; with `styled` false there is no escape code."""
    if not styled:
        return "".join([text for _, text in line]).rstrip()
    parts = []
    for style, text in line:
        colour, emphasis, _ = STYLES.get(style, ("", "", ""))
        codes = ";".join(filter(None, (colour if colour and terminal.has_colour() else "", emphasis)))
        parts.append(f"\x1b[{codes}m{text}\x1b[m" if codes and text else text)
    return "".join(parts)
