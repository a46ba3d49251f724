"""Where xcsh keeps its own things."""

import os
from functools import cache
from types import ModuleType

from xcsh.imports import put_off

_NAMES = {"config": "xcsh", "state": "xcsh-sessions"}
# It and pathlib import these for things that we never ask for. They are two thirds of its load.
_UNUSED_BY_PLATFORMDIRS = {
    "copy": ("copy",),
    "tempfile": ("TemporaryFile", "gettempdir"),
    "urllib.parse": ("quote_from_bytes",),
}


def home(*parts: str) -> str:
    return os.path.join(os.path.expanduser("~"), *parts)


def terminal_sessions(*parts: str) -> str:
    """A path in the folder of bookmarks, which the TypeScript xcsh shares."""
    return home(".xcsh/agent/terminal-sessions", *parts)


def cwd() -> str:
    """A shell that stands in a deleted folder still knows its name, and the sessions are still there."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return os.environ.get("PWD") or "/"


def absolute(path: str) -> str:
    """A path that the user typed, without symlinks."""
    return upgraded(os.path.realpath(os.path.join(cwd(), os.path.expanduser(path))))


def within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(folder.rstrip("/") + "/")


def tilde(path: str) -> str:
    base = home().rstrip("/")
    return "~" + path[len(base) :] if base and within(path, base) else path


@cache
def _platformdirs() -> ModuleType:
    with put_off(_UNUSED_BY_PLATFORMDIRS):
        import platformdirs
    return platformdirs


def _platform_dir(kind: str, name: str) -> str:
    return str(getattr(_platformdirs(), f"user_{kind}_dir")(name))


def user_dir(kind: str, *parts: str) -> str:
    """A path in the user's `config`, `cache`, `state` or `data` folder.

    Only the settings are in a folder named `xcsh`: the TypeScript xcsh moves into any of the other three
    that has that name, and so loses sight of its logins and sessions. Version 0.1 did use those, and what it
    left there is brought over first.
    """
    if kind == "config":
        return os.path.join(_platform_dir(kind, "xcsh"), *parts)
    folder = _platform_dir(kind, "xcsh-sessions")
    for each in ("cache", "state", "data"):
        if os.path.isdir(old := _platform_dir(each, "xcsh")):
            from xcsh import upgrade

            unmoved = upgrade.vacate(each, old, _platform_dir(each, "xcsh-sessions"))
            if each == kind and parts and parts[0] in unmoved:
                folder = old
    return os.path.join(folder, *parts)


def may_exist(kind: str, name: str) -> bool:
    """False only if `user_dir` would name no file. Loading platformdirs adds half to a completion's time."""
    usual = {"config": ".config", "state": ".local/state"}[kind]
    given = os.environ.get(f"XDG_{kind.upper()}_HOME", "")
    bases = (given, given.strip(), home(usual), home("Library/Application Support"))
    return any(os.path.exists(f"{base}/{_NAMES[kind]}/{name}") for base in bases)


def upgraded(path: str) -> str:
    """Where a file is now, if this is the path that version 0.1 gave it as a rescued session."""
    folder, name = os.path.split(path)
    if folder.endswith("/rescued") and folder == os.path.realpath(
        _platform_dir("state", "xcsh") + "/rescued"
    ):
        return os.path.realpath(user_dir("state", "rescued", name))
    return path


def resolved(path: str) -> str:
    """A stored folder without symlinks. One that cannot be a folder stays as it is, and equals none."""
    try:
        return os.path.realpath(path) if path.startswith("/") else path
    except ValueError:
        return path


def are_one_folder(first: str, second: str) -> bool:
    """Quicker than comparing them resolved."""
    try:
        return first == second or os.path.samefile(first, second)
    except (OSError, ValueError):
        return False


def can_enter(path: str) -> bool:
    return path.startswith("/") and os.path.isdir(path) and os.access(path, os.X_OK)
