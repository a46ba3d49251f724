"""Codex's files: one alone, and as the base of an undo."""

import tempfile
from pathlib import Path

from tests.fuzz.parsers import through_source
from tests.sources.codex_store import Rollout, message, tokens, uuid
from xcsh.sources.codex import CodexSource

_FIRST = Rollout(cwd="/shop").turn("one").turn("two")
_UNDO = Rollout(file=2, after=(_FIRST, 6), cwd="/shop").turn("three")


def codex(data):
    with tempfile.TemporaryDirectory() as folder:
        first, undo = (
            Path(folder, f"rollout-2026-03-04T05-06-07-{uuid(1)}{end}.jsonl") for end in ("", f"_{uuid(2)}")
        )
        for in_first, in_undo in ((data, _UNDO.bytes()), (_FIRST.bytes(), data)):
            first.write_bytes(in_first)
            undo.write_bytes(in_undo)
            through_source(CodexSource(), str(undo), data)


def _with_tools():
    rollout = Rollout(cwd="/shop").user("go").item("reasoning", summary=[{"text": "hm"}])
    rollout.call("a", "shell", command=["bash", "-lc", "ls"]).usage(tokens(9, 2, 1), tokens(9, 2, 1))
    rollout.result("a", "Exit code: 1\nWall time: 0 seconds\nOutput:\nno")
    patch = "*** Begin Patch\n*** Add File: a\n+b\n*** End Patch"
    rollout.item("custom_tool_call", call_id="b", name="apply_patch", input=patch)
    rollout.result("b", '{"output":"done","metadata":{"exit_code":0}}').item("web_search_call", action={})
    return rollout.event("turn_aborted").event("error", message="quota")


def _compacted():
    shell = "<user_shell_command>\n<command>\nls\n</command>\n<result>\nExit code: 0\nOutput:\na"
    rollout = (
        Rollout(legacy=True, cwd="/shop").turn("one").user(shell).add("compacted", {"message": "so far"})
    )
    rollout.turn("two").event("thread_rolled_back", num_turns=1).event("thread_name_updated", thread_name="n")
    kept = [message("user", "one"), message("assistant", "ONE"), message("user", "x", kinds=["user.text"])]
    return rollout.add("compacted", {"message": "again", "replacement_history": kept})


_OLDEST = b'{"id":"a","timestamp":"2025-01-01T00:00:00Z","instructions":null}\n'
_OLDEST += b'{"type":"message","role":"user","content":"hi"}\n'
SEEDS = {codex: [_UNDO.bytes(), _with_tools().bytes(), _compacted().bytes(), _OLDEST]}
