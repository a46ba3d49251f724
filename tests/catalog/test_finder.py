import os

import pytest

from tests.catalog.finding import cache_file
from tests.sessions import Builder
from xcsh.catalog import refresh
from xcsh.catalog.scopes import Project
from xcsh.catalog.sessions import Catalog
from xcsh.catalog.stores import Stores
from xcsh.runtime.finder import Finder
from xcsh.runtime.row_actions import RowActions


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
    return [hit.row.name for hit in settled(finder).page(0, 100)]


def test_a_new_query_selects_the_best_hit(finder):
    finder.move(2)
    finder.set_query("apple")
    assert names(finder) == ["apple tart", "apple pie"]
    assert finder.selected.row.name == "apple tart"


def test_the_selection_stays_on_its_session_through_a_reload(finder):
    finder.move(1)
    Builder().user("newer").save()
    finder.step_scope()
    assert names(finder) == ["newer", "cherry", "apple tart", "apple pie", "elsewhere"]
    assert finder.selected.row.name == "apple tart"


def test_rename_and_pin_keep_the_selection(finder):
    finder.move(2)
    RowActions(finder).rename(finder.selected.row, "Renamed")
    assert names(finder) == ["cherry", "apple tart", "Renamed"]
    RowActions(finder).toggle_pin(finder.selected.row)
    assert names(finder) == ["Renamed", "cherry", "apple tart"]
    assert finder.index == 0


def test_delete_selects_the_next_and_undo_the_restored(finder):
    finder.move(1)
    actions = RowActions(finder)
    actions.delete(finder.selected.row, "undo")
    assert names(finder) == ["cherry", "apple pie"] and finder.selected.row.name == "apple pie"
    actions.undo()
    assert len(names(finder)) == 3 and finder.selected.row.name == "apple tart"


def test_a_folder_filter_reaches_other_projects(finder):
    finder.set_query("dir:~ elsewhere")
    assert names(finder) == ["elsewhere"]


def test_a_bad_filter_is_explained_and_selects_nothing(finder):
    finder.set_query("agent:nobody")
    assert names(finder) == [] and "agent:nobody" in finder.notice


def test_rows_show_before_the_first_reading_ends(monkeypatch):
    for bound in ("_SMALLEST_BATCH", "_LARGEST_BATCH"):
        monkeypatch.setattr(refresh, bound, 1)
    for number in range(50):
        Builder().user(f"prompt {number}").save()
    finder = Finder(Catalog(Stores()), Project(os.getcwd()))
    finder.begin()
    assert finder.loading and finder.selected.row.name == "prompt 49"
    assert len(names(finder)) == 50


def test_a_deleted_row_goes_before_the_next_search_has_run(finder):
    RowActions(finder).delete(finder.selected.row, "undo")
    assert [hit.row.name for hit in finder.page(0, 100)] == ["apple tart", "apple pie"]


def test_a_bad_filter_stays_bad_in_another_scope(finder):
    finder.set_query("agent:pi")
    finder.set_query("agent:pix")
    finder.step_scope()
    assert names(finder) == []


def test_the_heading_says_when_a_typo_was_allowed(finder):
    finder.set_query("cheryr")
    assert names(finder) == ["cherry"] and finder.summary.endswith("allowing a typo")


def test_a_half_typed_filter_keeps_the_rows(finder):
    finder.set_query("apple agent:p")
    assert names(finder) == ["apple tart", "apple pie"] and not finder.notice


def test_the_preview_holds_the_best_message(finder):
    Builder().chat("plum", "stone fruit", *["other words"] * 30).save()
    finder.reload()
    finder.set_query("stone")
    assert names(finder) == ["plum"] and "stone fruit" in [said.text for said in finder.preview()]


def test_a_cache_that_is_damaged_while_the_picker_is_open_changes_no_answer(finder):
    cache_file().write_bytes(b"garbage " * 9000)
    finder.set_query("apple")
    assert names(finder) == ["apple tart", "apple pie"]
