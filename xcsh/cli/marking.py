"""`xcsh mark`, which agents' hooks run at every turn: it loads next to nothing, and it never fails."""

import contextlib
import json
import os
import select
import sys
import time

from xcsh import ancestors, paths
from xcsh.catalog import bookmarks, claims
from xcsh.cli import grammar
from xcsh.errors import UsageError
from xcsh.fields import string
from xcsh.runtime.options import Options

_PATIENCE = 2  # seconds, for a caller that leaves its end of the pipe open
_LONGEST_EVENT = 1 << 24  # bytes; one may hold a whole reply


def mark_quietly(arguments: list[str]) -> int:
    """Even a wrong command line gives 0, since an agent takes status 2 from a hook as a veto."""
    with contextlib.suppress(UsageError):
        run_mark(grammar.parse(arguments))
    return 0


def run_mark(options: Options) -> None:
    with contextlib.suppress(Exception):
        (target,) = options.words
        _mark(_target_of_hook() if target == "-" else target)


def _mark(target: str) -> None:
    if target.strip() and (identity := ancestors.calling_terminal()):
        if "/" in target or target.endswith(".jsonl"):
            target = paths.absolute(target)
        bookmarks.mark(identity, paths.cwd(), target)
        claims.claim(identity, target)


def _target_of_hook() -> str:
    """The session that the JSON on standard input names, or "" if that is not to be bookmarked."""
    if sys.stdin.isatty():
        return ""
    event = json.loads(_input_so_far())
    session_id = string(event.get("session_id"))
    is_guess = session_id == os.environ.get(bookmarks.GUESS_VARIABLE)
    if event.get("agent_id") or (is_guess and event.get("hook_event_name") == "SessionStart"):
        return ""
    return string(event.get("transcript_path")) or session_id


def _input_so_far() -> bytes:
    """Standard input, within limits of time and size, since the agent waits for its hook."""
    data, deadline = bytearray(), time.monotonic() + _PATIENCE
    while len(data) < _LONGEST_EVENT and (seconds_left := deadline - time.monotonic()) > 0:
        is_ready, _, _ = select.select([0], [], [], seconds_left)
        if not (is_ready and (more := os.read(0, 1 << 16))):
            break
        data += more
    return bytes(data)
