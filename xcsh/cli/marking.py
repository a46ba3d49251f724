"""`xcsh mark`, which agents' hooks run at every turn: it loads next to nothing, and it never fails."""

import contextlib
import json
import os
import sys

from xcsh import ancestors, paths
from xcsh.catalog import bookmarks, claims
from xcsh.cli import grammar
from xcsh.errors import UsageError
from xcsh.runtime.options import Options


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
    event = json.load(sys.stdin.buffer)
    session_id = event.get("session_id") or ""
    is_guess = session_id == os.environ.get(bookmarks.GUESS_VARIABLE)
    if event.get("agent_id") or (is_guess and event.get("hook_event_name") == "SessionStart"):
        return ""
    return str(event.get("transcript_path") or session_id)
