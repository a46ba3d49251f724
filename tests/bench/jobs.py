"""What is timed, against whom, and the goals. Braces in a line are filled from the store's manifest."""

import shlex
from pathlib import Path

from . import chores, measures
from .job import Job, Row, Trial
from .measures import command, entered, keystrokes, ready, visible
from .server import FIRST

WITH_PI = ("pi", "mixed")  # where the sessions that jobs name are pi's, which xcsh itself can carry on
IN_FILES = ("pi", "claude", "codex", "mixed")
BARE = Trial(command, "python -c pass", label="bare Python")
EMPTY_SCREEN = shlex.quote(str(Path(__file__).with_name("empty_screen.py")))
URWID = Trial(ready, f"python -P {EMPTY_SCREEN}", label="empty urwid")
MEMORY = Row(unit="MB")
WORST = Row(unit="ms, worst")
DONE = Row(unit="ms, done")
OPEN_MEMORY = Row(None, {"1k": 150, "10k": 150}, "MB")
BIG, PICK = "xcsh --resume {big[path]}", "xcsh pick --all"


def on_pi(at_1k, at_10k=None):
    return {"pi-1k": at_1k, "pi-10k": at_10k or at_1k}


def takes_keys(name, args, goal, *expected, cold=False):
    ours, theirs = Trial(ready, f"xcsh {args}", *expected, cold=cold), Trial(ready, f"pi {args}", *expected)
    return Job(name, ours, Row(theirs, goal), Row(URWID), kinds=WITH_PI)


def search(name, query, expected, goal=None, *, cold=False, measure=command, kinds=None):
    rival = Trial(measure, f"fr --json --limit 50 {query}", expected, cold=cold)
    ours = Trial(measure, f"xcsh search --all --json --limit 50 {query}", expected, cold=cold)
    return Job(name, ours, Row(rival, goal), kinds=kinds)


def typing(name, goal, *args):
    goals = {"1k": goal, "10k": goal, "chinese": 33, "chinese10k": 33}
    trial = Trial(keystrokes, PICK, *args)
    return Job(f"Keystroke, {name}", trial, Row(None, goals), WORST, Row(unit="ms, all hits"))


def opened_at_hit(role, label=None):
    hit, beside = f"{{{role}[hit]}}", f"{{{role}[beside_hit]}}"
    return Trial(measures.at_hit, "xcsh --resume", hit, beside, "▌", label=label)


def at_hit_beside_pi(agent, role):
    rival = Row(opened_at_hit("big", "pi's format"), {"1k": 1 / 2, "10k": 1 / 2})
    return Job(f"Open at its hit, {agent}", opened_at_hit(role), rival, OPEN_MEMORY, kinds=["mixed"])


def simply(args, expected, name=None, kinds=None):
    return Job(name or args, Trial(command, f"xcsh {args}", expected), kinds=kinds)


def on_both_sizes(name, measure, line, *args, rows=(), kinds=None):
    """A job for the 500 kB session and one for the largest, which stand in for SESSION."""
    return [
        Job(
            f"{name}, {size}",
            Trial(measure, line.replace("SESSION", role), *(arg.replace("SESSION", role) for arg in args)),
            *rows,
            kinds=kinds,
        )
        for role, size in (("medium", "500 kB"), ("big", "big session"))
    ]


def in_session(name, measure, *args, rows=()):
    return on_both_sizes(name, measure, "xcsh --resume {SESSION[path]}", *args, rows=rows, kinds=WITH_PI)


PLANTED, TOOLED, END = "{planted[id]}", "{tooled[id]}", "{SESSION[marker]}"
PI_BIG = Trial(ready, "pi --session {big[path]}", "{big[marker]}")
FIRST_SEARCH = on_pi(1.3) | dict.fromkeys(("claude-1k", "claude-10k", "codex-1k", "codex-10k"), 2)
PEERS = [
    search("First search, no cache", "{word}", PLANTED, FIRST_SEARCH, cold=True),
    search("Warm search", "{word}", PLANTED, on_pi(0.7, 2)),
    search(
        "Search after one session grew",
        "{grown_word}",
        "{medium[id]}",
        on_pi(1, 2),
        measure=chores.grown,
        kinds=IN_FILES,
    ),
    Job(
        "Picker's first rows",
        Trial(visible, PICK, "{newest[name]}"),
        Row(Trial(visible, "fr --no-images", "{newest[name]}"), on_pi(0.33)),
    ),
    takes_keys("Picker takes keys", "--resume", on_pi(2.2)),
    takes_keys("-c takes keys", "--continue", on_pi(3), "{newest[marker]}"),
    Job(
        "Resume by id",
        Trial(ready, "xcsh --resume {old[id]}", "{old[marker]}"),
        Row(Trial(ready, "pi --session {old[id]}", "{old[marker]}"), on_pi(4)),
        kinds=WITH_PI,
    ),
    Job(
        "Open the big session",
        Trial(ready, BIG, "{big[marker]}"),
        Row(PI_BIG, on_pi(15)),
        OPEN_MEMORY,
        Row(PI_BIG, None, "MB"),
        kinds=WITH_PI,
    ),
]

RG = "rg -il -uuu -g *.jsonl -g opencode.db -g crush.db {tool_word} {home}"
SCALE = [
    # Those without a cache come first and together, so that it is filled again only once.
    takes_keys("Welcome takes keys, no cache", "", None, cold=True),
    takes_keys("Picker takes keys, no cache", "--resume", None, cold=True),
    takes_keys("-c takes keys, no cache", "--continue", None, "{newest[marker]}", cold=True),
    Job(
        "First read",
        Trial(chores.first_read, "xcsh search --all {word}", "{planted[name]}", cold=True),
        Row(None, {"1k": 200, "10k": 200}, "MB"),
        Row(None, 1000, "ms silent"),
        Row(unit="ms to stop"),
        Row(None, {"10k": 75}, "% left after half"),
    ),
    takes_keys("Welcome takes keys", "", None),
    search("Search with a typo", "{typo}", PLANTED),
    search("Search for a common word", "{common}", '"id"'),
    Job(
        "Search in:tools",
        Trial(command, "xcsh search --all --json 'in:tools {tool_word}'", TOOLED),
        Row(Trial(command, RG, "{tooled[path]}", label="rg -il"), {"1k": 1 / 3, "10k": 1 / 3}),
    ),
    Job(
        "in:tools in the picker",
        Trial(measures.queried, PICK, "in:tools {tool_word}", "{tooled[name]}"),
        Row(),
        DONE,
    ),
    Job("Open at its hit", opened_at_hit("big"), Row(), OPEN_MEMORY),
    at_hit_beside_pi("Claude Code", "big_claude"),
    at_hit_beside_pi("Codex", "big_codex"),
    Job("Picker's memory", Trial(measures.loaded, PICK, "{word}"), Row(None, {"10k": 120}, "MB")),
    Job("An agent that is not installed", Trial(chores.absent_agents, "xcsh list"), Row(None, 1, "ms each")),
]

KEYSTROKES = [
    typing("common word", 16, "{common}"),
    typing("rare word", 16, "{word}", "{planted[name]}"),
    typing("typo", 33, "{typo}", "{planted[name]}"),
    Job(
        "Complete an id",
        Trial(command, "xcsh __complete zsh --resume ''", "{newest[name]}"),
        Row(BARE, {"1k": 1 / 3, "10k": 1 / 3}),
    ),
]

REMOVAL = Row(), Row(unit="ms, restore")
COMMANDS = [
    simply("list", "{old[name]}"),
    simply("list --repo", "{old[name]}"),
    simply("list --all --json", "{old[id]}"),
    simply("list --all --tsv", "{old[id]}"),
    simply("search --repo --tsv {word}", PLANTED, "search --repo --tsv"),
    simply("search --all --json edited:{edited}.py", TOOLED, "search edited:"),
    simply("search --all --json ran:{ran}", TOOLED, "search ran:"),
    Job("edited: in the picker", Trial(measures.queried, PICK, "edited:{edited}.py", "{tooled[name]}")),
    Job("ran: in the picker", Trial(measures.queried, PICK, "ran:{ran}", "{tooled[name]}")),
    Job("pick --plain", Trial(visible, f"{PICK} --plain", "{newest[name]}")),
    simply("stats", "shop"),
    Job("mark", Trial(chores.marking, "xcsh mark {old[id]}", "{old[id]}"), Row(BARE)),
    *on_both_sizes("show", command, "xcsh show {SESSION[id]}", END),
    *on_both_sizes("show --json", command, "xcsh show --json {SESSION[id]}", END),
    *on_both_sizes("diff", command, "xcsh diff {SESSION[id]}", "@@"),
    *on_both_sizes("export md", command, "xcsh export {SESSION[id]} --format md", END),
    *on_both_sizes("export html", command, "xcsh export {SESSION[id]} --format html", END),
    *on_both_sizes("convert to pi", command, "xcsh convert {SESSION[id]} --to pi", kinds=("claude", "codex")),
    *on_both_sizes("convert to claude", command, "xcsh convert {SESSION[id]} --to claude", kinds=WITH_PI),
    *on_both_sizes("import", command, "xcsh import {SESSION[path]}", kinds=WITH_PI),
    *on_both_sizes("rename", command, "xcsh rename {SESSION[id]} renamed", kinds=WITH_PI),
    Job("rm of 200", Trial(chores.removing, "xcsh rm"), *REMOVAL, kinds=WITH_PI),
    Job("rm of 200 in the picker", Trial(chores.removing_marked, "xcsh --resume"), *REMOVAL, kinds=WITH_PI),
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
SESSION = [
    Job(
        "Switch to a 500 kB session",
        Trial(entered, "xcsh --continue", "/resume {medium[id]}", "{medium[marker]}"),
        Row(goal=50),
        kinds=WITH_PI,
    ),
    *on_both_sizes("fork", ready, "xcsh --fork {SESSION[id]}", END, kinds=WITH_PI),
    *in_session("/tree", entered, "/tree", "Tree"),
    *in_session("Page up", measures.scrolling, rows=(Row(), WORST)),
    *(
        Job(f"Reader: {name}", Trial(measures.jumping, BIG, *keys), Row(goal=16), DONE, kinds=WITH_PI)
        for name, keys in JUMPS.items()
    ),
    *on_both_sizes("Line mode", visible, "xcsh --plain --resume {SESSION[path]}", END, kinds=WITH_PI),
    *in_session("First prompt", entered, "go on", FIRST, rows=(Row(), MEMORY)),
    Job(
        "Streamed token, big session",
        Trial(measures.streaming, BIG),
        # The cost should not grow at all; the margin is for noise.
        Row(
            Trial(measures.streaming, "xcsh --resume {newest[path]}", label="a small session"), 0.8, "µs CPU"
        ),
        kinds=WITH_PI,
    ),
]

GROUPS = {"peers": PEERS, "scale": SCALE, "keystrokes": KEYSTROKES, "commands": COMMANDS, "session": SESSION}
