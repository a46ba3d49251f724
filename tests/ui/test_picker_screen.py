"""What the picker shows, at each size."""

import os
import re

import pytest
import urwid.testing

from tests.sessions import Builder
from tests.ui.window import Window
from xcsh import paths
from xcsh.catalog.scopes import Project
from xcsh.catalog.sessions import Catalog
from xcsh.catalog.stores import Stores
from xcsh.keys import Keymap
from xcsh.runtime import results
from xcsh.runtime.finder import Finder
from xcsh.runtime.row_actions import RowActions
from xcsh.ui import picker
from xcsh.ui.picker import Picker

TITLE = "Make the webhook retries back off politely"


@pytest.fixture
def window():
    for number in range(40):
        Builder(title=f"Older {number}").chat("a \x1b[2J question", "an answer").save()
    Builder("omp", title=TITLE).chat("how?", "So:\n\n```\nfirst()\nsecond()\n```").save()
    finder = Finder(Catalog(Stores()), Project(os.getcwd()))
    finder.begin()
    yield Window(Picker(Keymap({}), RowActions(finder)))
    finder.close()


def test_the_title_gets_the_room_first(window):
    window.press("tab").shows(f"▸ {TITLE}")


def test_the_preview_keeps_line_breaks_under_a_line_of_facts(window):
    lines = [line.strip() for line in window.resize(80, 40).shows(" · ~/shop · one · 1 kB").lines]
    assert lines[lines.index("first()") + 1] == "second()"


def test_in_a_wide_window_the_preview_stands_beside_the_list(window):
    assert any("Older" in line and "first()" in line for line in window.resize(200, 50).lines)


def test_paging_and_the_ends_move_the_selection(window):
    window.press("meta >").shows("▸ Older 0 ").press("page up", "meta <").shows(f"▸ {TITLE}")


@pytest.mark.parametrize("size", [(1, 1), (2, 2), (9, 3), (20, 4), (39, 14), (150, 4), (500, 150)])
def test_any_window_takes_every_key(window, size):
    window.resize(*size).press("down", *"quest", "page down", "page up", "f1", "down", "x", "ctrl r", "esc")
    window.click(0, size[1] // 2).resize(80, 24).shows("> quest", "40 of 41", without=["\x1b"])


def test_a_wide_list_of_all_projects_counts_messages_and_keeps_its_columns_apart(window):
    window.press("tab").resize(200, 50).shows("2 msgs  ", "  ~/shop")
    assert re.search(r"(ago|now)  ~/shop", window.resize(80, 24).text)


def test_the_keys_come_in_groups_and_say_what_enter_does(window):
    window.press("f1").resize(80, 70).shows("Keys of the picker", "Searching", "The list", without=["send"])


def test_hits_that_come_in_after_the_first_page_can_be_reached(window, monkeypatch):
    monkeypatch.setattr(results, "_MATCHES_A_STEP", 1)
    monkeypatch.setattr(picker, "_SLICE_SECONDS", 1e-9)
    for key in "question":
        urwid.testing.press(window.view, window.size, key)
    while window.view.work() == 0:
        urwid.testing.render_text(window.view, window.size, focus=True)
    window.press(*["down"] * 39).shows("40 of 41", "▸ Older 0")


def test_a_part_of_a_word_that_another_xcsh_has_stored_meanwhile_is_found():
    session = Builder(title="Growing").chat("how?", "so")
    session.save()
    finder = Finder(Catalog(Stores()), Project(os.getcwd()))
    finder.begin()
    window = Window(Picker(Keymap({}), RowActions(finder)))
    session.chat("and newkubernetes?", "too").save()
    Catalog(Stores()).refresh(Project(os.getcwd()))
    window.press(*"newkuber").shows("1 of 1")
    finder.close()


def test_the_rows_are_listed_again_once_the_cache_has_been_filled_anew(window):
    finder = window.view.actions.finder
    Builder(title="Newer than all").chat("new", "one").save()
    with open(paths.user_dir("cache", "sessions.db"), "r+b") as cache:
        cache.write(bytes(100))
    finder.preview()  # meets the damage, as any drawing may
    window.resize(80, 24).shows(f"▸ {finder.selected.row.name}", "Newer than all")
