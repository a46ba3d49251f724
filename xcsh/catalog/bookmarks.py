"""Each terminal's last session, in the format that the TypeScript xcsh shares."""

import os

from xcsh import files, paths, terminal
from xcsh.catalog.scopes import Project

# The TypeScript xcsh erases a bookmarked file that does not start with a header. This makes the path miss.
_GUARD = "guarded:"


class Bookmark:
    """`fresh` marks a `/new` that has no file yet."""

    def __init__(self, cwd: str, path: str, *, fresh: bool, owner: str = "") -> None:
        self.cwd, self.path, self.fresh, self.owner = cwd, path, fresh, owner


def _file(identity: terminal.Identity) -> str:
    return paths.home(".xcsh/agent/terminal-sessions", identity.name)


def parse(data: bytes) -> Bookmark:
    cwd, path, *extras = [line.rstrip("\r") for line in os.fsdecode(data).lstrip("\ufeff").split("\n")] + [""]
    owner = "".join(line.removeprefix("owner ") for line in extras if line.startswith("owner "))
    path = paths.upgraded(paths.resolved(path.removeprefix(_GUARD)))
    return Bookmark(cwd, path, fresh="fresh" in extras, owner=owner)


def read(project: Project) -> Bookmark | None:
    """This terminal's bookmark, if it is for this project and still leads somewhere."""
    if not (identity := terminal.identify()):
        return None
    try:
        bookmark = parse(files.read_bytes(_file(identity), 1 << 16))
        ours = identity.wrote(bookmark.owner, os.stat(_file(identity)).st_mtime_ns)
    except OSError:
        return None
    usable = bookmark.fresh or os.path.isfile(bookmark.path)
    return bookmark if ours and usable and bookmark.cwd in project else None


def write(cwd: str, path: str, *, fresh: bool) -> None:
    if not (identity := terminal.identify()) or "\n" in cwd + path:
        return
    try:
        plain = fresh or files.read_bytes(path, 18) == b'{"type":"session",'
        lines = [cwd, path if plain else _GUARD + path, f"owner {identity.owner}", *["fresh"] * fresh, ""]
        files.publish(_file(identity), [os.fsencode("\n".join(lines))], replace=True, durable=False)
    except OSError:
        pass  # --continue then takes the newest session, and says so
