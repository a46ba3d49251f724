"""Fork, import, recovery, and the blobs that go with a copy."""

import base64
import hashlib
import os

import pytest

from tests.conftest import xcsh
from tests.session.live import load, opened, snapshot, turns, with_artifacts
from tests.sessions import Builder, messages_of, records_of, stored, version_1
from xcsh.session import blobs, copy, recovery

IMAGE = b"\x89PNG" * 300


def forked(builder, home, upto=None):
    source = load(str(builder.path))
    fork = copy.fork(source, "/new", source.branch(upto)) if upto else copy.whole(source, "/new")
    copy.save(fork, str(home / "forks"), source)
    return load(fork.path)


def blob(home, data):
    digest = hashlib.sha256(data).hexdigest()
    (home / ".omp/agent/blobs").mkdir(parents=True, exist_ok=True)
    (home / ".omp/agent/blobs" / digest).write_bytes(data)
    return blobs.PREFIX + digest


@pytest.mark.parametrize("agent", ["pi", "omp", "xcsh"])
def test_a_fork_has_every_branch_the_name_and_the_artifacts(agent, home):
    builder = Builder(agent, title="Named", unknown=1).chat("a", "b", "c").at(-2).user("d")
    before = snapshot(with_artifacts(builder.save()).parent)
    fork = forked(builder, home)
    assert (turns(fork.path), fork.turns_elsewhere(), fork.title) == (["a", "b", "d"], 1, "Named")
    assert (fork.header["parentSession"], fork.header["unknown"], fork.cwd) == (str(builder.path), 1, "/new")
    assert fork.id != builder.id and records_of(fork.path)[0]["type"] == "session"
    assert sorted(snapshot(fork.path.removesuffix(".jsonl"))) == ["0.bash.log", "local/PLAN.md"]
    assert snapshot(builder.path.parent) == before


def test_a_fork_at_an_entry_keeps_labels_given_later(home):
    builder = Builder().chat("a", "b", "c").add("label", targetId="e0000000", label="start")
    builder.save()
    fork = forked(builder, home, "e0000001")
    assert (turns(fork.path), fork.labels) == (["a", "b"], {"e0000000": "start"})


def test_a_fork_of_version_1_is_migrated(home):
    builder = version_1(Builder().chat("a", "b", "c"))
    builder.save()
    fork = forked(builder, home)
    assert (fork.version, turns(fork.path), fork.damage) == (3, ["a", "b", "c"], "")


def test_a_fork_spells_the_model_for_every_agent(home):
    builder = Builder("omp").add("model_change", model="router/lab/m")
    builder.save()
    change = records_of(forked(builder, home).path)[1]
    assert (change["model"], change["provider"], change["modelId"]) == ("router/lab/m", "router", "lab/m")


def test_a_fork_inlines_images_and_leaves_a_missing_one(home):
    images = [{"type": "image", "data": data} for data in (blob(home, IMAGE), blobs.PREFIX + "0" * 64)]
    builder = Builder("omp").message("user", content=images)
    builder.save()
    found, missing = messages_of(forked(builder, home).path)[0]["content"]
    assert (base64.b64decode(found["data"]), missing) == (IMAGE, images[1])


def test_a_blob_that_holds_a_url_stays_text(home):
    url = "data:image/png;base64,AAAA"
    session = load(Builder().save())
    assert blobs.inlined({"image_url": blob(home, url.encode())}, session) == {"image_url": url}


def test_an_import_keeps_its_id_only_while_that_is_free(home):
    builder = Builder(cwd="/elsewhere").chat("a", "b")
    builder.save(home / "s.jsonl")
    first, second = (load(xcsh("import", builder.path).stdout.strip()) for _ in range(2))
    assert (first.id, first.cwd) == (builder.id, os.getcwd())
    assert second.id != builder.id and len(stored()) == 2


def test_a_copy_never_adopts_the_artifacts_that_another_left(home):
    session = opened(Builder().chat("a", "b"))
    orphan = copy.path_in(str(home / "store"), session).removesuffix(".jsonl")
    os.makedirs(orphan)
    copy.save(session, str(home / "store"), session)
    assert session.path == f"{orphan}-1.jsonl"


def test_recovery_carries_entries_over_and_keeps_the_old_bytes(home):
    builder = Builder().chat("a", "b", "c")
    builder.save().write_bytes(builder.bytes()[1:])
    backup = recovery.recover(str(builder.path), "/here").backup
    assert (home / backup).read_bytes() == builder.bytes()[1:]
    assert (turns(builder.path), load(str(builder.path)).damage) == (["a", "b", "c"], "")


def test_recovery_of_an_empty_or_missing_file_needs_no_backup(home):
    (home / "empty.jsonl").touch()
    for path in (f"{home}/empty.jsonl", f"{home}/new/missing.jsonl"):
        assert (recovery.recover(path, "/here").backup, load(path).cwd) == ("", "/here")
