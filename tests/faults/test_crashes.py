"""Every operation that writes, stopped at each of its changes to the disk and then run again."""

import errno
import itertools
import os
import resource
import shutil
import signal
import sys
from pathlib import Path

import pytest

from tests.conftest import need
from tests.faults.sabotage import UNHARMED, failure, in_child, intercept, sabotaged, trash_on_another_disk
from tests.interop import pi
from tests.session.live import load, turns
from tests.sessions import Builder, said, text, version_1
from xcsh.catalog import trash
from xcsh.cli import listing, managing, reading  # noqa: F401  (loaded once here, not in each child)
from xcsh.cli.dispatch import main
from xcsh.runtime import opening  # noqa: F401
from xcsh.session import copy
from xcsh.session.writer import Writer

TURNS = ["first", "answer", "second", "another answer"]
ARTIFACTS = {"0.bash.log": b"output", "local/PLAN.md": b"plan"}


def sessions(under):
    return sorted(Path.home().glob(f"{under}/*/*.jsonl"))


def listed():
    return sessions(".*/agent/sessions")


def trashed():
    return sessions(".local/share/xcsh-sessions/trash")


class Operation:
    """Builds its own world in an empty home."""

    def __init__(self, name):
        self.verb, _, self.variant = name.partition(" ")
        os.chdir("/")
        shutil.rmtree(Path.home())
        (Path.home() / "shop").mkdir(parents=True)
        os.chdir(Path.home() / "shop")
        agent = next((agent for agent in ("omp", "xcsh") if agent in self.variant), "pi")
        builder = Builder(agent, cwd=Path.home() / "old" if self.verb == "move" else None).chat(*TURNS)
        builder.header |= {"version": 2} if self.variant == "v2" else {}
        builder = version_1(builder) if self.variant == "v1" else builder
        self.path = builder.save(Path.home() / "in/box/s.jsonl" if self.verb == "import" else None)
        if self.variant == "omp without slot":
            self.path.write_bytes(builder.bytes()[256:])
        self.original = self.path.read_bytes()
        for name, data in ARTIFACTS.items():
            (self.path.with_suffix("") / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path.with_suffix("") / name).write_bytes(data)
        if self.verb == "restore":
            assert main(["rm", str(self.path)]) == 0

    def run(self):
        path = str(self.path)
        if self.verb in ("append", "migrate", "fork"):
            try:
                return self._fork() if self.verb == "fork" else self._append()
            except OSError:
                return 1
        words = {"rename": [path, "Named"], "move": ["../old", "."], "restore": []}
        return main([self.verb, *words.get(self.verb, [path])])

    def _fork(self):
        folder = Path.home() / ".xcsh/agent/sessions/--shop--"
        source = load(self.path)
        return copy.save(copy.whole(source, os.getcwd()), str(folder), source)

    def _append(self):
        with Writer(load(str(self.path)), "") as writer:
            if "new" not in turns(self.path):
                writer.append("message", message={"role": "user", "content": [text("new")]})
            try:
                writer.flush()
            except OSError:
                writer.flush()
        assert turns(self.path) == [*TURNS, "new"]

    def is_done(self):
        if self.verb in ("append", "migrate"):
            return turns(self.path) == [*TURNS, "new"]
        if self.verb in ("fork", "import"):
            return bool(sessions(".xcsh/agent/sessions"))
        if self.verb == "rename":
            return load(str(self.path)).title == "Named"
        if self.verb == "move":
            return [load(str(path)).cwd for path in listed()] == [os.getcwd()]
        if self.verb == "rm":
            return not listed() and bool(trash.sessions())
        return listed() == [self.path] and not trashed()

    def check(self):
        """Returns the files as pi should read them, which is without oh-my-pi's title slot."""
        everywhere = listed() + trashed() + sessions("in")
        assert everywhere
        for path in everywhere:
            assert turns(path) in (TURNS, [*TURNS, "new"])
            assert {name: (path.with_suffix("") / name).read_bytes() for name in ARTIFACTS} == ARTIFACTS
        if self.verb in ("migrate", "fork", "import", "rm", "restore"):
            kept = everywhere + list(self.path.parent.glob("*.bak"))
            assert self.original in [path.read_bytes() for path in kept]
        assert len(list(self.path.parent.glob("*.bak"))) <= 1
        return {path.read_bytes()[256 if load(str(path)).slot else 0 :]: turns(path) for path in everywhere}

    def finish(self):
        found = self.check()
        if not self.is_done():
            assert in_child(self.run) == 0
        assert self.is_done()
        return found | self.check()


OPERATIONS = ["append pi", "append omp", "migrate v1", "migrate v2", "fork", "import", "move pi", "move omp"]
OPERATIONS += ["rename pi", "rename xcsh", "rename omp", "rename omp without slot"]
OPERATIONS += ["rm", "rm across disks", "restore", "restore across disks"]


@pytest.fixture(params=OPERATIONS)
def name(request, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda fd: None)  # only a power cut would show the difference
    if "across disks" in request.param:
        trash_on_another_disk(monkeypatch)
    return request.param


def test_no_turn_is_lost_wherever_it_stops(name, tmp_path, record_property):
    left_behind = {}
    for how in ("kill", "fail", "full"):
        for point in itertools.count(1):
            operation = Operation(name)
            status = sabotaged(operation.run, point, how)
            if status == UNHARMED:
                break
            assert status in ([-signal.SIGKILL] if how == "kill" else [0, 1]), (how, point)
            assert status or operation.is_done(), (how, point)
            if how != "kill" and status and operation.verb in ("fork", "import"):
                made = [path for path in Path.home().glob(".xcsh/**/*") if path.is_file()]
                assert operation.is_done() or not made
            left_behind |= operation.finish()
        assert point > 3
        record_property(how, point - 1)
    need("pi", "node")
    paths = [tmp_path / f"{number}.jsonl" for number in range(len(left_behind))]
    for path, data in zip(paths, left_behind, strict=True):
        path.write_bytes(data)
    assert [said(seen["messages"]) for seen in pi.load(paths, tmp_path / "pi")] == list(left_behind.values())


def test_a_file_size_limit_loses_nothing(name, capsys):
    for room in (-700, 10):
        operation = Operation(name)
        limit = len(operation.original) + room

        def limited(operation=operation, limit=limit):
            sys.dont_write_bytecode = True  # or a late import would leave a cut file
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
            return operation.run()

        assert in_child(limited) == 1 or operation.is_done()
        operation.finish()


def test_a_read_only_store_and_cache_stay_as_they_were(name):
    def refuse(change, arguments):
        changed = arguments[:2] if change in ("rename", "replace", "link") else arguments[:1]
        if any("/agent" in str(path) or "/.cache" in str(path) for path in changed):
            raise failure(errno.EROFS)

    def read_only(job):
        return in_child(lambda: intercept(refuse) or job())

    operation = Operation(name)
    before = {path: path.read_bytes() for path in listed() + trashed()}
    assert read_only(operation.run) == 1
    assert read_only(lambda: main(["list", "--all"])) == 0
    assert {path: path.read_bytes() for path in listed() + trashed()} == before
    operation.finish()
