"""The commands that keep a store tidy."""

from __future__ import annotations

from xcsh import paths
from xcsh.catalog import pins, relink, scan, targets, trash
from xcsh.catalog.listing import Catalog
from xcsh.catalog.stores import Stores
from xcsh.cli import printing
from xcsh.errors import XcshError
from xcsh.text import count, first_line, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from xcsh.catalog.row import Row
    from xcsh.runtime.options import Options

_REASONS_SHOWN = 3


def _session(options: Options, target: str) -> Row:
    path = printing.path_of(options, target)
    return scan.required(path, Stores(options.session_dir).owner(path))


def run_import(options: Options) -> None:
    from xcsh.runtime.host import Host
    from xcsh.runtime.opening import Opener

    opener = Opener(options, Stores(options.session_dir), Host(can_ask=False), paths.cwd())
    prepared = opener.imported(paths.absolute(options.words[0])).prepare()
    prepared.writer.close()
    for note in prepared.notes[:-1]:  # the last only says that it is done
        printing.warn(note)
    printing.print_path(prepared.writer.session.path)


def run_rename(options: Options) -> None:
    from xcsh.session.titles import rename_file

    target, *words = options.words
    rename_file(printing.path_of(options, target), " ".join(words))
    print(f"Renamed to {one_line(' '.join(words))}")


def run_pin(options: Options) -> None:
    row = _session(options, options.words[0])
    pins.set_pinned(row.id, row.path, options.command == "pin")
    print(f"{options.command.capitalize()}ned {first_line(row.name, 60)}")


run_unpin = run_pin


def run_rm(options: Options) -> None:
    rows = {row.path: row for row in (_session(options, target) for target in options.words)}
    catalog = Catalog(Stores(options.session_dir))
    trash.refuse_if_in_use(list(rows.values()))
    for row in rows.values():
        trash.delete(row)
        catalog.forget(row.path)
        print(f"Moved to the trash: {first_line(row.name, 60)} (xcsh restore {one_line(row.id)})")


def run_restore(options: Options) -> None:
    rows = trash.sessions()
    if options.list:
        for row in rows:
            print(f"{one_line(row.id)}  {first_line(row.name, 60)}  {one_line(row.cwd)}")
        return
    if options.words:
        target = options.words[0]
        if targets.is_path(target):
            rows = [row for row in rows if trash.origin(row.path) == paths.absolute(target)]
        else:
            rows = [row for row in rows if row.id == target] or (
                targets.matching(rows, target) if target else []
            )
        if len({row.id for row in rows}) > 1:
            raise XcshError(f'Session "{target}" is ambiguous; xcsh restore --list shows the ids.')
        if not rows:
            raise targets.not_found(target)
    if not rows:
        raise XcshError("The trash is empty.")
    printing.print_path(trash.restore(rows[0].path))


def run_move(options: Options) -> None:
    outcome = relink.move(Catalog(Stores(options.session_dir)), *options.words)
    for reason in outcome.left_alone[:_REASONS_SHOWN]:
        printing.warn(f"Left alone: {reason}.")
    if more := len(outcome.left_alone[_REASONS_SHOWN:]):
        printing.warn(f"Left alone: {count(more, 'more folder')}.")
    print(f"Relinked {count(outcome.relinked, 'session')}.")
