"""The commands that change what is stored: import, rename, pin, rm, restore and move."""

from xcsh import paths
from xcsh.catalog import pins, relink, targets, trash
from xcsh.catalog.sessions import Catalog
from xcsh.cli import printing
from xcsh.cli.target import session_meant
from xcsh.errors import XcshError
from xcsh.runtime.options import Options
from xcsh.text import count, first_line, one_line

_REASONS_SHOWN = 3


def run_import(options: Options) -> None:
    from xcsh.runtime.host import Host  # these two take 10 ms, which the other commands are spared
    from xcsh.runtime.opening import Opener

    opener = Opener(options, printing.stores(options), Host(can_ask=False), paths.cwd())
    prepared = opener.imported(targets.to_import(opener.stores, opener.project, options.words[0])).prepare()
    prepared.writer.close()
    for note in prepared.notes[:-1]:  # the last only says that it is done
        printing.warn(note)
    printing.print_path(prepared.writer.session.path)


def run_rename(options: Options) -> None:
    stores, (target, *words) = printing.stores(options), options.words
    stores.rename(session_meant(options, stores, target), " ".join(words))
    print(f"Renamed to {one_line(' '.join(words))}")


def run_pin(options: Options) -> None:
    row = session_meant(options, printing.stores(options), options.words[0])
    pins.set_pinned(row.id, row.path, options.command == "pin")
    print(f"{options.command.capitalize()}ned {first_line(row.name, 60)}")


run_unpin = run_pin


def run_rm(options: Options) -> None:
    stores = printing.stores(options)
    meant = (session_meant(options, stores, target) for target in options.words)
    rows = {row.path: row for row in meant}
    trash.check_deletable(stores, list(rows.values()))
    try:
        for row in rows.values():
            trash.delete(stores, row)
            print(f"Moved to the trash: {first_line(row.name, 60)} (xcsh restore {one_line(row.id)})")
    finally:
        Catalog(stores).forget(rows)


def run_restore(options: Options) -> None:
    rows = trash.sessions()
    if options.list:
        for row in rows:
            print(f"{one_line(row.id)}  {first_line(row.name, 60)}  {one_line(row.cwd)}")
        return
    if options.words:
        target = options.words[0]
        rows = [row for row in rows if trash.origin(row.path) == paths.absolute(target)] or targets.among(
            rows, target
        )
        if len({row.id for row in rows}) > 1:
            raise XcshError(f'Session "{target}" is ambiguous; xcsh restore --list shows the ids.')
        if not rows:
            raise targets.not_found(target)
    if not rows:
        raise XcshError("The trash is empty.")
    printing.print_path(trash.restore(rows[0].path))


def run_move(options: Options) -> None:
    outcome = relink.move(Catalog(printing.stores(options)), *options.words)
    for reason in outcome.left_alone[:_REASONS_SHOWN]:
        printing.warn(f"Left alone: {reason}.")
    if more := len(outcome.left_alone[_REASONS_SHOWN:]):
        printing.warn(f"Left alone: {count(more, 'more folder')}.")
    print(f"Relinked {count(outcome.relinked, 'session')}.")
