"""One command in, one status out, and never a traceback."""

import os
import sys

from xcsh import __version__, imports
from xcsh.cli import grammar
from xcsh.errors import XcshError, describe

_MODULES = {
    "listing": ("list", "search"),
    "reading": ("show", "diff", "export"),
    "managing": ("import", "rename", "pin", "unpin", "move"),
    "stats": ("stats",),
    "tidying": ("rm", "restore", "purge"),
    "converting": ("convert",),
    "interactive": ("", "pick", "open"),
    "marking": ("mark",),
    "shipped": ("init", "completions", "man"),
}


def main(arguments: list[str]) -> int:
    try:
        try:
            return _dispatch(arguments)
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 0  # the reader has what it wanted, as with `| head`
    except SystemExit as signalled:
        return signalled.code if isinstance(signalled.code, int) else 1
    except Exception as error:
        try:
            print(describe(error), file=sys.stderr, flush=True)
        except OSError:
            pass  # the terminal has closed
        return error.status if isinstance(error, XcshError) else 1


def _dispatch(arguments: list[str]) -> int:
    if arguments[:1] == ["__complete"] and len(arguments) > 1:
        from xcsh.cli.complete import complete

        sys.stdout.writelines(f"{line}\n" for line in complete(arguments[1], arguments[2:]))
        return 0
    if arguments[:1] == ["mark"] and not {"-h", "--help"} & set(arguments):
        from xcsh.cli.marking import mark_quietly

        return mark_quietly(arguments)
    if os.environ.get("XCSH_HANDOFF") in (str(os.getpid()), str(os.getppid())) and arguments[:1] == [
        "--resume"
    ]:
        raise XcshError("The hand-off command leads back to this program; set handoff.xcsh in config.toml.")
    options = grammar.parse(arguments)
    if options.help or options.version:
        print(grammar.help_text(options.command) if options.help else f"xcsh {__version__}")
        return 0
    from xcsh import signals  # a completion is spared it

    signals.exit_on_signals()  # or workers, and a draft of the file being written, would stay behind
    name = next(name for name, commands in _MODULES.items() if options.command in commands)
    module = imports.load(f"xcsh.cli.{name}")
    return getattr(module, f"run_{options.command or 'session'}")(options) or 0
