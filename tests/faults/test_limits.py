"""Files beyond all real use, read under a cap on memory and processor time."""

import json
import os
import resource

import pytest

from tests.conftest import one_line_error, xcsh
from tests.sessions import Builder, said
from xcsh.session.records import LINE_LIMIT, NESTING_LIMIT


def capped(*arguments, megabytes=512):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    return xcsh(*arguments, preexec_fn=cap)


def zeros(path, start=b""):
    path.write_bytes(start)
    os.truncate(path, 2 << 30)


STRAYS = {
    "fifo": os.mkfifo,
    "device": lambda path: path.symlink_to("/dev/zero"),
    "dangling link": lambda path: path.symlink_to("nowhere"),
    "loop": lambda path: path.symlink_to(path.name),
    "folder": os.mkdir,
    "zeros": zeros,
    "zeros after a header": lambda path: zeros(path, Builder().bytes()),
}


@pytest.mark.parametrize("kind", STRAYS)
def test_a_stray_file_neither_hangs_nor_hides_the_list(kind):
    good = Builder().chat("needle", "b")
    stray = good.save().with_name("x.jsonl")
    STRAYS[kind](stray)
    assert [row["id"] for row in json.loads(capped("search", "needle", "--json").stdout)] == [good.id]
    assert "Traceback" not in one_line_error(capped("show", stray))
    stray.rmdir() if kind == "folder" else stray.unlink()


def test_a_line_just_under_the_limit_is_read():
    builder = Builder().user("a").result("c", "OUTPUT").user("b")
    builder.save().write_bytes(builder.bytes().replace(b"OUTPUT", b"x" * (LINE_LIMIT - 1000)))
    done = capped("show", builder.path, megabytes=1024)
    builder.path.unlink()
    assert (done.returncode, done.stderr, done.stdout.split()[-1]) == (0, "", "b")


@pytest.mark.parametrize("depth", [NESTING_LIMIT - 10, NESTING_LIMIT + 10, 1_000_000])
def test_nesting_over_the_limit_costs_only_its_entry(depth):
    builder = Builder().user("a").message("user", content="deep", details="HERE").user("b")
    builder.save().write_bytes(builder.bytes().replace(b'"HERE"', b"[" * depth + b"]" * depth))
    done, fits = capped("show", builder.id, "--json"), depth < NESTING_LIMIT
    assert said(json.loads(done.stdout)["messages"]) == ["a", *["deep"] * fits, "b"]
    assert ("unreadable" in done.stderr) != fits
    assert capped("import", builder.path).returncode == 0
