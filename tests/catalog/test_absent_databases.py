"""A database that a list cannot see keeps its place in the cache, but its deleted text does not."""

import pytest

from tests.conftest import xcsh, xcsh_json
from tests.sources.opencode_store import Session, execute, folder
from tests.sources.test_databases import live_writer


@pytest.fixture
def database():
    Session(1).chat("about gazelles", "yes").save()
    Session(1, "ses_two", "t").chat("about walruses", "yes").save()
    assert len(xcsh_json("list")) == 2
    return folder() / "opencode.db"


def cached(home):
    stored = b"".join(path.read_bytes() for path in (home / ".cache/xcsh-sessions").iterdir())
    return [word for word in ("gazelles", "walruses") if word.encode() in stored]


def test_the_rows_of_a_locked_database_are_hidden_and_kept(database, home):
    with live_writer(database, "BEGIN EXCLUSIVE;"):
        done = xcsh("list")
    assert "locked" in done.stderr and "gazelles" not in done.stdout
    assert cached(home) == ["gazelles", "walruses"]
    done = xcsh("list")
    assert "gazelles" in done.stdout and not done.stderr


def test_a_list_of_another_folder_keeps_the_rows_but_those_that_were_deleted(database, home):
    execute(database, "DELETE FROM session WHERE id = 'ses_two'")
    assert xcsh_json("list", "--session-dir", home / "tmp") == []
    assert cached(home) == ["gazelles"]


def test_a_database_that_only_a_variable_names_is_kept_while_that_is_unset(home, monkeypatch):
    Session(2).chat("about gazelles", "yes").save(home / "elsewhere/chats")
    monkeypatch.setenv("OPENCODE_DB", str(home / "elsewhere/chats"))
    assert len(xcsh_json("list")) == 1
    monkeypatch.delenv("OPENCODE_DB")
    assert xcsh_json("list") == [] and cached(home) == ["gazelles"]


@pytest.mark.parametrize("destroy", [lambda path: path.unlink(), lambda path: path.write_text("x" * 200)])
def test_the_text_of_a_destroyed_database_leaves_the_cache(database, home, destroy):
    destroy(database)
    xcsh("list")
    assert cached(home) == []
