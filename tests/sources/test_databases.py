"""Another agent's database is read as it is now, and left as it was."""

import gc
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest

from xcsh.errors import XcshError
from xcsh.sources.databases import Address, reading
from xcsh.sources.source import file_stamp, is_settled

WRITER = """
import sqlite3, sys
connection = sqlite3.connect(sys.argv[1], isolation_level=None)
connection.executescript(sys.argv[2])
print(flush=True)
sys.stdin.read()
"""
IN_THE_LOG = "PRAGMA journal_mode = WAL; INSERT INTO notes VALUES ('second');"


@contextmanager
def live_writer(database, script):
    """Another process, since locks do not hold within one."""
    command = [sys.executable, "-c", WRITER, str(database), script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline()
        yield writer


@pytest.fixture
def database(home):
    path = home / "c# 100%41?" / "agent.db"
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            "CREATE TABLE notes (text); INSERT INTO notes VALUES ('first');"
            "CREATE TABLE keys (text); CREATE VIEW disguised AS SELECT text FROM keys;"
        )
    return path


def notes(database, sql="SELECT text FROM notes"):
    with reading(str(database), {"notes", "disguised"}) as query:
        return [row["text"] for row in query(sql)]


def beside(database):
    return {path.name: path.read_bytes() for path in database.parent.iterdir()}


def test_what_a_live_writer_has_committed_is_read_and_no_byte_changes(database):
    with live_writer(database, IN_THE_LOG + "BEGIN; INSERT INTO notes VALUES ('uncommitted');"):
        before = beside(database)
        assert notes(database) == ["first", "second"]
        assert beside(database) == before


def test_the_log_of_a_killed_writer_is_read_and_no_byte_changes(database):
    with live_writer(database, IN_THE_LOG) as writer:
        writer.kill()
    before = beside(database)
    assert notes(database) == ["first", "second"]
    assert beside(database) == before


def close_cleanly(database):
    with live_writer(database, IN_THE_LOG):
        pass
    while not is_settled(file_stamp(database.stat())):
        time.sleep(0.01)


def test_no_file_appears_beside_a_database_that_was_closed_cleanly(database):
    close_cleanly(database)
    before = beside(database)
    assert notes(database) == ["first", "second"]
    assert beside(database) == before and list(before) == ["agent.db"]


def test_a_reading_is_void_if_the_agent_starts_and_changes_the_file_meanwhile(database):
    close_cleanly(database)
    with (
        pytest.raises(OSError, match="changed while it was read"),
        reading(str(database), {"notes"}),
        live_writer(database, IN_THE_LOG),
    ):
        pass
    assert notes(database) == ["first", "second", "second"]


def test_a_lock_may_pass_and_a_new_schema_will_not(database):
    with live_writer(database, "BEGIN EXCLUSIVE;"), pytest.raises(OSError, match="database is locked"):
        notes(database)
    with pytest.raises(XcshError, match=r"agent\.db has a layout .*no such column: body"):
        notes(database, "SELECT body FROM notes")


@pytest.mark.parametrize("table", ["keys", "disguised"])
def test_a_table_that_was_not_asked_for_cannot_be_read(database, table):
    with pytest.raises(XcshError, match="prohibited"):
        notes(database, f"SELECT text FROM {table}")


def test_a_missing_database_is_not_created(home):
    with pytest.raises(FileNotFoundError):
        notes(home / "missing.db")
    assert not (home / "missing.db").exists()


def test_nothing_stays_open_after_a_query_that_was_half_read(database):
    with live_writer(database, IN_THE_LOG):
        gc.collect()  # or it might close what an earlier test has left, in the middle of this one
        before = os.listdir("/dev/fd")
        with reading(str(database), {"notes"}) as query:
            rows = query("SELECT text FROM notes")
            next(rows)
        assert os.listdir("/dev/fd") == before


def test_only_a_mark_after_the_file_name_starts_an_id(database, home):
    (home / "link#1.db").symlink_to(database)
    assert Address.of(str(database)) == (str(database), "")
    assert Address.of(f"{database}#one") == Address.of(f"{home}/link#1.db#one") == (str(database), "one")
    assert Address.of(f"{home}/link#1.db").id == ""
