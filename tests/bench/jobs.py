"""What is timed, against whom, and the goals. Braces in a line are filled from the store's manifest."""

import shlex
from collections import namedtuple
from pathlib import Path

from .measures import command, entered, jumping, keystrokes, loaded, ready, scrolling, streaming, visible
from .server import FIRST


class Trial:
    """One way to run one program. A cold trial starts without that program's cache."""

    def __init__(self, measure, line, *args, cold=False, label=None):
        self.measure, self.line, self.args, self.cold = measure, line, args, cold
        self.program = line.split()[0]
        self.label = label or self.program


# One row of the table. `limit` caps xcsh's figure, or its ratio to the rival's if there is one.
# It may be a dict by store; None only reports.
Row = namedtuple("Row", "rival limit unit", defaults=[None, None, "ms"])
BASELINE_LIMIT = 1.1


class Job:
    def __init__(self, name, trial, *rows):
        self.name, self.trial, self.rows = name, trial, rows or [Row()]

    def with_baseline(self):
        """This job, with a row for each of its units against the same trial on another xcsh."""
        ours = self.trial
        line = "baseline" + ours.line.removeprefix("xcsh")
        baseline = Trial(ours.measure, line, *ours.args, cold=ours.cold)
        units = dict.fromkeys(row.unit for row in self.rows)
        return Job(self.name, ours, *self.rows, *(Row(baseline, BASELINE_LIMIT, unit) for unit in units))


BARE = Trial(command, "python -c pass", label="bare Python")
EMPTY_SCREEN = shlex.quote(str(Path(__file__).with_name("empty_screen.py")))
URWID = Trial(ready, f"python -P {EMPTY_SCREEN}", label="empty urwid")
MEMORY = Row(unit="MB")
WORST = Row(unit="ms, worst")
KEYSTROKE = (
    Row(limit={"1k": 16, "10k": 50}),
    Row(None, {"1k": 30, "10k": 100}, "ms, worst"),
    Row(unit="ms, all hits"),
)
BIG = "xcsh --resume {big[path]}"


def with_and_without_cache(name, args, *expected):
    rows = Row(Trial(ready, f"pi {args}", *expected), 1 / 2), Row(URWID, {"1k": 1.4})
    return [
        Job(name, Trial(ready, f"xcsh {args}", *expected), *rows),
        Job(f"{name}, no cache", Trial(ready, f"xcsh {args}", *expected, cold=True), *rows),
    ]


def search(name, query, role, limit, cold=False):
    found = f"{{{role}[id]}}"
    rival = Trial(command, f"fr --json --limit 50 {query}", found, cold=cold)
    ours = Trial(command, f"xcsh search --all --json --limit 50 {query}", found, cold=cold)
    return Job(name, ours, Row(rival, limit))


def on_both_sizes(name, measure, line, *args, rows=()):
    """A job for the 500 kB session and one for the largest, which stand in for SESSION."""
    return [
        Job(
            f"{name}, {size}",
            Trial(measure, line.replace("SESSION", role), *(arg.replace("SESSION", role) for arg in args)),
            *rows,
        )
        for role, size in (("medium", "500 kB"), ("big", "big session"))
    ]


TOP, FIND = "\x1b<", "\x1bs"
JUMPS = {  # the keys before, the key that is timed, and what it must show
    "keystroke": ("", "x", "x"),
    "prompt": ("", "\x1b{", "▌"),
    "code": ("", "\x1b(", "▌"),
    "top": ("", TOP, "▌"),
    "bottom": (TOP, "\x1b>", "{big[marker]}"),
    "expand one": ("", "\x1bt", "▾"),
    "expand all": ("", "\x0f", ""),
    "near match": (FIND + "{common}", "\r", "▌"),
    "far match": (TOP + FIND + "{big[marker]}", "\r", "{big[marker]}"),
    "no match": (FIND + "qqqzzz", "\r", "No match"),
}
PI_BIG = Trial(ready, "pi --session {big[path]}", "{big[marker]}")
JOBS = [
    *with_and_without_cache("Welcome takes keys", ""),
    *with_and_without_cache("Picker takes keys", "--resume"),
    *with_and_without_cache("--continue takes keys", "--continue", "{newest[marker]}"),
    Job(
        "Picker's first rows",
        Trial(visible, "xcsh pick --all", "{newest[name]}"),
        Row(Trial(visible, "fr --no-images", "{newest[name]}"), 1 / 2),
    ),
    Job(
        "Resume an old session by id",
        Trial(ready, "xcsh --resume {old[id]}", "{old[marker]}"),
        Row(Trial(ready, "pi --session {old[id]}", "{old[marker]}"), 1 / 3),
    ),
    Job(
        "Open the big session",
        Trial(ready, BIG, "{big[marker]}"),
        Row(PI_BIG, 1 / 10),
        Row(URWID, {"1k": 2.5, "10k": 2.5}),
        Row(None, {"1k": 150, "10k": 150}, "MB"),
        Row(PI_BIG, None, "MB"),
    ),
    search("Search all, no cache", "{word}", "planted", 1 / 2, cold=True),
    search("Search all, warm", "{word}", "planted", {"1k": 1.5, "10k": 1 / 2}),
    search("Search all, typo", "{typo}", "planted", None),
    Job(
        "Search all, common word",
        Trial(command, "xcsh search --all --json --limit 50 {common}", '"id"'),
        Row(Trial(command, "fr --json --limit 50 {common}", '"id"')),
    ),
    Job("Search in:tools", Trial(command, "xcsh search --all --json 'in:tools {tool_word}'", "{tooled[id]}")),
    Job(
        "Complete an id",
        Trial(command, "xcsh __complete zsh --resume ''", "{newest[name]}"),
        Row(BARE, {"1k": 3, "10k": 4}),
    ),
    Job("Keystroke, common word", Trial(keystrokes, "xcsh pick --all", "{common}"), *KEYSTROKE),
    Job(
        "Keystroke, rare word", Trial(keystrokes, "xcsh pick --all", "{word}", "{planted[name]}"), *KEYSTROKE
    ),
    Job("Keystroke, typo", Trial(keystrokes, "xcsh pick --all", "{typo}", "{planted[name]}"), *KEYSTROKE),
    Job(
        "Picker's memory",
        Trial(loaded, "xcsh pick --all", "{word}"),
        Row(None, {"10k": 120}, "MB"),
    ),
    Job(
        "Switch to a 500 kB session",
        Trial(entered, "xcsh --continue", "/resume {medium[id]}", "{medium[marker]}"),
        Row(limit=50),
    ),
    Job("list", Trial(command, "xcsh list", "{old[name]}")),
    Job("list --all --json", Trial(command, "xcsh list --all --json", "{old[id]}")),
    *on_both_sizes("show", command, "xcsh show {SESSION[id]}", "{SESSION[marker]}"),
    *on_both_sizes("show --json", command, "xcsh show --json {SESSION[id]}", "{SESSION[marker]}"),
    *on_both_sizes("export md", command, "xcsh export {SESSION[id]} --format md", "{SESSION[marker]}"),
    *on_both_sizes("export html", command, "xcsh export {SESSION[id]} --format html", "{SESSION[marker]}"),
    *on_both_sizes("fork", ready, "xcsh --fork {SESSION[id]}", "{SESSION[marker]}"),
    *on_both_sizes("import", command, "xcsh import {SESSION[path]}"),
    *on_both_sizes("rename", command, "xcsh rename {SESSION[id]} renamed"),
    *on_both_sizes("/tree", entered, "xcsh --resume {SESSION[path]}", "/tree", "Tree"),
    *on_both_sizes("Page up", scrolling, "xcsh --resume {SESSION[path]}", rows=(Row(), WORST)),
    *(
        Job(f"Reader: {name}", Trial(jumping, BIG, *keys), Row(limit=16), Row(unit="ms, done"))
        for name, keys in JUMPS.items()
    ),
    *on_both_sizes("Line mode", visible, "xcsh --plain --resume {SESSION[path]}", "{SESSION[marker]}"),
    *on_both_sizes(
        "First prompt", entered, "xcsh --resume {SESSION[path]}", "go on", FIRST, rows=(Row(), MEMORY)
    ),
    Job(
        "Streamed token, big session",
        Trial(streaming, BIG),
        # The cost should not grow at all; the margin is for noise.
        Row(Trial(streaming, "xcsh --resume {newest[path]}", label="xcsh, small session"), 1.25, "µs CPU"),
    ),
]
