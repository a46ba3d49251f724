"""What the printing commands share."""

import os
import sys

from xcsh import config, paths
from xcsh.catalog.scopes import EVERYWHERE, Project, Scope
from xcsh.catalog.stores import Stores
from xcsh.errors import XcshError
from xcsh.runtime.options import Options
from xcsh.sources.registry import AGENTS
from xcsh.text import one_line


def here() -> Project:
    return Project(paths.cwd())


def scope(options: Options) -> Scope:
    if options.all:
        return EVERYWHERE
    project = here()
    if not options.repo:
        return project
    if not project.repository:
        raise XcshError(f"{paths.tilde(project.cwd)} is in no git repository; --all looks in every project.")
    return project.repository


def stores(options: Options) -> Stores:
    return Stores(options.session_dir, config.load(AGENTS).agents)


def warn(text: str) -> None:
    if text:
        print(one_line(text), file=sys.stderr, flush=True)


def print_path(path: str) -> None:
    """A script gets the exact bytes."""
    sys.stdout.flush()
    sys.stdout.buffer.write(os.fsencode(one_line(path) if os.isatty(1) else path) + b"\n")
