"""A word list answers the same whether or not a part was typed letter by letter."""

from hypothesis import given
from hypothesis import strategies as st

from xcsh.catalog.word_list import WordList

words = st.text("abé", min_size=1, max_size=5)


@given(st.sets(words, max_size=30), words, st.sampled_from(["{}", "\n{}", "{}\n"]))
def test_each_letter_finds_exactly_the_words_that_hold_what_was_typed(listed, typed, where):
    word_list = WordList("\n".join(["", *listed, ""]).encode())
    for length in range(1, len(typed) + 1):
        part = where.format(typed[:length])
        assert word_list.holding(part) == {word for word in listed if part in f"\n{word}\n"}


def test_a_part_of_too_many_words_rules_out_nothing_for_the_next_letter():
    word_list = WordList("".join(f"\nab{number}" for number in range(500)).encode() + b"\nabc\n")
    assert word_list.holding("ab") is None
    assert word_list.holding("abc") == {"abc"}
