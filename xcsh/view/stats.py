"""Totals by agent and by project, as tables with a bar beside each row."""

from typing import NamedTuple

from xcsh import paths
from xcsh.catalog import totals
from xcsh.catalog.totals import Total
from xcsh.sources.summary import Row
from xcsh.text import byte_size, count, one_line, rounded
from xcsh.view import cells
from xcsh.view.cells import Line

_MOST_PROJECTS = 12
_ONE_LINE_FROM = 59  # columns; below that, a row's figures go under its name
_NARROWEST_BAR, _WIDEST_BAR = 8, 40
_UNKNOWN, _AT_LEAST = "-", "+"
_HEADINGS = ("Sessions", "Size", "Tokens ", "Cost ")
_WIDTHS = (8, 7, 7, 9)


class _Entry(NamedTuple):
    name: str
    total: Total
    is_sum: bool = False  # it gets no bar, which would dwarf the others


class _Layout(NamedTuple):
    name_width: int
    bar_width: int
    on_one_line: bool
    block: str

    @classmethod
    def of(cls, entries: list[_Entry], columns: int, block: str) -> "_Layout":
        on_one_line = columns >= _ONE_LINE_FROM
        room = columns - 1 - (len(_aligned(_HEADINGS)) if on_one_line else 0)
        longest = max(cells.width(entry.name) for entry in entries)
        name_width = min(max(longest, len("Project")), room - max(_NARROWEST_BAR, room // 4))
        return cls(name_width, min(room - name_width, _WIDEST_BAR), on_one_line, block)


def tables(rows: list[Row], columns: int, *, ascii_only: bool) -> list[Line]:
    agents = [_Entry(one_line(agent), Total.of(its)) for agent, its in totals.by_agent(rows).items()]
    projects, whole = _projects(rows), Total.of(rows)
    agents.append(_Entry("all", whole, is_sum=True))
    layout = _Layout.of(agents + projects, columns, "#" if ascii_only else "█")
    lines = [*_table("Agent", agents, layout), [], *_table("Project", projects, layout), []]
    legend = "Bars count sessions."
    if min(whole.sessions_with_tokens, whole.sessions_with_cost) < len(rows):
        legend += f" {_UNKNOWN} is not recorded; {_AT_LEAST} is recorded for only some sessions."
    return lines + cells.wrap([("note", legend)], columns)


def _projects(rows: list[Row]) -> list[_Entry]:
    groups = list(totals.by_project(rows).items())
    shown = len(groups) if len(groups) <= _MOST_PROJECTS + 1 else _MOST_PROJECTS
    entries = [
        _Entry(one_line(paths.tilde(cwd)) or "(unknown)", Total.of(its)) for cwd, its in groups[:shown]
    ]
    if tail := groups[shown:]:
        rest = Total.of([row for _, its in tail for row in its])
        entries.append(_Entry(count(len(tail), "other"), rest, is_sum=True))
    return entries


def _table(title: str, entries: list[_Entry], layout: _Layout) -> list[Line]:
    lines = _row(title, _HEADINGS, "", "bold", layout)
    most = max(entry.total.sessions for entry in entries if not entry.is_sum)
    for name, total, is_sum in entries:
        bar = "" if is_sum else layout.block * max(1, round(layout.bar_width * total.sessions / most))
        lines += _row(name, _figures(total), bar, "", layout)
    return lines


def _row(name: str, figures: tuple[str, ...], bar: str, style: str, layout: _Layout) -> list[Line]:
    name = cells.clip_start(name, layout.name_width)
    if layout.block.isascii():
        name = name.replace("…", "~")
    name = cells.pad(name, layout.name_width)
    if layout.on_one_line:
        return [[(style, name + _aligned(figures)), ("code", f" {bar}")]]
    return [[(style, name), ("code", f" {bar}")], [(style, _aligned(figures))]]


def _aligned(figures: tuple[str, ...]) -> str:
    return "".join(f" {figure:>{width}}" for figure, width in zip(figures, _WIDTHS, strict=True))


def _figures(total: Total) -> tuple[str, ...]:
    tokens = cost = f"{_UNKNOWN} "
    if total.tokens is not None:
        tokens = rounded(total.tokens) + (_AT_LEAST if total.sessions_with_tokens < total.sessions else " ")
    if total.cost is not None:
        cost = _dollars(total.cost) + (_AT_LEAST if total.sessions_with_cost < total.sessions else " ")
    return f"{total.sessions:,}", byte_size(total.size), tokens, cost


def _dollars(cost: float) -> str:
    if 0 < cost < 0.005:
        return "<$0.01"
    return f"${cost:.2f}" if cost < 9999 else f"${rounded(cost)}"
