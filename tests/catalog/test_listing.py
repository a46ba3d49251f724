import os
import stat

import pytest

from tests.sessions import Builder, call, iso, version_1
from xcsh.catalog import listing, pins, targets
from xcsh.catalog.listing import Catalog
from xcsh.catalog.stores import Project, Stores
from xcsh.errors import UsageError, XcshError
from xcsh.session import records
from xcsh.text import iso_time


def rows(project=None):
    return Catalog(Stores()).refresh(project).sessions(project)


def cache_files(home):
    return [path for path in (home / ".cache/xcsh-sessions").rglob("*") if path.is_file()]


@pytest.fixture
def lines_read(monkeypatch):
    """The session lines that are read from now on. A stamp is trusted at once, however fresh."""
    seen, real = [], records.lines
    monkeypatch.setattr(records, "lines", lambda *given: (seen.append(raw) or raw for raw in real(*given)))
    monkeypatch.setattr("xcsh.catalog.scan._trusted_stamp", listing.files.stamp)
    return seen


def test_a_row_has_the_facts_of_all_branches():
    builder = Builder(parentSession="other").chat("first", "answer").at(0).reply(call("c"), stop="toolUse")
    builder.result("c", "output").add("label", targetId="e0000000", label="later, but no message")
    builder.save()
    (row,) = rows()
    assert (row.id, row.cwd, row.count, row.first, row.title) == (builder.id, builder.cwd, 4, "first", "")
    assert iso_time(row.created) == builder.header["timestamp"]
    assert iso_time(row.modified) == builder.entries[3]["timestamp"]
    assert row.forked and row.interrupted
    assert row.text() == b"\xfefirst\xffanswer"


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
    assert rows()[0].count == 2


def test_version_1_entries_count_without_ids():
    version_1(Builder().chat("same", "same", "same")).save()
    assert rows()[0].count == 3


def test_a_long_first_message_comes_back_whole():
    prompt = "語" * 5000
    Builder().reply("before").chat(prompt, "after").save()
    assert rows()[0].first_message() == prompt


def test_an_unchanged_file_is_not_read_and_a_grown_one_only_at_its_end(lines_read):
    builder = Builder().chat("start", "x" * 300_000)
    builder.save()
    rows()
    lines_read.clear()
    assert rows()[0].count == 2 and not lines_read
    builder.grow(lambda b: b.user("more"))
    assert rows()[0].text().endswith(b"xxx\xfemore")
    assert len(lines_read) == 1


def test_a_rewrite_of_the_same_size_and_mtime_is_noticed():
    builder = Builder().user("before")
    path = builder.save()
    rows()
    path.write_bytes(path.read_bytes().replace(b"before", b"behind"))
    os.utime(path, (builder.now, builder.now))
    assert rows()[0].first == "behind"


def test_other_projects_are_not_read_for_this_ones_list(home, project, lines_read):
    Builder(cwd=home).chat("elsewhere", "unread").save()
    Builder().user("here").save()
    assert [row.first for row in rows(Project(str(project)))] == ["here"]
    assert len(lines_read) == 1


@pytest.mark.parametrize("how", ["deleted", "edited"])
def test_text_that_left_the_files_leaves_the_cache(home, how):
    secret = Builder().chat("the password is hunter2", "filler " * 100_000).save()
    Builder().user("stays").save()
    catalog = Catalog(Stores()).refresh(None)
    list(catalog.indexing(catalog.sessions(None)))
    assert sum(b"hunter2" in path.read_bytes() for path in cache_files(home)) == 2
    secret.unlink() if how == "deleted" else secret.write_bytes(
        secret.read_bytes().replace(b"hunter2", b"***")
    )
    rows()
    assert not any(b"hunter2" in path.read_bytes() for path in cache_files(home))


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data.replace(b"needle", b"noodle")],
)
def test_a_damaged_cache_gives_the_same_answers(home, damage):
    Builder().chat("prompt", "needle").save()
    rows()
    already_open = rows()
    for path in cache_files(home):
        path.write_bytes(damage(path.read_bytes()))
    assert [row.text() for row in rows() + already_open] == [b"\xfeprompt\xffneedle"] * 2


@pytest.mark.parametrize("worth_workers", [0, 1 << 60])
@pytest.mark.parametrize("writable", [True, False])
def test_workers_and_a_cache_that_cannot_be_written_change_nothing(
    home, monkeypatch, worth_workers, writable
):
    monkeypatch.setattr(listing, "_WORTH_WORKERS", worth_workers)
    if not writable:
        (home / ".cache").write_text("a file, where a folder should be")
    for number in range(80):
        Builder().chat(f"prompt {number}", "reply").save()
    assert [row.text() for row in rows()] == [b"\xfeprompt %d\xffreply" % n for n in reversed(range(80))]


def test_the_cache_is_private(home):
    os.umask(0o022)
    Builder().user("private").save()
    rows()
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (home / ".cache").rglob("*")}
    assert modes == {0o600, 0o700}


def test_a_bad_file_is_named_and_hides_nothing():
    path = Builder().user("good").save()
    path.with_name("bad.jsonl").write_text('{"a":1}\n')
    catalog = Catalog(Stores()).refresh(None)
    assert [row.first for row in catalog.sessions(None)] == ["good"]
    assert ["bad.jsonl is not a session" in problem for problem in catalog.problems()] == [True]


def test_a_message_without_a_usable_time_takes_the_headers():
    builder = Builder().user("when?")
    builder.entries[0]["timestamp"] = None
    builder.save()
    assert iso(rows()[0].modified) == builder.header["timestamp"]


def test_short_ids_are_unique_prefixes_of_eight_or_more():
    for session_id in ("01234567-aaaa", "01234567-aabb", "fedcba98-0000", "abc"):
        Builder(id=session_id).user("x").save()
    catalog = Catalog(Stores()).refresh(None)
    shown = {catalog.short_id(row.id) for row in catalog.sessions(None)}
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
        return sorted(row.id for row in targets.candidates(Catalog(Stores()), Project(os.getcwd()), target))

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
