import sqlite3
from contextlib import closing

import pytest

from tests.session.live import load, rename_file, say, turns, writer_of
from tests.sessions import Builder, records_of
from xcsh.errors import UsageError
from xcsh.session.titles import rename


def renamed(builder, name="New"):
    rename_file(str(builder.save()), name)
    return builder.path.read_bytes()


@pytest.mark.parametrize("agent", ["pi", "omp", "xcsh"])
def test_a_rename_keeps_turns_and_age_and_the_session_goes_on(agent):
    path = Builder(agent, title="Old").chat("a", "b").save()
    before = path.stat().st_mtime_ns
    with writer_of(path) as writer:
        rename(writer, " New\n\x1b[2Jname ")
        assert path.stat().st_mtime_ns == before
        say(writer, "c")
    assert (load(str(path)).title, turns(path), writer.notices) == ("New name", ["a", "b", "c"], [])


def test_pi_gets_an_appended_entry():
    builder = Builder("pi").user("a")
    assert renamed(builder).startswith(builder.bytes())
    assert records_of(builder.path)[-1].items() >= {"type": "session_info", "name": "New"}.items()


def test_the_typescript_xcsh_gets_a_new_header():
    builder = Builder("xcsh").user("a")
    assert renamed(builder).partition(b"\n")[2] == builder.bytes().partition(b"\n")[2]
    assert records_of(builder.path)[0] == builder.header | {"title": "New", "titleSource": "user"}


@pytest.mark.parametrize("name", ["New", "連" * 200], ids=len)
def test_omp_gets_an_entry_and_a_slot_of_the_same_size(name):
    builder = Builder("omp", title="Old").user("a")
    assert renamed(builder, name)[255:].startswith(builder.bytes()[255:])
    slot, *_, change = records_of(builder.path)
    assert (change["type"], change["title"], slot["source"]) == ("title_change", name, "user")
    assert slot["title"] and name.startswith(slot["title"])


def test_a_short_slot_is_not_overwritten_in_place():
    builder = Builder("omp").user("a")
    builder.save().write_bytes(b'{"type":"title","v":1,"title":""}\n' + builder.bytes()[256:])
    rename_file(str(builder.path), "New")
    assert (builder.path.read_bytes().index(b"\n"), turns(builder.path)) == (255, ["a"])


@pytest.mark.parametrize(("folder", "title"), [(".omp/agent", "New"), ("not-a-store", "Old")])
def test_omps_database_is_updated_only_in_its_own_folder(home, folder, title):
    builder = Builder("omp").user("a")
    builder.save(home / folder / "sessions/-shop/s.jsonl")
    with closing(sqlite3.connect(home / folder / "history.db", isolation_level=None)) as database:
        database.execute("CREATE TABLE session_titles (session_id, title)")
        database.execute("INSERT INTO session_titles VALUES (?, 'Old')", [builder.id])
        rename_file(str(builder.path), "New")
        assert database.execute("SELECT title FROM session_titles").fetchall() == [(title,)]


@pytest.mark.parametrize("name", [" \n", "x" * 201], ids=len)
def test_an_empty_or_endless_name_is_refused(name):
    with pytest.raises(UsageError):
        renamed(Builder().user("a"), name)
