"""`xcsh list` and `xcsh search`."""

import sys
from collections.abc import Iterable, Iterator
from itertools import islice

from xcsh import config
from xcsh.catalog.hits import Hit
from xcsh.catalog.query import Query
from xcsh.catalog.scopes import EVERYWHERE, Project, Scope, name_of, other_folder
from xcsh.catalog.search import Search
from xcsh.catalog.sessions import Catalog
from xcsh.catalog.snippets import snippet
from xcsh.cli import printing, rows
from xcsh.errors import UsageError, XcshError
from xcsh.fields import Record
from xcsh.runtime.options import Options
from xcsh.session import records
from xcsh.sources.registry import AGENTS
from xcsh.text import count

_SNIPPET = 160
_PROBLEMS_SHOWN = 3


def run_list(options: Options) -> None:
    scope = printing.scope(options)
    catalog = _catalog(options, scope)
    if not _print(catalog, scope, Query(""), options) and not options.json and options.limit != "0":
        printing.warn(catalog.none_found(printing.here()))


def run_search(options: Options) -> None:
    query = Query.from_arguments(options.words)
    if query.is_empty:
        raise UsageError("The query is empty; give a word to look for.")
    scope = EVERYWHERE if query.folder_tests and not options.repo else printing.scope(options)
    catalog = _catalog(options, scope)
    if _print(catalog, scope, query, options) or options.limit == "0":
        return
    advice = [] if scope is EVERYWHERE else ["--all looks in every project"]
    if isinstance(scope, Project) and (nearby := catalog.count_nearby(scope)):
        advice.insert(0, f"--repo looks in {count(nearby, 'session')} elsewhere in this repository")
    if query.words and not query.in_tools:
        advice.append("in:tools looks in commands and their output")
    raise XcshError("; ".join([f"No session matches{_in(scope)}", *advice]) + ".")


def _in(scope: Scope) -> str:
    return "" if scope is EVERYWHERE else f" in {name_of(scope)}"


def _catalog(options: Options, scope: Scope) -> Catalog:
    catalog = Catalog(printing.stores(options)).refresh(scope)
    problems = catalog.problems()
    for problem in problems[:_PROBLEMS_SHOWN]:
        printing.warn(f"Skipped: {problem}")
    if more := problems[_PROBLEMS_SHOWN:]:
        printing.warn(f"Skipped {count(len(more), 'more file')}.")
    return catalog


def _print(catalog: Catalog, scope: Scope, query: Query, options: Options) -> int:
    """Returns how many hits there were."""
    batches = _hits(catalog, scope, query, int(options.limit) if options.limit else None)
    if options.json:
        found = [hit for hits in batches for hit in hits]
        sys.stdout.buffer.writelines([*records.encode_array(_as_json(found, catalog, options)), b"\n"])
        return len(found)
    total = 0
    for hits in batches:
        if hits and hits[0].is_near:
            printing.warn(f"No exact match{_in(scope)}; allowing a typo.")
        if options.tsv:
            _print_tsv(hits, options)
        else:
            _print_rows(hits, catalog, scope, options)
        sys.stdout.flush()
        total += len(hits)
    return total


def _hits(catalog: Catalog, scope: Scope, query: Query, limit: int | None) -> Iterator[list[Hit]]:
    """All at once; but one by one, as they come, where the files have to be read."""

    def search() -> Search:
        return Search(catalog, query, catalog.select(scope, query))

    def all_at_once() -> list[Hit]:
        found = search()
        return list(found.hits(list(islice(filter(None, found.matches()), limit))).values())

    if query.in_tools and query.words:
        in_tools = catalog.recovering(search)
        for match in islice(filter(None, in_tools.matches()), limit):
            yield list(in_tools.hits([match]).values())
    else:
        yield catalog.recovering(all_at_once)


def _print_rows(hits: list[Hit], catalog: Catalog, scope: Scope, options: Options) -> None:
    from xcsh.cli import styled  # JSON is spared these
    from xcsh.view import cells, listing

    short_ids = catalog.recovering(lambda: catalog.short_ids([hit.row for hit in hits]))
    columns, project = styled.columns(132), printing.here()

    def lines() -> Iterable[cells.Line]:
        for hit in hits:
            row = hit.row
            marks = ["pinned"] if row.id in catalog.pinned else []
            yield listing.row_line(
                row,
                short_ids[row.id],
                marks,
                columns,
                with_folder=scope is EVERYWHERE,
                id_first=True,
                where=other_folder(scope, project, row.cwd),
            )
            if hit.words:
                yield [("", "    "), *listing.snippet_line(hit, columns - 4)]

    styled.show(lines(), options)


def _print_tsv(hits: list[Hit], options: Options) -> None:
    for hit in hits:
        more = [snippet(hit, _SNIPPET)] if options.command == "search" else []
        print(rows.as_tsv(hit.row, *more))


def _as_json(hits: list[Hit], catalog: Catalog, options: Options) -> Iterator[Record]:
    configured = config.load(AGENTS).handoff
    for hit in hits:
        fields = rows.as_json(hit.row, catalog.stores, configured, is_pinned=hit.row.id in catalog.pinned)
        if options.command == "search":
            fields.update(snippet=snippet(hit, _SNIPPET), entry=hit.entry or None, near=hit.is_near)
        yield fields
