"""`xcsh stats`."""

import os
import sys

from xcsh import paths, terminal, trees
from xcsh.catalog import totals, trash
from xcsh.catalog.scopes import EVERYWHERE
from xcsh.catalog.sessions import Catalog
from xcsh.catalog.totals import Total
from xcsh.cli import printing, styled
from xcsh.fields import Record
from xcsh.runtime.options import Options
from xcsh.session import records
from xcsh.sources.summary import Row
from xcsh.text import byte_size, count
from xcsh.view import stats
from xcsh.view.cells import Line


def run_stats(options: Options) -> None:
    catalog = Catalog(printing.stores(options)).refresh(EVERYWHERE)
    if problems := catalog.problems():
        printing.warn(f"Skipped {count(len(problems), 'file')}; xcsh list --all says why.")
    rows = catalog.sessions()
    deleted, cache_size = trash.contents(), trees.size(paths.user_dir("cache"))
    if options.json:
        report = {
            "total": Total.of(rows)._asdict(),
            "agents": _as_json("agent", totals.by_agent(rows)),
            "projects": _as_json("cwd", totals.by_project(rows)),
            "trash": {"sessions": deleted.sessions, "size": deleted.size},
            "cache": {"size": cache_size},
        }
        sys.stdout.buffer.write(records.encode(report))
        return
    lines: list[Line] = [[("", "No sessions found.")]]
    if rows:
        draws = os.isatty(1) and terminal.has_symbols() and not (options.plain or terminal.is_dumb())
        lines = stats.tables(rows, styled.columns(100), ascii_only=not draws)
    in_trash = f"{count(deleted.sessions, 'session')}, {byte_size(deleted.size)}"
    lines.append([("bold", "Trash: "), ("", in_trash if deleted.folders else "empty")])
    lines.append([("bold", "Cache: "), ("", byte_size(cache_size))])
    styled.show(lines, options)


def _as_json(field: str, groups: dict[str, list[Row]]) -> list[Record]:
    return [{field: name or None, **Total.of(rows)._asdict()} for name, rows in groups.items()]
