import pytest

from tests.session.live import load, opened, say, turns, writer_of
from tests.sessions import Builder, messages_of, records_of, version_1


def compacted_version_1():
    builder = Builder().chat("a", "b", "c", "d").add("compaction", summary="sum", firstKeptEntryIndex=3)
    return version_1(builder.user("e"))


def test_version_1_is_a_chain_and_counts_the_header_as_index_0():
    path = compacted_version_1().save()
    assert turns(path) == ["sum", "c", "d", "e"]
    assert list(load(str(path)).entries) == list(load(str(path)).entries)


def test_version_1_overwrites_ids_that_entries_have():
    builder = Builder().chat("a", "b").at(0).user("c")
    del builder.header["version"]
    assert turns(builder.save()) == ["a", "b", "c"]


@pytest.mark.parametrize("version", [4, "3", 3.0])
def test_a_later_or_odd_version_is_read_and_continued_as_version_3(version):
    builder = Builder(version=version).chat("a", "b").at(0).user("c")
    with writer_of(builder.save()) as writer:
        say(writer, "d")
    assert turns(builder.path) == ["a", "c", "d"]
    assert builder.path.read_bytes().startswith(builder.bytes())


def test_version_2_hook_messages_become_custom():
    session = opened(Builder(version=2).message("hookMessage", content="x"))
    assert session.entries[session.leaf].message["role"] == "custom"


def test_the_first_write_migrates_and_keeps_the_original():
    builder = compacted_version_1()
    builder.header["provider"], builder.entries[0]["unknown"] = "old", [1]
    path = builder.save()
    with writer_of(path) as writer:
        say(writer, "f")
        say(writer, "g")
    header, first, *_ = records_of(path)
    assert (header["version"], header["provider"], first["unknown"]) == (3, "old", [1])
    assert turns(path) == ["sum", "c", "d", "e", "f", "g"]
    assert len(messages_of(path)) == 7
    assert [backup.read_bytes() for backup in path.parent.glob("*.bak")] == [builder.bytes()]
    assert writer.notices == []


def test_the_turn_that_migrates_makes_the_session_recent():
    builder = Builder(version=2).chat("a", "b")
    with writer_of(builder.save()) as writer:
        say(writer, "c")
    assert builder.path.stat().st_mtime > builder.now + 1


def test_migration_keeps_the_slot_and_names_no_backup_that_omp_would_restore():
    path = Builder("omp", title="Named", version=2).chat("a", "b").save()
    with writer_of(path) as writer:
        say(writer, "c")
    assert load(str(path)).title == "Named"
    assert not list(path.parent.glob("*.jsonl.*.bak"))
