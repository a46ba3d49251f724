import re

import pytest

from tests.session.live import load, opened, turns
from tests.sessions import Builder, line
from xcsh.session import artifacts
from xcsh.session.branch_list import BranchList
from xcsh.session.context import Context
from xcsh.session.tree import Session


def test_the_last_line_is_the_leaf_whatever_its_type():
    builder = Builder().chat("a", "b", "c").at(0).add("from_the_future")
    assert turns(builder.save()) == ["a"]
    assert opened(builder).turns_elsewhere() == 1


def test_several_roots_are_legal():
    builder = Builder().chat("a", "b").add("custom", parentId=None).user("c")
    assert (turns(builder.save()), opened(builder).damage) == (["c"], "")


def test_a_repeated_header_is_skipped_and_the_last_duplicate_wins():
    builder = Builder().chat("a", "b")
    builder.save().write_bytes(builder.bytes() + builder.bytes().replace(b'"b"', b'"again"'))
    assert turns(builder.path) == ["a", "again"]


def test_an_entry_without_an_id_follows_the_one_before():
    builder = Builder().chat("a", "b", "c")
    del builder.entries[2]["id"]
    assert turns(builder.save()) == ["a", "b", "c"]


@pytest.mark.parametrize("parent", ["missing", "e0000002", "e0000003"])
def test_a_missing_parent_or_a_cycle_loses_nothing_and_is_reported(parent):
    builder = Builder().chat("a", "b", "c", "d")
    builder.entries[2]["parentId"] = parent
    session = opened(builder)
    assert "1 broken parent link" in session.damage
    assert all(session.branch(entry)[0].id == "e0000000" for entry in session.entries)


def test_a_long_chain_stored_backwards_breaks_only_at_its_root():
    builder = Builder()
    for _ in range(20_000):
        builder.add("custom")
    builder.entries[0]["parentId"] = "missing"
    builder.entries.reverse()
    assert opened(builder).broken_links == 1


def test_damage_inside_a_reply_costs_that_reply_and_is_reported_once_read():
    builder = Builder().chat("a", "bbb", "c")
    builder.save().write_bytes(builder.bytes().replace(b"bbb", b'b"b'))
    session = load(str(builder.path))
    assert len(list(Context(session).messages())) == 2
    assert "1 unreadable" in session.damage


def test_the_last_label_wins():
    builder = Builder().user("a").add("label", targetId="e0000000", label="one")
    assert opened(builder).labels == {"e0000000": "one"}
    assert opened(builder.add("label", targetId="e0000000")).labels == {"e0000000": ""}


def test_lines_keep_their_bytes():
    builder = Builder().user("a").add("unknown", number=10**30, nested={"b": [None]})
    assert list(opened(builder).lines())[1:] == list(map(line, builder.entries))


def test_a_new_id_is_a_uuid_7():
    assert re.fullmatch(r"\w{8}-\w{4}-7\w{3}-[89ab]\w{3}-\w{12}", Session.new("/").id)


def test_the_outline_marks_the_active_branch():
    outline = BranchList(opened(Builder().chat("a", "b", "c").at(1).user("d")))
    assert list(outline) == ["* you: a", "* agent: b", "  + you: c", "* + you: d"]
    assert outline.current == 3


def test_only_a_folder_of_its_own_counts_as_artifacts(home):
    (home / "shop/.git").mkdir()
    (home / "notes").touch()
    assert artifacts.folder_of(f"{home}/s.jsonl") == f"{home}/s"
    for name in (".jsonl", "..jsonl", "...jsonl", "s.txt", "shop.jsonl", "notes.jsonl"):
        assert artifacts.folder_of(f"{home}/{name}") == ""
