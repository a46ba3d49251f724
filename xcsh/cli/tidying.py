"""The commands of the trash: rm, restore and purge."""

import os
import sys

from xcsh import paths
from xcsh.catalog import targets, trash
from xcsh.catalog.many_targets import ManyTargets
from xcsh.catalog.sessions import Catalog
from xcsh.catalog.stores import Stores
from xcsh.cli import printing
from xcsh.cli.rows import TSV_COLUMNS, as_column
from xcsh.cli.target import one_of, session_meant
from xcsh.errors import UsageError, XcshError
from xcsh.runtime.options import Options
from xcsh.sources.summary import Row
from xcsh.text import age, byte_size, count, first_line, is_yes, one_line

_STDIN = "-"


def run_rm(options: Options) -> None:
    stores = printing.stores(options)
    deletion = trash.Deletion(stores, _sessions_meant(options, stores))
    if options.dry_run:
        for row in deletion.rows:
            print(_line(row))
        sys.stdout.flush()
        printing.warn(f"Would move {count(len(deletion.rows), 'session')} to the trash.")
    else:
        try:
            deletion.run()
        finally:  # nothing is printed sooner, or a reader that leaves would cut the batch short
            Catalog(stores).forget(row.path for row in deletion.deleted)
            _report(deletion)
    if deletion.left_alone:
        raise XcshError(deletion.left_alone)


def _sessions_meant(options: Options, stores: Stores) -> list[Row]:
    words = [word for word in options.words if word != _STDIN]
    if len(options.words) == len(words) == 1:
        return [session_meant(options, stores, words[0])]
    lines = [[word] for word in words]
    if _STDIN in options.words:
        text = sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape")
        lines += [line.strip(" \r").split("\t") for line in text.split("\n") if line.strip()]
    if not lines:
        raise XcshError("Nothing was deleted: the input names no session.")
    many, meant = ManyTargets(stores, printing.here()), {}
    for columns in lines:
        target = columns[0]
        row = one_of(_listed_among(many.resolve(target), columns), options, stores, target)
        meant[row.path] = row
    return list(meant.values())


def _listed_among(rows: list[Row], columns: list[str]) -> list[Row]:
    """A row of --tsv means the file that it names, and never another copy with the same id."""
    by_its_path = [row for row in rows if as_column(row.path) in columns]
    if not by_its_path and len(columns) >= TSV_COLUMNS:
        raise XcshError(f'Session "{columns[0]}" is no longer where its row says; list it again.')
    return by_its_path or rows


def _report(deletion: trash.Deletion) -> None:
    deleted, wanted = deletion.deleted, len(deletion.rows)
    for row in deleted:
        print(f"Moved to the trash: {first_line(row.name, 60)} (xcsh restore {one_line(row.id)})")
    if deleted and wanted > 1:
        how_many = wanted if len(deleted) == wanted else f"only {len(deleted)} of {wanted}"
        print(f"Moved {how_many} sessions to the trash; xcsh restore brings them back.")


def _line(row: Row) -> str:
    return f"{one_line(row.id)}  {first_line(row.name, 60)}  {one_line(row.cwd)}"


def run_restore(options: Options) -> None:
    if options.list:
        _list_trash()
        return
    restored, failure = trash.restore_all([row.path for row in _to_restore(options)])
    for path in restored:
        printing.print_path(path)
    if failure:
        raise XcshError(failure)


def _list_trash() -> None:
    """A script gets the sessions' lines alone."""
    for batch in trash.batches():
        if os.isatty(1):
            print(f"Deleted {age(batch.deleted)}, {count(len(batch.rows), 'session')}:")
        for row in batch.rows:
            print(f"  {_line(row)}" if os.isatty(1) else _line(row))


def _to_restore(options: Options) -> list[Row]:
    if not options.words:
        if last := next(trash.batches(), None):
            return last.rows
        raise XcshError("The trash is empty.")
    target, batches = options.words[0], list(trash.batches())
    rows, path = [row for batch in batches for row in batch.rows], paths.absolute(target)
    rows = [row for row in rows if trash.origin(row.path) == path] or targets.among(rows, target)
    if len({row.id for row in rows}) > 1:
        raise XcshError(f'Session "{target}" is ambiguous; xcsh restore --list shows the ids.')
    if not rows:
        raise targets.not_found(target)
    return next(batch.rows for batch in batches if rows[0] in batch.rows) if options.batch else rows[:1]


def run_purge(options: Options) -> None:
    contents = trash.contents()
    if not contents.folders:
        print("The trash is empty.")
        return
    what = f"{count(contents.sessions, 'session')} ({byte_size(contents.size)})"
    if not options.yes:
        if not os.isatty(0):
            raise UsageError(f"The trash holds {what}; without a terminal, xcsh purge --yes empties it.")
        question = f"The trash holds {what}; xcsh restore --list names them.\nDelete them for good? [y/N] "
        print(question, end="", file=sys.stderr, flush=True)
        if not is_yes(sys.stdin.readline()):
            raise XcshError("Nothing was deleted.")
    trash.purge(contents)
    print(f"Deleted {what} for good.")
