"""A folder or a file of the user's is never taken for part of a session."""

import gzip
import io
import json
import tarfile

import pytest

from tests.conftest import one_line_error, xcsh
from tests.session.live import snapshot, turns, with_artifacts
from tests.sessions import Builder, line, stored, version_1


def put(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("mine")
    return snapshot(folder)


@pytest.mark.parametrize(
    "names",
    [[".env", "login.py"], ["notes.md", "notes.jsonl"], ["local/.env"], ["1.error.log", ".env"]],
    ids=str,
)
def test_a_folder_named_like_an_export_is_neither_copied_nor_trashed(names, project):
    before = put(project / "auth", names)
    xcsh("export", Builder().chat("a", "b").save(), "-o", "auth.jsonl")
    assert xcsh("import", "auth.jsonl").returncode == 0
    assert not stored()[0].with_suffix("").exists()
    assert xcsh("rm", "auth.jsonl").returncode == 0
    assert (snapshot(project / "auth"), (project / "auth.jsonl").exists()) == (before, False)


def test_artifacts_outside_a_store_go_along_where_their_contents_prove_them(project):
    with_artifacts(Builder().chat("a", "b").save(project / "run.jsonl"))
    before = put(project / "run", ["Scout.jsonl", "Scout.md", "Scout/0.read.log"])
    xcsh("import", "run.jsonl")
    assert snapshot(stored()[0].with_suffix("")).keys() == before.keys()
    xcsh("rm", "run.jsonl")
    assert not (project / "run").exists()


@pytest.mark.parametrize("place", [".omp/agent/sessions/-shop/odd", "flat/2026-05-06T07-08-09-000Z_abc"])
def test_in_a_store_any_contents_go_to_the_trash_and_come_back(place, home):
    path = Builder().chat("a", "b").save(home / f"{place}.jsonl")
    before = put(home / place, ["anything.txt"])
    xcsh("rm", path)
    assert not (home / place).exists()
    xcsh("restore")
    assert snapshot(home / place) == before


def tar_of(data):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        member = tarfile.TarInfo("s.jsonl")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


SESSION = Builder(cwd="/").chat("a", "b", "c", "d").bytes()
SAID = {"role": "user", "content": "hi"}
FOREIGN = {
    "claude-torn.jsonl": b'{"ty\n' + line({"type": "user", "uuid": "u", "message": SAID}),
    "copilot.jsonl": line({"type": "session.start", "id": "a", "parentId": None, "data": {}}),
    "other-header.jsonl": line({"type": "start"}) + line({"type": "message", "id": "a", "message": SAID}) * 2,
    "rows.jsonl": b"[1, 2]\n[3, 4]\n",
    "indented.jsonl": json.dumps(SAID, indent=2).encode(),
    "s.jsonl.gz": gzip.compress(SESSION.partition(b"\n")[2]),
    "stored.jsonl": gzip.compress(SESSION, compresslevel=0),
    "wide.jsonl": SESSION.decode().encode("utf-16"),
    "s.tar": tar_of(SESSION),
    "notes.md": b"# Notes\n",
}


@pytest.mark.parametrize("name", FOREIGN)
def test_a_sound_file_of_another_kind_is_not_recovered_nor_is_that_suggested(name, project):
    (project / name).write_bytes(FOREIGN[name])
    before = snapshot(project)
    for flags in ([], ["--recover"]):
        error = one_line_error(xcsh("--plain", "-r", project / name, *flags))
        assert "is not a session" in error and "--recover" not in error
    assert snapshot(project) == before


READABLE = {
    "claude.jsonl": line({"type": "user", "uuid": "u", "parentUuid": None, "message": SAID}),
    "codex.jsonl": line({"type": "session_meta", "payload": {"id": "a"}}),
}


@pytest.mark.parametrize("name", READABLE)
def test_another_agents_session_is_read_and_not_recovered(name, project):
    (project / name).write_bytes(READABLE[name])
    before = snapshot(project)
    assert "for reading only" in xcsh("--plain", "-r", project / name, "--recover").stdout
    assert snapshot(project) == before


@pytest.mark.parametrize("name", ["s.jsonl", "s.bak"])
@pytest.mark.parametrize("header", [b"", b'{"type":"sess\n', b'{"type":"session"}\n', b"\0" * 9 + b"\n"])
def test_a_session_of_any_version_and_name_that_lost_its_header_is_recovered(name, header, project):
    builder = version_1(Builder().chat("a", "b"))
    (project / name).write_bytes(header + b"".join(map(line, builder.entries)))
    assert xcsh("--plain", "-r", project / name, "--recover").returncode == 0
    assert turns(project / name) == ["a", "b"]
