"""Where xcsh keeps its own things."""

import os


def home(*parts: str) -> str:
    return os.path.join(os.path.expanduser("~"), *parts)


def cwd() -> str:
    """A shell that stands in a deleted folder still knows its name, and the sessions are still there."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return os.environ.get("PWD") or "/"


def absolute(path: str) -> str:
    """A path that the user typed, without symlinks."""
    return os.path.realpath(os.path.join(cwd(), os.path.expanduser(path)))


def within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(folder.rstrip("/") + "/")


def tilde(path: str) -> str:
    base = home().rstrip("/")
    return "~" + path[len(base) :] if base and within(path, base) else path


def user_dir(kind: str, *parts: str) -> str:
    """A path in the user's `config`, `cache`, `state` or `data` folder."""
    import platformdirs

    return os.path.join(getattr(platformdirs, f"user_{kind}_dir")("xcsh"), *parts)


def resolved(path: str) -> str:
    """A stored folder without symlinks. One that cannot be a folder stays as it is, and equals none."""
    try:
        return os.path.realpath(path) if path.startswith("/") else path
    except ValueError:
        return path


def can_enter(path: str) -> bool:
    return path.startswith("/") and os.path.isdir(path) and os.access(path, os.X_OK)
