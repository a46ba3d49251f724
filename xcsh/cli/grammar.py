"""The command line as two tables, which parsing, `--help` and completion all read.

argparse would double the time of a completion.
"""

from typing import NamedTuple

from xcsh.config import LEVELS
from xcsh.errors import UsageError
from xcsh.runtime.options import Options


class Flag(NamedTuple):
    other_spellings: tuple[str, ...]
    field: str  # of Options
    value: str  # in brackets if it is optional
    does: str


class Command(NamedTuple):
    arguments: tuple[str, ...]
    flags: tuple[str, ...]  # besides those that go with every command
    does: str


FLAGS = {
    "--continue": Flag(("-c",), "continue_last", "", "continue this terminal's last session"),
    "--resume": Flag(("-r", "--session"), "resume", "[TARGET]", "open that session, or the picker"),
    "--fork": Flag((), "fork", "TARGET", "open a copy of that session, in this project"),
    "--print": Flag(("-p",), "prompt", "PROMPT", "take one turn and print the reply"),
    "--no-session": Flag((), "no_session", "", "save nothing"),
    "--model": Flag((), "model", "PROVIDER/ID", "use this model"),
    "--thinking": Flag((), "thinking", "LEVEL", "use this thinking level"),
    "--yes": Flag((), "yes", "", "do not ask before a tool runs, or before a purge"),
    "--cd": Flag((), "cd", "", "work in the session's own folder, if that is not this one"),
    "--recover": Flag((), "recover", "", "make a session at a path that is missing or has no header"),
    "--version": Flag((), "version", "", "print the version"),
    "--all": Flag((), "all", "", "every project"),
    "--repo": Flag((), "repo", "", "this git repository, with its subfolders and worktrees"),
    "--limit": Flag((), "limit", "N", "at most N sessions"),
    "--json": Flag((), "json", "", "print JSON"),
    "--tsv": Flag((), "tsv", "", "print tab-separated values, the id first"),
    "--format": Flag((), "format", "FORMAT", "md, html or jsonl"),
    "--to": Flag((), "to", "AGENT", "the agent to convert for"),
    "--in": Flag((), "in_agent", "AGENT", "carry on a copy in this agent"),
    "--output": Flag(("-o",), "output", "FILE", "write to this new file"),
    "--entry": Flag((), "entry", "ID", "print the whole branch that holds this entry, and mark it"),
    "--stat": Flag((), "stat", "", "list the files, without their diffs"),
    "--list": Flag((), "list", "", "list what is in the trash"),
    "--batch": Flag((), "batch", "", "also bring back those that were deleted with it"),
    "--dry-run": Flag((), "dry_run", "", "list what would go, and delete nothing"),
    "--session-dir": Flag((), "session_dir", "DIR", "use this one folder in place of all stores"),
    "--plain": Flag((), "plain", "", "line mode, with no escape codes"),
    "--help": Flag(("-h",), "help", "", "print this help"),
}
_EVERYWHERE = ("--session-dir", "--plain", "--help")
_LISTING = ("--all", "--repo", "--limit", "--json", "--tsv")
_ONE_OF = (("--continue", "--resume", "--fork"), ("--all", "--repo"), ("--json", "--tsv"))

COMMANDS = {
    "": Command(
        (), tuple(FLAGS)[: tuple(FLAGS).index("--all")], "start a new session, with the welcome list"
    ),
    "list": Command((), _LISTING, "list this project's sessions"),
    "search": Command(("QUERY...",), _LISTING, "list the sessions that match, best first"),
    "show": Command(("TARGET",), ("--json", "--entry"), "print a session"),
    "diff": Command(("TARGET",), ("--stat",), "print the edits that a session made, by file"),
    "pick": Command((), ("--all", "--repo"), "choose a session and print its path"),
    "open": Command(
        ("[TARGET]",),
        ("--continue", "--all", "--repo", "--in"),
        "open a session in the agent that owns it",
    ),
    "mark": Command(("TARGET",), (), "make a session this terminal's, for --continue"),
    "convert": Command(("TARGET",), ("--to", "--json"), "copy a conversation into another agent's store"),
    "import": Command(("FILE",), (), "copy a session file into this project"),
    "export": Command(("TARGET",), ("--format", "--output"), "write a session as Markdown, HTML or JSONL"),
    "rename": Command(("TARGET", "NAME..."), (), "name a session"),
    "pin": Command(("TARGET",), (), "keep a session at the top of the list"),
    "unpin": Command(("TARGET",), (), "undo pin"),
    "rm": Command(("TARGET...",), ("--dry-run",), "move sessions to the trash; - reads targets from stdin"),
    "restore": Command(
        ("[DELETED]",), ("--list", "--batch"), "bring back a deleted session, or all of the last rm"
    ),
    "purge": Command((), ("--yes",), "empty the trash"),
    "stats": Command((), ("--json",), "add up sessions, size, tokens and cost"),
    "move": Command(("OLD", "NEW"), (), "relink the sessions of a renamed project"),
    "init": Command(("PROGRAM",), (), "print a hook for an agent, or the Emacs package"),
    "completions": Command(("SHELL",), (), "print the completion script for bash, zsh or fish"),
    "man": Command((), (), "show the manual"),
}
_CHOICES = {"LEVEL": LEVELS, "FORMAT": ("md", "html", "jsonl"), "SHELL": ("bash", "zsh", "fish")}


def choices_for(name: str) -> tuple[str, ...]:
    """The words that an argument can be; none if it can be any. Few commands need the sources' tables."""
    if name == "AGENT":
        from xcsh.sources import writers

        return writers.AGENTS
    if name == "PROGRAM":
        from xcsh.sources.hooks import HOOKS

        return (*HOOKS, "emacs")
    return _CHOICES.get(name, ())


def flags_of(command: str) -> tuple[str, ...]:
    return COMMANDS[command].flags + _EVERYWHERE


def flag_named(spelling: str) -> str:
    return next((flag for flag, (others, *_) in FLAGS.items() if spelling in (flag, *others)), "")


def is_flag(word: str) -> bool:
    return word.startswith("-") and len(word) > 1


def read(arguments: list[str], options: Options) -> list[str]:
    """Fill `options` without judging the whole. Returns the flags that were given."""
    given, rest = [], arguments[::-1]
    while rest:
        word = rest.pop()
        if word == "--":
            options.words += rest[::-1]
            break
        if not is_flag(word):
            if word in COMMANDS and word and not options.command and not options.words:
                options.command = word
            else:
                options.words.append(word)
            continue
        spelling, equals, value = word.partition("=")
        if not (flag := flag_named(spelling)):
            raise UsageError(f"Unknown option {spelling}; see xcsh --help, or put -- before a word like it.")
        _, field, takes, _ = FLAGS[flag]
        if equals and not takes:
            raise UsageError(f"{spelling} takes no value.")
        optional, following = takes.startswith("["), rest[-1].partition("=")[0] if rest else ""
        follows = (
            takes and rest and not equals and not (is_flag(following) if optional else flag_named(following))
        )
        if takes and not (equals or follows or optional):
            raise UsageError(f"{spelling} needs {_with_article(takes)}.")
        setattr(options, field, rest.pop() if follows else value if equals else True)
        given.append(flag)
    return given


def parse(arguments: list[str]) -> Options:
    options = Options()
    given = read(arguments, options)
    command, words = options.command, options.words
    if options.help or options.version:
        return options
    _join_name(options)
    if not command and words:
        raise UsageError(f'Unknown command "{words[0]}"; see xcsh --help, or give a prompt with -p.')
    for flag in given:
        if flag not in flags_of(command):
            raise UsageError(f"{flag} does not go with {f'xcsh {command}'.strip()}; see xcsh --help.")
    takes = COMMANDS[command].arguments
    most = len(words) if takes and takes[-1].endswith("...") else len(takes)
    if not sum(not name.startswith("[") for name in takes) <= len(words) <= most:
        raise UsageError(f"Usage: {usage(command)}")
    for *others, last in _ONE_OF:
        if len({*others, last} & set(given)) > 1:
            raise UsageError(f"Give only one of {', '.join(others)} and {last}.")
    if command == "open" and options.continue_last and (words or {"--all", "--repo"} & set(given)):
        raise UsageError("open --continue finds the session itself, in this project; it takes only --in.")
    values = [(FLAGS[flag].value, getattr(options, FLAGS[flag].field)) for flag in given]
    for name, value in values + list(zip(takes, words, strict=False)):
        _check(name, value)
    return options


def _join_name(options: Options) -> None:
    """Where one TARGET is all that is taken, a name of several words needs no quotes."""
    words = options.words
    if not words:
        return
    if COMMANDS[options.command].arguments in (("TARGET",), ("[TARGET]",), ("[DELETED]",)):
        words[:] = [" ".join(words)]
    elif options.prompt is None and isinstance(options.resume, str):
        options.resume, words[:] = " ".join([options.resume, *words]), []
    elif options.prompt is None and options.fork is not None:
        options.fork, words[:] = " ".join([options.fork, *words]), []


def _check(name: str, value: str) -> None:
    if (choices := choices_for(name)) and value not in choices:
        raise UsageError(f'"{value}" is not {_with_article(name.lower())}; use {", ".join(choices)}.')
    if name == "N" and not (value.isdecimal() and len(value) < 18):
        raise UsageError(f'--limit needs a whole number, not "{value}".')
    if name in ("DIR", "FILE", "OLD", "NEW") and not value:
        raise UsageError(f"{name} is empty; give a path.")


def _with_article(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiouAEIOU" else f"a {noun}"


def usage(command: str) -> str:
    takes, flags, _ = COMMANDS[command]
    shown = map(_in_usage, flags) if command else ["[OPTION...]"]
    return " ".join(filter(None, ["xcsh", command, *takes, *shown]))


def _in_usage(flag: str) -> str:
    with_value = f"{flag} {FLAGS[flag].value}".strip()
    return with_value if flag == "--to" else f"[{with_value}]"


def help_text(command: str) -> str:
    lines = [f"Usage: {usage(command)}", "", f"{COMMANDS[command].does.capitalize()}."]
    if not command:
        lines[2] = "Find any coding agent's session, and resume it or carry it on in another agent."
        lines += ["", "Commands:"]
        lines += [
            f"  {' '.join([name, *takes]):26}{does}" for name, (takes, _, does) in COMMANDS.items() if name
        ]
    lines += ["", "Options:"]
    for flag in flags_of(command):
        others, _, takes, does = FLAGS[flag]
        if flag == "--to":
            does = ", ".join(choices_for(takes))
        lines.append(f"  {', '.join(sorted([*others, flag], key=len)) + ' ' + takes:34}{does}")
    return "\n".join([*lines, "", "TARGET is a path, an id prefix or a whole name. xcsh man has the rest."])
