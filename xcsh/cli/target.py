"""The one session that a command's TARGET means."""

from xcsh import config
from xcsh.catalog import targets
from xcsh.catalog.stores import Stores
from xcsh.cli.printing import here
from xcsh.runtime.options import Options
from xcsh.sources.registry import AGENTS
from xcsh.sources.summary import Row


def session_meant(options: Options, stores: Stores, target: str) -> Row:
    return one_of(targets.resolve(stores, here(), target), options, stores, target)


def one_of(rows: list[Row], options: Options, stores: Stores, target: str) -> Row:
    """If the target could mean several, a terminal gets the picker."""
    if len(rows) == 1:  # before a front end and its settings are loaded for nothing
        return rows[0]
    from xcsh.cli.front_ends import chooser
    from xcsh.runtime.picking import Picking

    settings = config.load(AGENTS)
    with chooser(options, settings) as host:
        return Picking(host, stores, here(), settings, options.command).among(rows, target).row
