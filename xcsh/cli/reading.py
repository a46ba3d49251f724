"""The commands that change nothing: list, search, show and export."""

from __future__ import annotations

import sys
from itertools import islice

from xcsh.catalog.listing import Catalog
from xcsh.catalog.search import Hit, search
from xcsh.catalog.snippets import snippet
from xcsh.catalog.stores import Stores
from xcsh.cli import printing
from xcsh.errors import UsageError, XcshError
from xcsh.text import count, iso_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from xcsh.catalog.stores import Project
    from xcsh.fields import Record
    from xcsh.runtime.options import Options
    from xcsh.session.tree import Session

_SNIPPET = 160


def _catalog(options: Options, scope: Project | None) -> Catalog:
    catalog = Catalog(Stores(options.session_dir)).refresh(scope)
    problems = catalog.problems()
    for problem in problems[:3]:
        printing.warn(f"Skipped: {problem}")
    if problems[3:]:
        printing.warn(f"Skipped {count(len(problems) - 3, 'more file')}.")
    return catalog


def run_list(options: Options) -> None:
    scope = None if options.all else printing.here()
    catalog = _catalog(options, scope)
    rows = catalog.sessions(scope)
    _print_hits((Hit(row, []) for row in rows), catalog, options, with_folder=not scope)
    if not rows and not options.json:
        printing.warn(catalog.none_found())


def run_search(options: Options) -> None:
    from xcsh.catalog.query import Query

    query = Query(" ".join(options.words))
    if not (query.terms or query.filters):
        raise UsageError("The query is empty; give a word to look for.")
    scope = None if options.all or query.names_folder else printing.here()
    catalog = _catalog(options, scope)
    rows = catalog.sessions(scope)
    for _ in catalog.indexing(rows) if query.terms and not query.in_tools else ():
        pass
    hits = filter(None, search(rows, query, catalog.index))
    if not _print_hits(hits, catalog, options, with_folder=not scope) and options.limit != "0":
        raise XcshError(
            "No session matches" + " in this project; --all looks in every one" * bool(scope) + "."
        )


def _print_hits(hits: Iterable[Hit], catalog: Catalog, options: Options, *, with_folder: bool) -> int:
    """Prints them as they come, and returns how many there were."""
    hits = islice(hits, int(options.limit) if options.limit else None)
    if options.json:
        from xcsh.session.records import encode

        rows = [_as_json(hit, catalog, with_snippet=options.command == "search") for hit in hits]
        sys.stdout.buffer.write(encode(rows))
        return len(rows)
    from xcsh.view import listing

    number, columns = 0, printing.columns(132)
    for hit in hits:
        number += 1
        if hit.corrected and number == 1:
            printing.warn(f"No exact match{' in this project' * (not with_folder)}; allowing a typo.")
        lines = [listing.row_line(hit.row, catalog, columns, with_folder=with_folder)]
        if hit.words:
            lines.append([("", "    "), *listing.snippet_line(hit, columns - 4)])
        printing.show(lines, options)
    return number


def _as_json(hit: Hit, catalog: Catalog, *, with_snippet: bool) -> Record:
    row = hit.row
    fields = {"id": row.id, "path": row.path, "cwd": row.cwd, "agent": row.agent, "title": row.title or None}
    return {
        **fields,
        "first_message": row.first_message() or "(no messages)",
        "message_count": row.count,
        "created": iso_time(row.created),
        "modified": iso_time(row.modified),
        "pinned": row.id in catalog.pinned,
        **({"snippet": snippet(hit, _SNIPPET)} if with_snippet else {}),
    }


def _reading(options: Options, write: Callable[[Session, Options], None]) -> None:
    from xcsh.session.load import load

    session = load(printing.path_of(options, options.words[0]))
    try:
        write(session, options)
        sys.stdout.flush()
    finally:  # `| head` ends the writing early
        printing.warn(session.damage)  # damage within a message is known only once that has been read


def run_show(options: Options) -> None:
    _reading(options, _show)


def run_export(options: Options) -> None:
    _reading(options, _export)


def _show(session: Session, options: Options) -> None:
    from xcsh.session.context import Context
    from xcsh.text import one_line
    from xcsh.view import transcript

    context = Context(session)
    facts = {"id": session.id, "path": session.path, "cwd": session.cwd, "title": session.title or None}
    facts |= {"model": context.model, "thinking_level": context.thinking or "off", "mode": context.mode}
    if options.json:
        sys.stdout.buffer.writelines(_streamed({**facts, "todos": context.todos}, context.messages()))
        return
    columns = printing.columns(1 << 30)
    printing.show(
        [[("note", f"{key}: "), ("", one_line(value))] for key, value in facts.items() if value], options
    )
    for message in context.messages():
        printing.show(transcript.message_lines(message, columns), options)
    if context.todos:
        printing.show([[], *transcript.todo_lines(context.todos)], options)


def _streamed(facts: Record, messages: Iterable[Record]) -> Iterator[bytes]:
    """One JSON object, without holding all its messages in memory at once."""
    from xcsh.session.records import encode

    yield encode({**facts, "messages": []}).removesuffix(b"]}\n")
    for index, message in enumerate(messages):
        yield b"," * bool(index) + encode(message)[:-1]
    yield b"]}\n"


def _export(session: Session, options: Options) -> None:
    from xcsh.view.export import export, export_file

    if options.output in ("", "-"):
        sys.stdout.buffer.writelines(export(session, options.format or "md"))
    else:
        printing.print_path(export_file(session, options.output, options.format))
