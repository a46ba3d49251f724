"""The top of a long list comes from the cache, checked row by row, before the rest is looked at."""

import os
import time

import pytest

from tests.catalog import finding
from tests.catalog.test_finder import names
from tests.conftest import xcsh
from tests.sessions import Builder
from tests.sources import claude_store, opencode_store
from xcsh.catalog import sessions, survey
from xcsh.catalog.scopes import Project
from xcsh.catalog.sessions import Catalog
from xcsh.catalog.stores import Stores
from xcsh.runtime.finder import Finder


@pytest.fixture
def builders(monkeypatch):
    monkeypatch.setattr(sessions, "_MANY_SESSIONS", 4)
    monkeypatch.setattr(sessions, "_FIRST_ROWS", 2)
    monkeypatch.setattr(survey, "_SESSIONS_A_STEP", 1)
    made = {name: Builder().chat(name, "ok") for name in ("oldest", "old", "new", "newest")}
    paths = {name: builder.save() for name, builder in made.items()}
    fill_the_cache()
    return made, paths


def fill_the_cache():
    time.sleep(0.03)  # a file this fresh has no steady stamp yet
    finding.rows()


def begun(session_dir=""):
    finder = Finder(Catalog(Stores(session_dir)), Project(os.getcwd()))
    finder.begin()
    return finder


def first_rows(finder):
    return [(hit.row.name, hit.row.messages) for hit in finder.page(0, 2)]


def test_the_first_rows_need_no_look_at_the_stores_and_the_rest_follows(builders):
    Builder().user("brand new").save()
    finder = begun()
    assert first_rows(finder) == [("newest", 2), ("new", 2)] and not finder.catalog.is_surveyed
    assert names(finder) == ["brand new", "newest", "new", "old", "oldest"]


def test_one_of_them_that_has_grown_is_read_again(builders):
    builders[0]["newest"].user("more").save()
    finder = begun()
    assert first_rows(finder) == [("newest", 3), ("new", 2)] and not finder.catalog.is_surveyed


def test_one_that_is_gone_is_never_shown(builders):
    builders[1]["newest"].unlink()
    assert first_rows(begun()) == [("new", 2), ("old", 2)]


def test_a_search_typed_at_once_does_not_find_what_is_gone(builders):
    builders[1]["oldest"].unlink()
    finder = begun()
    finder.set_query("old")
    seen = set()
    while finder.busy:
        finder.work(0)
        seen |= {hit.row.name for hit in finder.page(0, 9)}
    assert seen == {"old"}


def test_the_rows_of_a_store_that_is_not_in_use_are_never_shown(builders, home):
    Builder().chat("apart", "ok").save(home / "apart/s.jsonl")
    time.sleep(0.03)
    assert first_rows(begun(str(home / "apart"))) == [("apart", 2)]
    assert first_rows(begun()) == first_rows(begun()) == [("newest", 2), ("new", 2)]


@pytest.mark.parametrize("write", [claude_store.write, opencode_store.writer(2)])
def test_a_change_to_another_agents_session_shows_at_once(builders, write):
    write("before", "ls", "out", "reply")
    (row,) = [row for row in finding.rows() if row.name == "before"]
    xcsh("pin", row.id)
    fill_the_cache()
    finder = begun()
    assert first_rows(finder)[0] == ("before", 4) and not finder.catalog.is_surveyed
    write("after", "ls", "out", "another reply")
    assert first_rows(begun())[0] == ("after", 4)
    xcsh("rename", row.id, "Renamed")
    assert first_rows(begun())[0] == ("Renamed", 4)
