"""`xcsh convert`."""

import shlex
import sys

from xcsh import config, paths
from xcsh.catalog import pins
from xcsh.catalog.stores import Stores
from xcsh.cli import printing, rows
from xcsh.cli.target import session_meant
from xcsh.errors import UsageError
from xcsh.runtime import converting
from xcsh.runtime.options import Options
from xcsh.session import records
from xcsh.sources import writers
from xcsh.sources.registry import AGENTS
from xcsh.sources.summary import Row


def run_convert(options: Options) -> None:
    if not options.to:
        raise UsageError(f"xcsh convert needs --to and one of {', '.join(writers.AGENTS)}.")
    stores, settings = printing.stores(options), config.load(AGENTS)
    source = session_meant(options, stores, options.words[0])
    converted = converting.convert(stores, source, options.to, settings)
    row = converted.row
    if not converted.is_new:
        printing.warn(f"It is in {row.agent} already; no copy was made.")
    printing.warn(converted.losses)
    if options.json:
        fields = rows.as_json(row, stores, settings.handoff, is_pinned=row.id in pins.load())
        sys.stdout.buffer.write(records.encode(fields))
    else:
        printing.print_path(_resume_command(stores, row, settings))


def _resume_command(stores: Stores, row: Row, settings: config.Settings) -> str:
    launches = stores.source_of(row).launches(row, settings.handoff)
    if not launches:
        return shlex.join(["xcsh", "-r", row.path])
    command = shlex.join(rows.command_of(launches[0], row))
    if paths.can_enter(row.cwd) and paths.resolved(row.cwd) != paths.cwd():
        return f"cd {shlex.quote(row.cwd)} && {command}"
    return command
