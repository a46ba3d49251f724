"""Which of Codex's files are sessions, and the histories that span several."""

import json
import sqlite3
import sys
import time
from contextlib import closing

import pytest

from tests.catalog import finding
from tests.conftest import xcsh, xcsh_json
from tests.sources.codex_store import Rollout, loaded, name_thread, uuid, words
from xcsh.catalog.handoff import HandOff
from xcsh.catalog.stores import Stores
from xcsh.errors import XcshError
from xcsh.sources.codex import CodexSource

ARCHIVE = ".codex/archived_sessions"


def listed():
    time.sleep(0.03)  # a file this fresh has no steady stamp yet
    return {row["id"]: row for row in xcsh_json("list", "--all")}


def fork_after_one_turn():
    origin = Rollout().turn("one")
    fork = Rollout(2, after=(origin, origin.ordinal), forked_from_id=origin.id).turn("forked")
    return origin.turn("later"), fork


def test_the_variable_moves_the_store(home, monkeypatch):
    Rollout(1).turn("one").save()
    Rollout(2).turn("two").save("moved/sessions/2026/03/04")
    monkeypatch.setenv("CODEX_HOME", str(home / "moved"))
    assert list(listed()) == [uuid(2)]


def test_a_fork_begins_in_its_origin_wherever_that_lies_and_has_none_of_its_later_turns():
    origin, fork = fork_after_one_turn()
    origin.save(ARCHIVE)
    again = Rollout(3, after=(fork, fork.ordinal)).turn("again").save()
    fork.save()
    assert words(again) == ["one", "ONE", "forked", "FORKED", "again", "AGAIN"]
    assert finding.found("later") == [] and Stores().row_at(str(again)).first == "one"


def test_tool_output_in_a_forks_origin_is_found():
    origin = Rollout().user("one").call("c", "shell", command=["ls"]).result("c", "ledger")
    origin.save()
    Rollout(2, after=(origin, origin.ordinal)).turn("two").save()
    assert len(xcsh_json("search", "in:tools", "ledger")) == 2


def test_a_fork_says_when_its_origin_is_gone_and_the_cache_follows():
    origin, fork = fork_after_one_turn()
    origin_path, path = origin.save(), fork.save()
    assert listed() and finding.found("forked") == ["one"]
    origin_path.unlink()
    assert finding.found("forked") == ["forked"]
    assert origin.id in xcsh("show", str(path)).stderr
    origin.save()
    assert finding.found("forked") == ["one"]


@pytest.mark.parametrize("folder", ["backup/sessions/2026/03/04", "loose"])
def test_copies_outside_the_store_are_read_together_but_not_handed_off(folder):
    origin, fork = fork_after_one_turn()
    origin.save(folder)
    path = fork.save(folder)
    assert words(path) == ["one", "ONE", "forked", "FORKED"]
    assert CodexSource().launches(Stores().row_at(str(path)), {}) == []


def test_files_that_begin_in_each_other_are_read_once():
    first = Rollout(1, after=(Rollout(2), 99)).turn("one")
    Rollout(2, after=(first, 1)).turn("two").save()
    assert words(first.save()) == ["two", "TWO", "one", "ONE"]


def test_an_undo_is_one_session_that_keeps_every_undone_turn():
    first = Rollout().turn("one")
    cut = first.ordinal
    first_path = first.turn("two").save()
    assert listed()
    Rollout(file=5, after=(first, cut)).turn("three").save()
    last = Rollout(file=6, after=(first, cut)).turn("four").save(".codex/sessions/2026/03/05")
    assert [row["path"] for row in xcsh_json("list")] == [str(last)]
    assert words(last) == words(first_path) == ["one", "ONE", "four", "FOUR"]
    assert finding.found("two") == finding.found("three") == ["one"]


def test_an_undo_with_nothing_after_it_ends_before_the_undone_turn():
    first = Rollout().turn("one")
    undo = Rollout(file=5, after=(first, first.ordinal))
    first.turn("two").save()
    assert words(undo.save()) == ["one", "ONE"]


def test_files_saved_again_by_an_editor_read_the_same():
    for rollout in fork_after_one_turn():
        path = rollout.save()
        lines = [json.dumps(line, sort_keys=True) for line in rollout.lines]
        path.write_bytes(("\ufeff" + "\r\n\r\n".join(lines)).encode())
    assert words(path) == ["one", "ONE", "forked", "FORKED"] and not loaded(path).damage
    assert uuid(2) in xcsh("__complete", "zsh", "show", "").stdout


def test_the_last_name_in_the_index_is_the_title_and_wins_over_an_event(home):
    Rollout().turn("one").event("thread_name_updated", thread_name="Old way").save()
    assert listed()[uuid(1)]["title"] == "Old way"
    name_thread(uuid(1), "First")
    assert listed()[uuid(1)]["title"] == "First"
    name_thread(uuid(1), "Second")
    with (home / ".codex/session_index.jsonl").open("a") as index:
        index.write(f'{{"id":"{uuid(1)}","thread_na')
    assert listed()[uuid(1)]["title"] == "Second"


@pytest.mark.parametrize(
    ("meta", "folder"),
    [
        ({}, ARCHIVE),
        ({"source": {"subagent": "review"}}, ".codex/sessions"),
        ({"parent_thread_id": uuid(1), "session_id": uuid(1)}, ".codex/sessions"),
    ],
)
def test_an_archived_session_or_a_sub_agent_opens_by_id_but_is_no_row_and_no_hit(meta, folder):
    Rollout(1).turn("one").save()
    Rollout(2, **meta).turn("hidden").call("c", "shell", command=["ledger"]).save(folder)
    assert list(listed()) == [uuid(1)]
    assert finding.found("hidden") == finding.found("in:tools ledger") == []
    assert uuid(2) not in xcsh("__complete", "zsh", "show", "").stdout
    assert "hidden" not in xcsh("--plain").stdout
    assert all("HIDDEN" in xcsh("show", target).stdout for target in (uuid(2), uuid(2)[:8]))


def test_an_archived_session_is_not_handed_off_but_its_import_is_listed():
    path = Rollout().turn("one").save(ARCHIVE)
    with pytest.raises(XcshError, match=f"codex unarchive {uuid(1)}"):
        HandOff(Stores(), Stores().row_at(str(path)), {})
    xcsh("import", str(path))
    assert [row["agent"] for row in listed().values()] == ["xcsh"]


def test_an_id_cannot_become_an_option():
    path = Rollout(id="--dangerous").turn("one").save()
    assert Stores().row_at(str(path)).id == "dangerous"


def test_a_file_without_a_conversation_is_no_row_and_no_problem():
    Rollout(1).user("<environment_context>").save()
    Rollout(2).save().write_bytes(b"")
    shown = xcsh("list", "--all", "--json")
    assert (json.loads(shown.stdout), shown.stderr) == ([], "")


def packed(rollout):
    """A Zstandard frame with one block that is stored as it is."""
    path, data = rollout.save(), rollout.bytes()
    frame = b"\x28\xb5\x2f\xfd\x00\x58" + (len(data) << 3 | 1).to_bytes(3, "little") + data
    path.with_suffix(".jsonl.zst").write_bytes(frame)
    return path


def test_packed_files_are_read_or_else_named_in_one_line():
    packed(Rollout(1).turn("one")).unlink()
    packed(Rollout(2).turn("two")).unlink()
    unpacked = packed(Rollout(3).turn("three"))
    shown = xcsh("list", "--json")
    rows = json.loads(shown.stdout)
    assert [row["path"] for row in rows if row["id"] == uuid(3)] == [str(unpacked)]
    if sys.version_info >= (3, 14):
        assert (len(rows), shown.stderr) == (3, "") and "TWO" in xcsh("show", uuid(2)).stdout
    else:
        assert len(rows) == shown.stderr.count("\n") == shown.stderr.count("Python 3.14") == 1


def test_codexs_database_spares_completion_the_other_projects_but_hides_nothing_from_a_list(home, project):
    for number, cwd in ((1, project), (2, home), (3, project)):
        Rollout(number, cwd=str(cwd)).turn("one").save()

    def hinted():
        return {Stores().row_at(found.path).id for found in CodexSource().find(str(project))}

    with closing(sqlite3.connect(home / ".codex/state_5.sqlite", isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE other (id)")
        assert len(hinted()) == 3
        database.execute("CREATE TABLE threads (id, cwd)")
        database.execute(
            "INSERT INTO threads VALUES (?, ?), (?, ?)", (uuid(1), str(project), uuid(2), str(home))
        )
        assert hinted() == {uuid(1), uuid(3)} and len(listed()) == 3
    before = sorted((home / ".codex").iterdir())
    assert len(hinted()) == 3 and sorted((home / ".codex").iterdir()) == before


def test_a_fork_can_begin_in_the_file_of_an_undo():
    first = Rollout().turn("one")
    undo = Rollout(file=5, after=(first, first.ordinal)).turn("three")
    first.turn("two").save()
    undo.save()
    assert words(Rollout(2, after=(undo, undo.ordinal)).save()) == ["one", "ONE", "three", "THREE"]
