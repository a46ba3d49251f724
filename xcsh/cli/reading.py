"""`xcsh show`, `xcsh diff` and `xcsh export`. Each loads its own part of `view`, which takes some 5 ms."""

import sys
from collections.abc import Callable, Iterable, Iterator

from xcsh.cli import printing
from xcsh.cli.target import session_meant
from xcsh.errors import XcshError
from xcsh.fields import Record
from xcsh.runtime.options import Options
from xcsh.session.context import Context
from xcsh.session.records import encode, encode_array
from xcsh.session.tree import Session
from xcsh.text import one_line


def _reading(options: Options, write: Callable[[Session, Options], None]) -> None:
    stores = printing.stores(options)
    session = stores.load(session_meant(options, stores, options.words[0]))
    try:
        write(session, options)
        sys.stdout.flush()
    finally:  # `| head` ends the writing early
        printing.warn(session.damage)  # damage within a message is known only once that has been read


def run_show(options: Options) -> None:
    _reading(options, _show)


def run_diff(options: Options) -> None:
    _reading(options, _diff)


def run_export(options: Options) -> None:
    _reading(options, _export)


def _show(session: Session, options: Options) -> None:
    if options.entry and options.entry not in session.entries:
        raise XcshError(f'The session has no entry "{options.entry}"; xcsh search --json gives one.')
    context = Context.through(session, options.entry) if options.entry else Context(session)
    facts = {"id": session.id, "path": session.path, "cwd": session.cwd, "title": session.title or None}
    facts |= {"model": context.model, "thinking_level": context.thinking or "off", "mode": context.mode}
    if options.json:
        sys.stdout.buffer.writelines(_streamed({**facts, "todos": context.todos}, context.messages()))
        return
    from xcsh.cli import styled
    from xcsh.view import parts
    from xcsh.view.reading import Reading

    if options.entry:
        reading = Reading.of_whole(context, session.cwd)
    else:
        reading = Reading(context, context.entries, session.cwd)
    columns = styled.columns(1 << 30)
    styled.show(
        [[("note", f"{key}: "), ("", one_line(value))] for key, value in facts.items() if value], options
    )
    styled.show(reading.lines(columns, marked=options.entry), options)
    if context.todos:
        styled.show([[], *parts.todo_lines(context.todos)], options)


def _streamed(facts: Record, messages: Iterable[Record]) -> Iterator[bytes]:
    """One JSON object, without holding all its messages in memory at once."""
    yield encode({**facts, "messages": []}).removesuffix(b"[]}\n")
    yield from encode_array(messages)
    yield b"}\n"


def _diff(session: Session, options: Options) -> None:
    from xcsh.cli import styled
    from xcsh.session.edits import edits_by_file
    from xcsh.view import diffs

    edits = edits_by_file(session)
    if not edits:
        printing.warn(diffs.NO_EDITS)
    elif options.stat:
        styled.show(diffs.stat_lines(edits), options)
    elif sys.stdout.isatty():
        styled.show(diffs.patch_lines(edits), options)
    else:
        sys.stdout.writelines(diffs.patch_text(edits))


def _export(session: Session, options: Options) -> None:
    from xcsh.view.export import export, export_file

    if options.output in ("", "-"):
        sys.stdout.buffer.writelines(export(session, options.format or "md"))
    else:
        printing.print_path(export_file(session, options.output, options.format))
