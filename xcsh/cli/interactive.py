"""The commands that take a terminal: a session, the picker alone, and the hand-off.

Each loads what only it needs, since the picker's first rows wait for every import.
"""

from __future__ import annotations

import contextlib
import os
import shlex
from typing import TYPE_CHECKING

from xcsh import config, signals, terminal
from xcsh.catalog import installed
from xcsh.catalog.recent import newest, welcome
from xcsh.cli import printing
from xcsh.cli.front_ends import chooser, front_end
from xcsh.errors import XcshError
from xcsh.runtime.front_end import FrontEnd
from xcsh.runtime.options import Options
from xcsh.runtime.picking import NothingChosenError, Picking
from xcsh.sources.registry import AGENTS

if TYPE_CHECKING:  # the picker alone needs no runtime
    from xcsh.runtime.lifecycle import Runtime

_WELCOME_ROWS = 9  # each has a digit


def run_pick(options: Options, why: str = "") -> int:
    settings, stores = config.load(AGENTS), printing.stores(options)
    if options.command == "pick":
        terminal.borrow_for_input()
    with chooser(options, settings) as host:
        picking = Picking(host, stores, printing.here(), settings, options.command)
        choice = (
            picking.by_target(options.words[0])
            if options.words
            else picking.from_list(printing.scope(options), why=why)
        )
    if options.command == "pick":
        printing.print_path(choice.row.path)
        return 0
    in_agent = choice.in_agent or options.in_agent
    if stores.is_foreign(choice.row) and not in_agent and host.can_ask:
        options.resume = choice.row.path  # which hands it off too, but else opens it for reading
        return run_session(options)
    from xcsh.runtime.carrying import carrying_on

    return carrying_on(stores, choice.row, in_agent, settings).execute()


def run_open(options: Options) -> int:
    return _continue_in_its_agent(options) if options.continue_last else run_pick(options)


def _continue_in_its_agent(options: Options) -> int:
    from xcsh.catalog import continuing
    from xcsh.runtime.carrying import carrying_on
    from xcsh.session.owner import OURS

    settings, stores, project = config.load(AGENTS), printing.stores(options), printing.here()
    if followed := continuing.follow_bookmark(stores, project):
        if not followed.row:
            return _pick_instead(options, XcshError(f"No session to continue: {continuing.NOTHING_SAID}"))
        row, why = followed.row, followed.why
    elif guess := newest(stores, project):
        if continuing.is_open_elsewhere(guess):
            return _pick_instead(options, continuing.OpenElsewhereError(guess), continuing.ASKING_INSTEAD)
        row, why = guess, continuing.why_guessed(guess)
    else:
        raise XcshError("This project has no session to continue; xcsh open --all lists those of others.")
    is_ours = row.agent == OURS.name and not options.in_agent
    if is_ours and not installed.program_for(stores, row.agent, settings.handoff):
        return run_session(options)  # no other program can take it, and this one wrote it
    hand_off = carrying_on(stores, row, options.in_agent, settings)
    hand_off.is_guess = not followed and hand_off.row.path == row.path  # a copy is nobody else's
    hand_off.notes.insert(0, why)
    return hand_off.execute()


def _pick_instead(options: Options, refusal: XcshError, notice: str = "") -> int:
    if not os.isatty(0):
        raise refusal
    options.continue_last = False
    return run_pick(options, why=notice or str(refusal))


def run_session(options: Options) -> int:
    from xcsh.runtime.lifecycle import Runtime

    settings, prompt, once = config.load(AGENTS), "", None
    if options.prompt is not None:
        from xcsh.plain.once import OnceHost, whole_prompt

        prompt = whole_prompt(options.prompt)
        once = OnceHost()
    host = once or front_end(options, settings)
    runtime = host.runtime = Runtime(options, settings, host)
    status = 0
    try:
        with host:
            runtime.start()
            if runtime.started:
                status = once.ask_once(prompt) if once else _converse(host, options)
    except NothingChosenError as error:
        error.status = 0 if options.resume else error.status  # looking and leaving is no failure
        raise
    finally:
        signals.ignore_hang_up()
        hint = _resume_hint(runtime) if runtime.started and not prompt and not runtime.handoff else ""
        for notice in [*runtime.close(), hint]:
            with contextlib.suppress(BrokenPipeError):  # which would turn any status into 0
                printing.warn(notice)
    if runtime.handoff:
        runtime.handoff.execute()
    return status or int(runtime.unsaved)


def _converse(host: FrontEnd, options: Options) -> int:
    runtime = host.runtime
    if not (os.isatty(0) or options.plain or os.path.samestat(os.fstat(0), os.stat(os.devnull))):
        # Taken line by line, piped text could run `!` commands that nobody meant.
        raise XcshError(
            "There is no terminal; use -p PROMPT for one turn, or --plain to read lines from stdin."
        )
    is_new = not options.continue_last and options.resume is False and options.fork is None
    rows = welcome(runtime.stores, runtime.project, _WELCOME_ROWS) if is_new else None
    if rows == [] and runtime.project.repository:
        rows = welcome(runtime.stores, runtime.project.repository, _WELCOME_ROWS)
    host.converse(rows)
    return 0


def _resume_hint(runtime: Runtime) -> str:
    session, stores = runtime.live.session, runtime.stores
    if not session.stamp or not runtime.live.writer.persist:
        return ""
    by_id = stores.own.in_project_folder(session.path) and session.path.endswith(f"_{session.id}.jsonl")
    return f"To resume: xcsh -r {shlex.quote(session.id if by_id else session.path)}"
