"""The failures that end in one line for the user."""

from xcsh.text import one_line


class XcshError(Exception):
    status = 1


class UsageError(XcshError):
    status = 2


class NotASessionError(XcshError):
    """The file can be read, but has no session header."""


class LockedError(XcshError):
    """Another xcsh is writing the session."""

    def __init__(self) -> None:
        super().__init__("This session is open in another xcsh; close it there first.")


def describe(error: BaseException) -> str:
    """One printable line that names the cause."""
    if isinstance(error, OSError) and error.strerror:
        path = error.filename2 or error.filename
        return one_line(f"{path}: {error.strerror}" if path else error.strerror)
    if isinstance(error, XcshError | OSError):
        return one_line(str(error))
    return one_line(f"{type(error).__name__}: {error}")
