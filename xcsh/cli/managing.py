"""The commands that change what is stored: import, rename, pin and move."""

from xcsh import paths
from xcsh.catalog import pins, targets
from xcsh.cli import printing
from xcsh.cli.target import session_meant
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


def run_move(options: Options) -> None:
    from xcsh.catalog import relink  # these bring the cache
    from xcsh.catalog.sessions import Catalog

    outcome = relink.move(Catalog(printing.stores(options)), *options.words)
    for reason in outcome.left_alone[:_REASONS_SHOWN]:
        printing.warn(f"Left alone: {reason}.")
    if more := len(outcome.left_alone[_REASONS_SHOWN:]):
        printing.warn(f"Left alone: {count(more, 'more folder')}.")
    print(f"Relinked {count(outcome.relinked, 'session')}.")
