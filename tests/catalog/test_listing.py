import os

import pytest

from tests.catalog.finding import found, rows
from tests.sessions import Builder, call, iso, version_1
from xcsh.catalog import pins, targets
from xcsh.catalog.scopes import EVERYWHERE, Project
from xcsh.catalog.sessions import Catalog
from xcsh.catalog.stores import Stores
from xcsh.errors import UsageError, XcshError
from xcsh.text import iso_time


def test_a_row_has_the_facts_of_all_branches():
    builder = Builder(parentSession="other").chat("first", "answer").at(0).reply(call("c"), stop="toolUse")
    builder.result("c", "output").add("label", targetId="e0000000", label="later, but no message")
    builder.save()
    (row,) = rows()
    assert (row.id, row.cwd, row.messages, row.first, row.title) == (builder.id, builder.cwd, 4, "first", "")
    assert iso_time(row.created) == builder.header["timestamp"]
    assert iso_time(row.modified) == builder.entries[3]["timestamp"]
    assert row.forked and row.unfinished
    assert found("first answer") == ["first"]


def test_the_title_falls_back_to_the_last_short_summary():
    builder = Builder("omp").user("prompt")
    for short in ("early", "late"):
        builder.add("compaction", summary="long", shortSummary=short, firstKeptEntryId="x")
    builder.save()
    assert rows()[0].title == "late"


def test_order_is_pinned_then_last_message_and_never_mtime():
    oldest, middle, _ = (Builder().user(name) for name in ("oldest", "middle", "newest"))
    for builder in (oldest, middle, _):
        builder.save()
    os.utime(middle.path)
    pins.set_pinned(oldest.id, str(oldest.path), True)
    assert [row.first for row in rows()] == ["oldest", "newest", "middle"]


def test_a_file_that_repeats_itself_counts_each_message_once():
    builder = Builder().chat("asked", "answered")
    builder.save().write_bytes(builder.bytes() * 2)
    assert rows()[0].messages == 2


def test_version_1_entries_count_without_ids():
    version_1(Builder().chat("same", "same", "same")).save()
    assert rows()[0].messages == 3


def test_a_long_first_message_comes_back_whole():
    prompt = "語" * 5000
    Builder().reply("before").chat(prompt, "after").save()
    assert rows()[0].first == prompt


def test_a_bad_file_is_named_and_hides_nothing():
    path = Builder().user("good").save()
    path.with_name("bad.jsonl").write_text('{"a":1}\n')
    catalog = Catalog(Stores()).refresh(EVERYWHERE)
    assert [row.first for row in catalog.sessions()] == ["good"]
    assert ["bad.jsonl is not a session" in problem for problem in catalog.problems()] == [True]


def test_a_message_without_a_usable_time_takes_the_headers():
    builder = Builder().user("when?")
    builder.entries[0]["timestamp"] = None
    builder.save()
    assert iso(rows()[0].modified) == builder.header["timestamp"]


def test_short_ids_are_unique_prefixes_of_eight_or_more():
    for session_id in ("01234567-aaaa", "01234567-aabb", "fedcba98-0000", "abc"):
        Builder(id=session_id).user("x").save()
    catalog = Catalog(Stores()).refresh(EVERYWHERE)
    shown = set(catalog.short_ids(catalog.sessions()).values())
    assert shown == {"01234567-aaa", "01234567-aab", "fedcba98", "abc"}


class TestTargets:
    @pytest.fixture(autouse=True)
    def store(self, home):
        for session_id, title, cwd in [
            ("abcd0001-local", "Billing", None),
            ("abcd0002-local", "refactor", None),
            ("abcd0003-away", "Billing", home),
            ("eeee0004-away", "A name far away", home),
            ("abcd", None, home),
        ]:
            Builder(id=session_id, title=title, cwd=cwd).user("x").save()
        Builder(id="ffff0005-stub").save()

    def found(self, target):
        return sorted(row.id for row in targets.resolve(Stores(), Project(os.getcwd()), target))

    @pytest.mark.parametrize(
        ("target", "ids"),
        [
            ("ABCD0001", ["abcd0001-local"]),
            ("abcd0", ["abcd0001-local", "abcd0002-local"]),
            ("abcd0003", ["abcd0003-away"]),
            ("abcd", ["abcd"]),
            ("Billing", ["abcd0001-local"]),
            ("refactor", ["abcd0002-local"]),
            ("A name far away", ["eeee0004-away"]),
            ("ffff0005-stub", ["ffff0005-stub"]),
        ],
    )
    def test_an_exact_id_wins_then_this_project_then_all(self, target, ids):
        assert self.found(target) == ids

    @pytest.mark.parametrize("target", ["ffff0005", "Bill", "zzz"])
    def test_not_found(self, target):
        with pytest.raises(XcshError, match=f'^Session "{target}" not found.$'):
            self.found(target)

    def test_empty_matches_nothing(self):
        with pytest.raises(UsageError):
            self.found("")
