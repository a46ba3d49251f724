"""Which keys of one read are taken for a paste, where the terminal marks none."""

import pytest

from xcsh.ui.pastes import UnmarkedPastes


def keys_of(text):
    return [{"\n": "enter", "\f": "ctrl l"}.get(char, char) for char in text]


@pytest.mark.parametrize("text", ["one\ntwo", "1. fix it", "!touch RAN\n", "/usr is full\n!touch RAN\n"])
def test_what_would_do_harm_as_keys_is_text(text):
    assert [paste.text for paste in UnmarkedPastes().gathered(keys_of(text))] == [text]


@pytest.mark.parametrize("text", ["1", "hello\n", "/resume\nwebh\n", "\f\nx\n"])
def test_typing_that_a_slow_link_bunched_is_keys(text):
    assert UnmarkedPastes().gathered(keys_of(text)) == keys_of(text)


def test_a_control_character_does_not_turn_a_paste_into_keys():
    [paste] = UnmarkedPastes().gathered(keys_of("the first page\n\f!touch RAN\n"))
    assert paste.text == "the first page\n!touch RAN\n"
