import os

import pytest

from tests.sessions import Builder
from xcsh.catalog.listing import Catalog
from xcsh.catalog.stores import Project, Stores
from xcsh.runtime.finder import Finder


@pytest.fixture
def finder(home):
    Builder(cwd=home).user("elsewhere").save()
    for name in ("apple pie", "apple tart", "cherry"):
        Builder().user(name).save()
    return settled(Finder(Catalog(Stores()), Project(os.getcwd())))


def settled(finder):
    while finder.busy:
        finder.work(1)
    return finder


def names(finder):
    return [hit.row.name for hit in settled(finder).hits]


def test_a_new_query_selects_the_best_hit(finder):
    finder.move(2)
    finder.set_query("apple")
    assert names(finder) == ["apple tart", "apple pie"]
    assert finder.selected.name == "apple tart"


def test_the_selection_stays_on_its_session_through_a_reload(finder):
    finder.move(1)
    Builder().user("newer").save()
    finder.toggle_scope()
    assert names(finder) == ["newer", "cherry", "apple tart", "apple pie", "elsewhere"]
    assert finder.selected.name == "apple tart"


def test_rename_and_pin_keep_the_selection(finder):
    finder.move(2)
    finder.rename(finder.selected, "Renamed")
    assert names(finder) == ["cherry", "apple tart", "Renamed"]
    finder.toggle_pin(finder.selected)
    assert names(finder) == ["Renamed", "cherry", "apple tart"]
    assert finder.index == 0


def test_delete_selects_the_next_and_undo_the_restored(finder):
    finder.move(1)
    finder.delete(finder.selected, "undo")
    assert names(finder) == ["cherry", "apple pie"] and finder.selected.name == "apple pie"
    finder.undo()
    assert len(names(finder)) == 3 and finder.selected.name == "apple tart"


def test_a_folder_filter_reaches_other_projects(finder):
    finder.set_query("dir:~ elsewhere")
    assert names(finder) == ["elsewhere"]


def test_a_bad_filter_is_explained_and_selects_nothing(finder):
    finder.set_query("agent:nobody")
    assert names(finder) == [] and "agent:nobody" in finder.notice


def test_rows_show_before_the_first_reading_ends():
    for number in range(50):
        Builder().user(f"prompt {number}").save()
    finder = Finder(Catalog(Stores()), Project(os.getcwd()))
    finder.work(0)
    assert finder.loading and finder.selected.name == "prompt 49"
    assert len(names(finder)) == 50


def test_a_deleted_row_goes_before_the_next_search_has_run(finder):
    finder.delete(finder.selected, "undo")
    assert [hit.row.name for hit in finder.hits] == ["apple tart", "apple pie"]


def test_a_bad_filter_stays_bad_in_another_scope(finder):
    finder.set_query("agent:pi")
    finder.set_query("agent:pix")
    finder.toggle_scope()
    assert names(finder) == []


def test_the_heading_says_when_a_typo_was_allowed(finder):
    finder.set_query("cheryr")
    assert names(finder) == ["cherry"] and finder.heading.endswith("allowing a typo")
