"""Draws a captured terminal screen as SVG."""

import re
from typing import NamedTuple

import urwid
from urwid.display import canvas_to_svg

FONTS = "'DejaVu Sans Mono', Menlo, Consolas, monospace"


class Palette(NamedTuple):
    foreground: str
    background: str
    colours: dict[str, str]  # by urwid's names


def _colours(*values):
    names = ("dark red", "dark green", "dark magenta", "dark cyan", "light blue")
    return dict(zip(names, values, strict=True))


PALETTES = {
    "dark": Palette("#e2e4e8", "#16181d", _colours("#f47a72", "#62c073", "#c896f5", "#4cc2cc", "#74b4ff")),
    "light": Palette("#202327", "#ffffff", _colours("#c4262e", "#1b7c38", "#9038b8", "#127a85", "#2470d8")),
}


def draw(screen, columns, palette):
    """`screen` is text with its colour codes. It gets a margin, as in a terminal's window."""
    urwid.set_encoding("utf-8")
    text = urwid.ANSIText(screen.removesuffix("\n"), wrap="clip")
    canvas = urwid.CompositeCanvas(text.render((columns,)))
    canvas.pad_trim_left_right(1, 1)
    svg = canvas_to_svg(
        canvas,
        cell_width=9,
        cell_height=19,
        font_family=FONTS,
        foreground=palette.foreground,
        background=palette.background,
    )
    # Chromium keeps runs of spaces only if the text itself asks for that, and urwid asks on the root.
    svg = svg.replace("<text ", '<text xml:space="preserve" ')
    # urwid draws the sixteen colours as xterm does, and takes no others.
    ours = {_as_xterm_draws(name): colour for name, colour in palette.colours.items()}
    return re.sub('(?<==")#[0-9a-f]{6}(?=")', lambda found: ours.get(found[0], found[0]), svg)


def _as_xterm_draws(name):
    red, green, blue, *_background = urwid.AttrSpec(name, "default").get_rgb_values()
    return f"#{red:02x}{green:02x}{blue:02x}"
