"""The commands that take a terminal: a session, the picker alone, and the hand-off."""

from __future__ import annotations

import contextlib
import os
import sys
from itertools import islice

from xcsh import config, paths, terminal
from xcsh.catalog import targets
from xcsh.catalog.stores import Stores
from xcsh.cli import printing
from xcsh.errors import XcshError
from xcsh.runtime.choosing import NothingChosenError, choose
from xcsh.runtime.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO

    from xcsh.runtime.lifecycle import Runtime
    from xcsh.runtime.options import Options


def screen(options: Options, output: TextIO, settings: config.Settings | None = None) -> Host:
    """The front end that fits the terminal. It takes the terminal only once it has something to show."""
    terminal.exit_on_signals()
    if os.isatty(0) and not options.plain and not terminal.is_dumb():
        from xcsh.keys import Keymap
        from xcsh.ui.host import ScreenHost

        return ScreenHost(Keymap((settings or config.load()).keys))
    from xcsh.plain.host import LineHost

    return LineHost(output)


def run_pick(options: Options) -> int:
    settings, stores, opens = config.load(), Stores(options.session_dir), options.command == "open"
    target = options.words[0] if options.words else None
    if target is not None and targets.is_path(target):
        path = paths.absolute(target)
    else:
        if not opens:
            terminal.borrow_for_input()
        with screen(options, sys.stderr, settings) as host:
            row, asked = choose(
                host, stores, printing.here(), target, everywhere=options.all, purpose=options.command
            )
        path, opens = row.path, opens or asked
    if opens:
        from xcsh.catalog.handoff import HandOff

        HandOff(path, stores.owner(path), settings.handoff).execute()
    printing.print_path(path)
    return 0


run_open = run_pick


def run_session(options: Options) -> int:
    from xcsh.runtime.lifecycle import Runtime

    settings, prompt, once = config.load(), "", None
    if options.prompt is not None:
        from xcsh.plain.once import OnceHost, whole_prompt

        prompt = whole_prompt(options.prompt)
        terminal.exit_on_signals()
        once = OnceHost()
    host = once or screen(options, sys.stdout, settings)
    runtime = host.runtime = Runtime(options, settings, host)
    status = 0
    try:
        with host:
            runtime.start()
            if runtime.started:
                status = once.ask_once(prompt) if once else _converse(runtime, options)
    except NothingChosenError as error:
        error.status = 0 if options.resume else error.status  # looking and leaving is no failure
        raise
    finally:
        terminal.ignore_hang_up()
        hint = _resume_hint(runtime) if runtime.started and not prompt and not runtime.handoff else ""
        for notice in [*runtime.close(), hint]:
            with contextlib.suppress(BrokenPipeError):  # which would turn any status into 0
                printing.warn(notice)
    if runtime.handoff:
        runtime.handoff.execute()
    return status or int(runtime.unsaved)


def _converse(runtime: Runtime, options: Options) -> int:
    from xcsh.catalog.recent import recent
    from xcsh.view.listing import WELCOME_ROWS

    if not (os.isatty(0) or options.plain or os.path.samestat(os.fstat(0), os.stat(os.devnull))):
        # Taken line by line, piped text could run `!` commands that nobody meant.
        raise XcshError(
            "There is no terminal; use -p PROMPT for one turn, or --plain to read lines from stdin."
        )
    is_new = not options.continue_last and options.resume is False and options.fork is None
    runtime.host.converse(
        list(islice(recent(runtime.stores, runtime.project), WELCOME_ROWS)) if is_new else None
    )
    return 0


def _resume_hint(runtime: Runtime) -> str:
    import shlex

    session, stores = runtime.live.session, runtime.stores
    if not session.stamp or not runtime.live.writer.persist:
        return ""
    by_id = stores.in_project_folder(session.path) and session.path.endswith(f"_{session.id}.jsonl")
    return f"To resume: xcsh -r {shlex.quote(session.id if by_id else session.path)}"
