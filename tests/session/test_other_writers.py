"""The other agents take no lock, and never read a file again."""

import os

import pytest

from tests.faults.sabotage import intercept
from tests.session.live import load, rename_file, say, turns, writer_of
from tests.sessions import Builder
from xcsh.session import titles


@pytest.fixture
def other():
    builder = Builder().chat("a", "b")
    builder.save()
    return builder


@pytest.fixture
def writer(other):
    with writer_of(other.path) as writer:
        yield writer


@pytest.fixture
def just_before(monkeypatch):
    """Run something once, as the first change of a kind is about to be made."""

    def arrange(change, action):
        waiting = [action]
        intercept(lambda name, _: name == change and waiting and waiting.pop()(), monkeypatch.setattr)

    return arrange


def their_turn(other):
    return lambda: other.grow(lambda builder: builder.user("theirs"))


def test_turns_added_outside_come_before_ours(other, writer):
    their_turn(other)()
    say(writer, "ours")
    assert turns(other.path) == ["a", "b", "theirs", "ours"]
    assert writer.notices == ["Another program added 1 message; continuing after them."]


def test_when_both_go_on_each_keeps_a_file(other, writer):
    say(writer, "ours")
    their_turn(other)()
    say(writer, "more")
    assert turns(other.path) == ["a", "b", "theirs"]
    assert turns(writer.session.path) == ["a", "b", "ours", "more"]
    assert writer.session.path in writer.notices[0]


def test_turns_hidden_after_our_last_write_are_saved_on_leaving(other, writer):
    say(writer, "ours")
    their_turn(other)()
    writer.flush()
    assert (turns(other.path), turns(writer.session.path)) == (["a", "b", "theirs"], ["a", "b", "ours"])


@pytest.mark.parametrize("more", [[], ["more"]])
def test_an_exit_record_on_an_old_leaf_hides_nothing(other, writer, more):
    say(writer, "ours")
    other.grow(lambda builder: builder.add("custom", customType="session_exit"))
    say(writer, *more) if more else writer.flush()
    assert turns(other.path) == ["a", "b", "ours", *more]


def test_our_rename_is_no_reason_to_part_ways(other, writer):
    titles.rename(writer, "Named")
    their_turn(other)()
    say(writer, "ours")
    assert (turns(other.path), writer.session.title) == (["a", "b", "theirs", "ours"], "Named")


def test_a_session_that_was_only_read_is_not_brought_back(other, writer):
    other.path.unlink()
    writer.flush()
    assert not other.path.exists()


@pytest.mark.parametrize("change", ["open", "write", "fsync"])
def test_a_turn_that_lands_between_check_and_write_is_not_hidden(other, writer, just_before, change):
    just_before(change, their_turn(other))
    say(writer, "ours")
    assert (turns(other.path), turns(writer.session.path)) == (["a", "b", "theirs"], ["a", "b", "ours"])
    assert writer.session.path in writer.notices[0]


def test_a_turn_that_lands_within_a_rename_stays_the_leaf(other, writer, just_before):
    just_before("write", their_turn(other))
    titles.rename(writer, "Named")
    assert (turns(other.path), writer.session.path) == (["a", "b", "theirs"], str(other.path))
    assert other.path.stat().st_mtime > other.now + 1


def test_a_file_removed_between_check_and_write_is_written_again(other, writer, just_before):
    just_before("write", other.path.unlink)
    say(writer, "ours")
    assert turns(other.path) == ["a", "b", "ours"]
    assert "was gone" in writer.notices[0]


def test_a_turn_that_lands_while_a_rewrite_is_drafted_calls_it_off(just_before):
    other = Builder("xcsh").chat("a", "b")
    other.save()
    just_before("fsync", their_turn(other))
    with pytest.raises(OSError, match="wrote to it meanwhile"):
        rename_file(str(other.path), "Named")
    assert turns(other.path) == ["a", "b", "theirs"]


def test_a_turn_that_lands_as_a_rewrite_is_swapped_in_is_carried_over(just_before):
    other = Builder(version=2).chat("a", "b")
    with writer_of(other.save()) as writer:
        just_before("replace", their_turn(other))
        say(writer, "ours")
    assert turns(other.path) == ["a", "b", "theirs", "ours"]


@pytest.mark.parametrize("content", [b"", b"junk\n", Builder(cwd="/").user("x").bytes()], ids=len)
def test_a_file_that_became_something_else_is_left_alone(other, writer, content):
    other.path.write_bytes(content)
    say(writer, "ours")
    assert (other.path.read_bytes(), turns(writer.session.path)) == (content, ["a", "b", "ours"])


def test_a_file_rewritten_with_the_same_turns_is_continued(other, writer):
    other.header["title"] = "Theirs"
    other.path.with_suffix(".new").write_bytes(other.bytes())
    os.replace(other.path.with_suffix(".new"), other.path)
    say(writer, "ours")
    assert (turns(other.path), load(str(other.path)).title) == (["a", "b", "ours"], "Theirs")


def test_a_renamed_store_folder_is_followed(other, writer):
    moved = other.path.parent.rename(other.path.parent.with_name("-shop")) / other.path.name
    say(writer, "ours")
    assert (turns(moved), other.path.exists()) == (["a", "b", "ours"], False)
