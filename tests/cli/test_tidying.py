"""Deleting and restoring in batches, and emptying the trash."""

import os
import subprocess
import sys

import pytest

from tests.conftest import one_line_error, xcsh, xcsh_json
from tests.faults.test_upgrade import trash_as_released
from tests.session.live import snapshot, with_artifacts, writer_of
from tests.sessions import Builder
from xcsh.catalog import trash
from xcsh.catalog.database import Database
from xcsh.catalog.stores import Stores
from xcsh.cli.dispatch import main
from xcsh.session import moving, processes


@pytest.fixture
def trash_dir(home):
    return home / ".local/share/xcsh-sessions/trash"


def saved(how_many, **header):
    builders = [Builder(**header).chat(f"question {number}", "answer") for number in range(how_many)]
    for builder in builders:
        builder.save()
    return builders


def ids(builders):
    return [builder.id for builder in builders]


def listed():
    return sorted(row["id"] for row in xcsh_json("list", "--all"))


def on_a_terminal(*arguments, typed=""):
    ours, theirs = os.openpty()
    os.write(ours, typed.encode())
    command = [sys.executable, "-m", "xcsh", *arguments]
    status = subprocess.run(command, stdin=theirs, stdout=theirs, stderr=theirs, timeout=60).returncode
    os.write(theirs, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
    return status, shown.decode().removesuffix("END")


def test_one_restore_brings_back_one_rm_and_no_more():
    first, second = saved(2), saved(3)
    xcsh("rm", *ids(first))
    assert "Moved 3 sessions" in xcsh("rm", *ids(second)).stdout
    assert sorted(xcsh("restore").stdout.split()) == [str(builder.path) for builder in second]
    assert listed() == ids(second)


def test_a_target_restores_one_session_or_with_batch_its_whole_batch():
    first, second = saved(3), saved(2)
    xcsh("rm", *ids(first))
    xcsh("rm", *ids(second))
    xcsh("restore", first[0].id)
    assert listed() == [first[0].id]
    xcsh("restore", "--batch", first[1].id)
    assert listed() == ids(first)


def test_the_last_batch_is_the_last_even_if_the_clock_went_back(monkeypatch):
    first, second = saved(2)
    xcsh("rm", first.id)
    monkeypatch.setattr("time.time_ns", lambda: 1_000_000_000_000_000_000)
    assert main(["rm", second.id]) == 0
    assert xcsh("restore").stdout == f"{second.path}\n"


def test_a_terminal_is_shown_the_batches_and_a_script_only_the_sessions():
    xcsh("rm", *ids(saved(2)))
    xcsh("rm", *ids(saved(1)))
    _, shown = on_a_terminal("restore", "--list")
    headings = [line for line in shown.splitlines() if not line.startswith("  ")]
    assert headings == ["Deleted just now, 1 session:", "Deleted just now, 2 sessions:"]
    assert len(xcsh("restore", "--list").stdout.splitlines()) == 3


def test_the_released_trash_lists_and_restores_beside_new_batches(project):
    old = [Builder().chat("a", "b") for _ in range(2)]
    for number, builder in enumerate(old):
        trash_as_released(builder, number, project / f"{number}.jsonl")
    xcsh("rm", *ids(saved(2)))
    assert [len(batch.rows) for batch in trash.batches()] == [2, 1, 1]
    assert [len(xcsh("restore").stdout.split()) for _ in range(4)] == [2, 1, 1, 0]
    for number, builder in enumerate(old):
        assert (project / f"{number}.jsonl").read_bytes() == builder.bytes()
        assert len(snapshot(project / str(number))) == 2


def test_a_dry_run_lists_what_would_go_and_changes_nothing(home, trash_dir):
    builders = saved(2)
    before = snapshot(home / ".pi")
    done = xcsh("rm", "--dry-run", *ids(builders))
    assert [line.split()[0] for line in done.stdout.splitlines()] == ids(builders)
    assert (done.returncode, done.stderr) == (0, "Would move 2 sessions to the trash.\n")
    assert snapshot(home / ".pi") == before and not trash_dir.exists()


def test_stdin_takes_ids_short_ids_paths_and_names_as_editors_save_them():
    one, two, three, kept = saved(4)
    Builder(title="Two words").user("a").save()
    lines = f"\ufeff{one.id}\tmore\r\n\r\n{two.id[:8]}\r\n{three.path}\nTwo words\n{one.id}"
    assert "Moved 4 sessions" in xcsh("rm", "-", stdin=lines).stdout
    assert listed() == [kept.id]


@pytest.mark.parametrize(("more", "reason"), [("nonesuch", "not found"), ("0", "ambiguous")])
def test_a_bad_target_stops_the_batch_before_it_starts(more, reason):
    builders = saved(2)
    assert reason in one_line_error(xcsh("rm", "-", stdin=f"{builders[0].id}\n{more}\n"))
    assert listed() == ids(builders)


def test_an_empty_input_is_a_failure():
    assert "names no session" in one_line_error(xcsh("rm", "-"))


def test_a_listed_copy_is_not_mistaken_for_this_projects(home):
    here = Builder().user("here")
    here.save()
    there = Builder(id=here.id, cwd=home / "blog").user("there").save()
    assert "ambiguous" in one_line_error(xcsh("rm", "-", stdin=here.id))
    xcsh("rm", "-", stdin=f"{here.id}\tpi\t{there}\n")
    assert here.path.exists() and not there.exists()


@pytest.mark.parametrize("mishap", ["interrupt", "vanishes", "is opened"])
def test_a_batch_that_stops_half_way_says_so_and_can_be_restored(mishap, home, monkeypatch, capsys):
    builders, move, writers = saved(4), moving.move, []
    before, third = snapshot(home / ".pi"), builders[2].path

    def moved_with_a_mishap(source, *rest):
        target = move(source, *rest)
        if source == str(builders[1].path):
            if mishap == "interrupt":
                raise KeyboardInterrupt
            if mishap == "vanishes":
                third.rename(home / "away")
            else:
                writers.append(writer_of(third))
        return target

    monkeypatch.setattr(moving, "move", moved_with_a_mishap)
    assert main(["rm", *ids(builders)]) == (130 if mishap == "interrupt" else 1)
    assert "only 2 of 4" in capsys.readouterr().out
    for writer in writers:
        writer.close()
    if mishap == "vanishes":
        (home / "away").rename(third)
    assert len(xcsh("restore").stdout.split()) == 2
    assert snapshot(home / ".pi") == before


def test_one_that_cannot_come_back_stays_and_holds_up_no_other(home):
    blocked, free = saved(1, cwd=home / "blog") + saved(1)
    xcsh("rm", free.id, blocked.id)
    blocked.path.parent.rmdir()
    blocked.path.parent.write_text("a file")
    done = xcsh("restore")
    assert "Could not restore 1 session" in one_line_error(done) and done.stdout == f"{free.path}\n"
    assert [row.id for row in trash.sessions()] == [blocked.id]


def test_the_costly_steps_are_not_repeated_for_each_session(monkeypatch):
    calls = []

    def counted(owner, name):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: calls.append(name) or real(*given))

    builders = saved(20)
    counted(Database, "wipe_slack")
    counted(Stores, "find")
    counted(processes, "files_open_for_writing")
    assert main(["rm", *[builder.id[:8] for builder in builders]]) == main(["restore"]) == 0
    assert sorted(calls) == ["files_open_for_writing", "find", "wipe_slack"]


@pytest.mark.parametrize(("typed", "status", "left"), [("y\n", 0, 0), ("\n", 1, 2), ("no\n", 1, 2)])
def test_purge_says_what_will_go_and_needs_a_yes(typed, status, left):
    xcsh("rm", *ids(saved(2)))
    ended, shown = on_a_terminal("purge", typed=typed)
    assert "The trash holds 2 sessions (" in shown and "\x1b" not in shown
    assert (ended, len(trash.sessions())) == (status, left)


def test_purge_refuses_without_a_terminal():
    xcsh("rm", *ids(saved(1)))
    assert "--yes" in one_line_error(xcsh("purge", stdin="y\n"), 2)
    assert len(trash.sessions()) == 1


def test_purge_removes_only_our_own_and_follows_no_symlink(home, trash_dir):
    outside = with_artifacts(Builder().user("kept").save(home / "outside/session.jsonl")).parent
    path = with_artifacts(Builder().user("a").save())
    (path.with_suffix("") / "link").symlink_to(outside)
    xcsh("rm", path)
    (trash_dir / "1780000000000000000").symlink_to(outside)
    (trash_dir / "2024").mkdir()
    before = snapshot(outside)
    assert xcsh("purge", "--yes").stdout.startswith("Deleted 1 session (")
    assert snapshot(outside) == before
    assert sorted(os.listdir(trash_dir)) == ["1780000000000000000", "2024"]
    assert xcsh("purge").stdout == "The trash is empty.\n"


def test_purge_spares_what_was_deleted_while_it_asked():
    first, second = saved(2)
    xcsh("rm", first.id)
    seen = trash.contents()
    xcsh("rm", second.id)
    trash.purge(seen)
    assert [row.id for row in trash.sessions()] == [second.id]


def test_200_sessions_are_found_deleted_and_restored_in_three_commands(home):
    saved(100)
    saved(100, cwd=home / "blog", agent="omp")
    longer = Builder().chat("a", "b", "c", "d")
    longer.save()
    before = snapshot(home / ".pi"), snapshot(home / ".omp")
    found = xcsh("search", "msgs:<3", "--all", "--tsv").stdout
    assert "Moved 200 sessions" in xcsh("rm", "-", stdin=found).stdout
    assert listed() == [longer.id]
    assert len(xcsh("restore").stdout.splitlines()) == 200
    assert (snapshot(home / ".pi"), snapshot(home / ".omp")) == before and len(listed()) == 201
