"""The cache never changes an answer, and never keeps what has left the files."""

import os
import pty
import random
import signal
import sqlite3
import stat
import subprocess
import sys
import time
import tty

import pytest

from tests.catalog.finding import cache_file, cache_holds, found, hits, rows
from tests.conftest import xcsh, xcsh_json
from tests.sessions import Builder, stored
from xcsh.catalog import cache, database, index, refresh, workers
from xcsh.catalog.scopes import EVERYWHERE, Project
from xcsh.catalog.sessions import Catalog
from xcsh.catalog.stores import Stores
from xcsh.session import records
from xcsh.sources.source import summary_of

SECRET = "zqxjhunterkw"


@pytest.fixture
def lines_read(monkeypatch):
    """The session lines that are read from now on."""
    seen, real = [], records.lines
    monkeypatch.setattr(records, "lines", lambda *given: (seen.append(raw) or raw for raw in real(*given)))
    return seen


def test_an_unchanged_file_is_not_read(lines_read):
    Builder().chat("start", "end").save()
    time.sleep(0.03)  # a file this fresh has no steady stamp yet
    rows()
    lines_read.clear()
    assert rows()[0].messages == 2 and not lines_read


def test_other_projects_are_not_read_for_this_ones_list(home, project, lines_read):
    Builder(cwd=home).chat("elsewhere", "unread").save()
    Builder().user("here").save()
    assert [row.first for row in rows(Project(str(project)))] == ["here"]
    assert len(lines_read) == 1
    assert found("unread") == ["elsewhere"]


def test_a_rewrite_of_the_same_size_and_mtime_is_noticed():
    builder = Builder().user("before")
    path = builder.save()
    rows()
    path.write_bytes(path.read_bytes().replace(b"before", b"behind"))
    os.utime(path, (builder.now, builder.now))
    assert rows()[0].first == "behind"


def test_after_rm_no_file_of_the_cache_holds_a_session_that_had_grown():
    for number in range(140):
        Builder().chat(f"prompt {number}", "filler words " * 300).save()
    builder = Builder().chat(f"the password is {SECRET}", "noted")
    builder.save()
    assert len(xcsh_json("search", SECRET)) == 1
    builder.grow(lambda b: b.user("one more"))
    xcsh("list")
    assert cache_holds(SECRET)
    assert xcsh("rm", builder.id).returncode == 0
    assert not cache_holds(SECRET)


@pytest.mark.parametrize("how", ["deleted", "edited", "edited at the same length, and grown"])
@pytest.mark.parametrize("shard_size", [1, 1 << 30])
def test_text_that_left_the_files_leaves_the_cache(monkeypatch, how, shard_size):
    monkeypatch.setattr(index, "SHARD_SIZE", shard_size)
    builder = Builder().chat("prompt", f"the password is {SECRET}", "filler " * 100_000)
    path = builder.save()
    assert found(SECRET) == ["prompt"]
    Builder().user("stays").save()
    assert found("stays") and cache_holds(SECRET)
    if how == "deleted":
        path.unlink()
    else:
        with path.open("r+b") as file:
            file.write(builder.bytes().replace(SECRET.encode(), b"*" * len(SECRET)))
        if how.endswith("grown"):
            builder.grow(lambda b: b.user("more"))
    rows(Project("/another/project"))
    assert not cache_holds(SECRET)
    assert (found(SECRET), found("stays")) == ([], ["stays"])


def test_a_row_that_sqlite_has_moved_between_pages_leaves_no_copy():
    rng, live = random.Random(1), {}
    for _ in range(120):
        secret = "".join(rng.choices("qrstuvwxyz", k=14))
        live[secret] = Builder().chat(secret, "filler " * rng.randrange(600)).save()
    time.sleep(0.03)  # a file this fresh has no steady stamp yet
    rows()
    for secret in rng.sample(list(live), 100):
        live.pop(secret).unlink()
        rows()
        assert not cache_holds(secret[2:])
    assert sqlite3.connect(cache_file()).execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert all(found(secret) == [secret] for secret in live)


def test_a_deleted_session_leaves_the_cache_while_a_session_dir_hides_its_store(home):
    path = Builder().chat("prompt", SECRET).save()
    rows()
    path.unlink()
    rows(session_dir=str(home / "flat"))
    assert not cache_holds(SECRET)


def test_a_session_dir_does_not_change_what_a_later_list_shows(home):
    path = Builder().user("old oh-my-pi").save(home / ".omp/agent/sessions/shop/s.jsonl")
    Builder().user("by pi").save()
    assert [row.first for row in rows(session_dir=str(path.parent))] == ["old oh-my-pi"]
    assert [row.agent for row in rows()] == ["pi", "omp"]


def test_ties_come_in_one_order_however_the_cache_was_filled():
    for name in "bca":
        builder = Builder()
        builder.now = 1_700_000_000
        builder.chat(name, "the same words").save(
            f"{os.environ['HOME']}/.pi/agent/sessions/shop/{name}.jsonl"
        )
        warm = found("same"), [row.name for row in rows()]
    cache_file().unlink()
    assert warm == (found("same"), [row.name for row in rows()]) == (list("abc"), list("abc"))


def make_outdated(path):
    with sqlite3.connect(path) as connection:
        connection.execute("PRAGMA user_version = 99")


DAMAGE = {
    "emptied": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "garbage": lambda path: path.write_bytes(b"garbage " * 9000),
    "a word changed": lambda path: path.write_bytes(path.read_bytes().replace(b"prompt", b"primpt")),
    "the schema": lambda path: path.write_bytes(path.read_bytes().replace(b"TABLE rows", b"TABL\xff rows")),
    "outdated": make_outdated,
    "a folder": lambda path: (path.unlink(), path.mkdir()),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_gives_the_same_answers(damage):
    Builder().chat("prompt", "needle").save()
    time.sleep(0.03)
    expected, already_open = hits("needle"), Catalog(Stores()).refresh(EVERYWHERE)
    DAMAGE[damage](cache_file())
    assert hits("needle", already_open) == hits("needle") == expected != []


def test_a_locked_cache_gives_the_same_answers_and_rm_still_clears_it(monkeypatch):
    monkeypatch.setattr(database, "_WAIT_SECONDS", 0)
    path = Builder().chat("prompt", SECRET).save()
    rows()
    Builder().user("newer").save()
    with sqlite3.connect(cache_file(), isolation_level=None) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert (found(SECRET), found("newer")) == (["prompt"], ["newer"])
        Catalog(Stores()).forget([str(path)])
        assert not cache_holds(SECRET)


@pytest.mark.parametrize("batch_size", [1, 1 << 60])
@pytest.mark.parametrize("writable", [True, False])
def test_workers_and_a_cache_that_cannot_be_written_change_nothing(home, monkeypatch, batch_size, writable):
    for bound in ("_SMALLEST_BATCH", "_LARGEST_BATCH"):
        monkeypatch.setattr(refresh, bound, batch_size)
    monkeypatch.setattr(cache, "_WORTH_A_SHARD", 0)
    if not writable:
        (home / ".cache").write_text("a file, where a folder should be")
    for number in range(40):
        Builder().chat(f"prompt {number}", "reply").save()
    assert found("reply") == [f"prompt {number}" for number in reversed(range(40))]
    stored("pi")[0].unlink()
    Builder().chat("later", "replying").save()
    assert (len(found("repl")), found("prompt 39")[:1]) == (40, ["prompt 39"])


def test_a_session_that_is_removed_while_another_xcsh_reads_it_stays_out_of_the_cache(monkeypatch):
    builder = Builder().chat("prompt", SECRET)
    builder.save()

    def read_just_before_rm(session):
        summary = summary_of(session)
        assert xcsh("rm", builder.id).returncode == 0
        return summary

    monkeypatch.setattr(refresh, "summary_of", read_just_before_rm)
    assert rows() == [] and not cache_holds(SECRET)


def test_a_reserved_number_never_takes_the_place_of_another_session():
    late, catalog = Builder().add("model_change").save(), Catalog(Stores())
    reserved = catalog.cache.reserve([str(late)])
    reading = cache.Reading.of(catalog.stores.own.summary(str(late)), "stamp", "", is_removable=False)
    catalog.cache.database.remove()
    late.unlink()
    Builder().chat("first", SECRET).save()
    assert found(SECRET) == ["first"]
    with pytest.raises(database.CacheError):
        catalog.cache.store_beside_others([reading], reserved)
    assert [row.name for row in Catalog(Stores()).sessions()] == ["first"]


def test_parts_of_words_are_found_after_many_appends_without_listing_the_shard_anew(monkeypatch):
    monkeypatch.setattr(index, "_MOST_ADDITIONS", 3)
    builder = Builder().user("start")
    builder.save()
    rows()
    monkeypatch.setattr(index.Index, "_words_in", None)
    for number in range(20):
        builder.grow(lambda grown, number=number: grown.reply(f"before{number}after"))
        assert [found(f"ore{each}af") for each in (0, number // 2, number)] == [["start"]] * 3


def test_workers_tell_of_each_step_and_not_only_of_whole_jobs(monkeypatch):
    monkeypatch.setattr(workers, "_can_fork", lambda: True)
    assert sum(workers.spread([3, 40, 1], lambda steps: iter([None] * steps), niceness=0)) == 44


STOPPED_BY_A_WORKER = """
import os, signal
from xcsh.catalog import refresh, workers
from xcsh.cli.main import run

def stop_the_parent(session):
    print(os.getpid(), flush=True)
    os.close(1)
    os.kill(os.getppid(), signal.SIGTERM)
    signal.pause()

refresh._SMALLEST_BATCH = refresh._LARGEST_BATCH = 1
refresh.summary_of, workers.count, workers._can_fork = stop_the_parent, lambda: 1, lambda: True
run()
"""


def test_no_worker_outlives_a_list_that_is_stopped():
    for _ in range(2):
        Builder().user("prompt").save()
    done = subprocess.run([sys.executable, "-c", STOPPED_BY_A_WORKER, "list"], stdout=subprocess.PIPE)
    with pytest.raises(ProcessLookupError):
        os.kill(int(done.stdout), signal.SIGKILL)


def test_the_cache_is_private(home):
    os.umask(0o022)
    Builder().user("private").save()
    rows()
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (home / ".cache").rglob("*")}
    assert modes == {0o600, 0o700}


@pytest.fixture
def slow_store(monkeypatch):
    for bound in ("_SMALLEST_BATCH", "_LARGEST_BATCH"):
        monkeypatch.setattr(refresh, bound, 1)
    monkeypatch.setattr(workers, "count", lambda: 1)
    for number in range(10):
        Builder().chat(f"prompt {number}", "reply").save()
    time.sleep(0.03)  # a file this fresh has no steady stamp yet


@pytest.mark.parametrize("is_taken", [False, True])
def test_a_long_reading_shows_its_progress_on_a_terminal_that_is_free(slow_store, capfd, is_taken):
    screen, terminal = pty.openpty()
    if is_taken:
        tty.setraw(terminal)
    os.dup2(terminal, 2)  # capfd puts it back
    assert len(rows()) == 10
    os.write(terminal, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(screen, 4096)
    assert shown == b"end" if is_taken else b"\rReading sessions: 50%" in shown and shown.endswith(b" \rend")


def test_a_long_reading_is_silent_in_a_pipe_and_goes_on_where_it_was_stopped(slow_store, capfd, monkeypatch):
    read = []

    def stopping_at_the_seventh(session):
        read.append(session.path)
        if len(read) == 7:
            raise KeyboardInterrupt
        return summary_of(session)

    monkeypatch.setattr(refresh, "summary_of", stopping_at_the_seventh)
    with pytest.raises(KeyboardInterrupt):
        rows()
    assert len(found("reply")) == 10 and len(read) == 11
    assert capfd.readouterr().err == ""
