"""Which agents' programs are on PATH."""

import os

from xcsh import files, paths
from xcsh.catalog.stores import Stores
from xcsh.errors import XcshError


def program_for(stores: Stores, agent: str, configured: dict[str, list[str]]) -> str:
    """The name of the program that would be given this agent's sessions, or "" if none is installed."""
    commands = stores.source_for(agent).commands(agent, configured)
    return next((os.path.basename(command[0]) for command in commands if which(command[0])), "")


def not_installed(agent: str, name: str) -> XcshError:
    missing = f"no {name} other than this one" if name == "xcsh" else f"no {name}"
    return XcshError(
        f"Cannot hand off: {missing} is on PATH; install it, or set handoff.{agent} in config.toml."
    )


def which(name: str) -> str:
    """The first program of this name that is not this one. A relative PATH entry is not trusted."""
    name = os.path.expanduser(name)
    folders = (
        [paths.cwd()] if "/" in name else [folder for folder in os.get_exec_path() if folder.startswith("/")]
    )
    for path in (os.path.join(folder, name) for folder in folders):
        if os.path.isfile(path) and os.access(path, os.X_OK):
            start = files.read_bytes(path, 2048) if os.access(path, os.R_OK) else b""
            if b"xcsh.cli.main" not in start:
                return path
    return ""
