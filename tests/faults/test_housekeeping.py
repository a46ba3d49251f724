import json
import os

import pytest

from tests.conftest import one_line_error, xcsh, xcsh_json
from tests.faults.sabotage import trash_on_another_disk
from tests.session.live import snapshot, turns, with_artifacts
from tests.sessions import Builder, records_of, stored
from xcsh.cli.dispatch import main


@pytest.mark.parametrize("across_disks", [False, True])
def test_delete_then_restore_gives_the_same_bytes_and_times(home, monkeypatch, across_disks):
    path = with_artifacts(Builder("omp").chat("a", "b").save())
    (path.with_suffix("") / "link").symlink_to("0.bash.log")
    (path.with_suffix("") / "empty").mkdir()
    before = snapshot(home / ".omp")
    if across_disks:
        trash_on_another_disk(monkeypatch)
    assert main(["rm", str(path)]) == 0
    assert not list(path.parent.iterdir())
    assert main(["restore"]) == 0
    assert snapshot(home / ".omp") == before
    assert (path.with_suffix("") / "link").is_symlink() and (path.with_suffix("") / "empty").is_dir()
    assert not list((home / ".local/share/xcsh-sessions/trash").iterdir())


def test_a_deleted_sessions_text_leaves_the_cache_at_once(home):
    def cached():
        return any(b"xylophone" in data for data, _ in snapshot(home / ".cache").values())

    path = Builder().chat("a", "xylophone").save()
    Builder().chat("c", "d").save()
    xcsh("search", "xylophone")
    assert cached()
    xcsh("rm", path)
    assert not cached()


@pytest.mark.parametrize("newcomer", [b"notes\n", Builder(cwd="/").user("other").bytes()], ids=len)
def test_restore_overwrites_nothing(newcomer):
    path = with_artifacts(Builder().chat("a", "b").save())
    xcsh("rm", path)
    path.write_bytes(newcomer)
    restored = xcsh("restore").stdout.strip()
    assert (path.read_bytes(), turns(restored)) == (newcomer, ["a", "b"])
    assert len(snapshot(restored.removesuffix(".jsonl"))) == 2


def test_restore_keeps_both_of_two_artifacts_with_one_name():
    path = with_artifacts(Builder().chat("a", "b").save())
    xcsh("rm", path)
    path.with_suffix("").mkdir()
    (path.with_suffix("") / "0.bash.log").write_text("later")
    xcsh("restore")
    assert sorted(data for data, _ in snapshot(path.with_suffix("")).values()) == [
        b"later",
        b"output",
        b"plan",
    ]


def test_restore_takes_in_what_pi_appended_after_the_delete():
    builder = Builder().chat("a", "b")
    xcsh("rm", builder.save())
    builder.grow(lambda pi: pi.user("c"))
    xcsh("restore", builder.id)
    assert [turns(path) for path in stored("pi")] == [["a", "b", "c"]]


def test_a_project_that_shares_an_exports_name_is_not_its_artifacts(home, project):
    (project / ".git").mkdir()
    (project / "main.py").touch()
    path = Builder().chat("a", "b").save(home / "shop.jsonl")
    assert xcsh("import", path).returncode == xcsh("rm", path).returncode == 0
    assert list(home.rglob("main.py")) == [project / "main.py"]


@pytest.mark.parametrize(("agent", "folder"), [("pi", "-shop--"), ("omp", "/-shop"), ("xcsh", "-shop--")])
def test_move_changes_only_the_folder_and_the_cwd(home, project, agent, folder):
    builder = Builder(agent, cwd=home / "old", title="Named").chat("a", "b")
    before = with_artifacts(builder.save()).stat().st_mtime_ns
    assert xcsh("move", home / "old", ".").stdout == "Relinked 1 session.\n"
    (path,) = stored(agent)
    builder.header["cwd"] = str(project)
    assert (path.read_bytes(), path.stat().st_mtime_ns) == (builder.bytes(), before)
    assert str(path.parent).endswith(folder) and len(snapshot(path.with_suffix(""))) == 2


def test_move_takes_subfolders_but_not_neighbours(home, project):
    (project / "api").mkdir()
    for cwd in ("old/api", "older"):
        Builder(cwd=home / cwd).user("a").save()
    xcsh("move", home / "old", ".")
    assert {row["cwd"] for row in xcsh_json("list", "--all")} == {f"{project}/api", f"{home}/older"}


def test_move_overwrites_no_namesake(home):
    there = Builder().user("there").save()
    old = Builder(cwd=home / "old").user("moved")
    old.save(there.parent.with_name("--old--") / there.name)
    xcsh("move", home / "old", ".")
    assert sorted(turns(path) for path in stored("pi")) == [["moved"], ["there"]]
    assert {records_of(path)[0]["cwd"] for path in stored("pi")} == {os.getcwd()}


def test_omps_pins_are_shared_and_a_foreign_shape_is_not_overwritten(home):
    builder, pins = Builder("omp").user("a"), home / ".omp/agent/session-pins.json"
    builder.save()
    pins.write_text('["theirs"]')
    xcsh("pin", builder.id)
    assert json.loads(pins.read_text()) == ["theirs", builder.id]
    pins.write_text('{"version":2}')
    assert "session-pins.json" in one_line_error(xcsh("pin", builder.id))
    assert pins.read_text() == '{"version":2}'
