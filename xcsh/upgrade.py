"""Takes what version 0.1 stored out of the folders named `xcsh`, which the TypeScript xcsh claims too.

Only names that 0.1 wrote are touched. Nothing records progress: what is still there is the work left to do.
"""

import contextlib
import json
import os
import stat

from xcsh import files, trees

_PINS = "session-pins.json"
_KEPT = {"cache": [], "state": [_PINS, "rescued"], "data": ["trash"]}


def vacate(kind: str, old: str, new: str) -> list[str]:
    """Empty the `old` folder of our things, and remove it if nothing else is in it.

    Returns the names that have to be used where they are for now, as in a read-only home.
    """
    kept = [name for name in _KEPT[kind] if os.path.lexists(os.path.join(old, name))]
    with contextlib.suppress(OSError):
        cleared = kind == "cache" and _clear_cache(os.path.join(old, "sessions"))
        for name in kept:
            with files.FolderLock(new):
                _bring_over(os.path.join(old, name), os.path.join(new, name))
        # An empty folder is also how a user asks the TypeScript xcsh to move in. Ours are private.
        if cleared or kept or stat.S_IMODE(os.stat(old).st_mode) == 0o700:
            _remove_if_unused(old)
    return [name for name in kept if not os.path.lexists(os.path.join(new, name))]


def _clear_cache(folder: str) -> bool:
    """Whether there was one. It holds what was said in sessions, so it must not outlive them."""
    names = files.names_in(folder)
    ours = [name for name in names if name.startswith(("rows-", "words-")) or files.is_draft(name)]
    for name in ours:
        files.discard(os.path.join(folder, name))
    if ours != names or not os.path.isdir(folder):
        return False
    os.rmdir(folder)
    return True


def _bring_over(old: str, new: str) -> None:
    if not os.path.lexists(old):  # another xcsh did it while this one waited
        return
    if os.path.basename(old) == _PINS and os.path.exists(new) and _merge_pins(old, new):
        os.unlink(old)
    else:
        trees.move(old, new)


def _merge_pins(old: str, new: str) -> bool:
    """Whether both files could be read. There are two if 0.1 was run again after the upgrade."""
    try:
        ids = dict.fromkeys(json.loads(files.read_bytes(new)) + json.loads(files.read_bytes(old)))
    except (ValueError, TypeError):
        return False
    files.publish(os.path.realpath(new), [json.dumps(list(ids)).encode()], replace=True)
    return True


def _remove_if_unused(folder: str) -> None:
    if all(map(files.is_draft, os.listdir(folder))):
        files.sweep_drafts(folder, older_than=0)
        os.rmdir(folder)
