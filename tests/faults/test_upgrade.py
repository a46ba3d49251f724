"""A home that version 0.1 has used, built here from the formats that it wrote."""

import errno
import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs
import pytest
from platformdirs.macos import MacOS

from tests.conftest import xcsh, xcsh_json
from tests.faults.sabotage import UNHARMED, failure, sabotaged
from tests.session.live import snapshot, turns, with_artifacts
from tests.sessions import Builder
from xcsh import paths
from xcsh.catalog import pins
from xcsh.cli.dispatch import main

KINDS = ("cache", "state", "data")


def old(kind):
    return Path(getattr(platformdirs, f"user_{kind}_dir")("xcsh"))


def new(kind):
    return old(kind).with_name("xcsh-sessions")


def write(path, data):
    for folder in reversed(path.parents):
        folder.mkdir(mode=0o700, exist_ok=True)
    path.write_text(data)


def own_session(*said):
    return Builder(
        "xcsh", id=f"0199{os.urandom(2).hex()}-0000-7000-8000-000000000000", createdBy="xcsh"
    ).chat(*said)


def trash_as_released(builder, number, origin):
    write(old("data") / f"trash/178000000000000000{number}/origin", str(origin))
    with_artifacts(builder.save(old("data") / f"trash/178000000000000000{number}/session.jsonl"))


class UsedHome:
    def __init__(self):
        self.named = own_session("the port is 7341", "noted").add("session_info", name="Ports")
        self.named.save()
        write(old("state") / "session-pins.json", json.dumps([self.named.id]))
        self.rescued = own_session("rescued", "words")
        self.rescued.save(old("state") / "rescued/one.jsonl")
        self.deleted = own_session("deleted", "words")
        self.origin = self.named.path.with_name("deleted.jsonl")
        trash_as_released(self.deleted, 1, self.origin)
        for name in ("rows-7", "words-0123456789ab", ".xcsh-0123456789ab.tmp"):
            write(old("cache") / "sessions" / name, "xylophone")

    def check_upgraded(self):
        assert pins.load() == {self.named.id}
        assert main(["restore", self.deleted.id]) == 0
        assert self.origin.read_bytes() == self.deleted.bytes()
        assert snapshot(self.origin.with_suffix("")).keys() >= {"0.bash.log", "local/PLAN.md"}
        assert [path.read_bytes() for path in new("state").glob("*/*.jsonl")] == [self.rescued.bytes()]
        assert not any(b"xylophone" in data for data, _ in snapshot(Path.home()).values())


def test_no_folder_is_made_that_the_typescript_xcsh_would_move_into():
    kept, deleted = Builder().user("kept"), Builder().user("deleted")
    for arguments in (["pin", kept.save()], ["rm", deleted.save()], ["search", "kept"]):
        assert xcsh(*arguments).returncode == 0
    assert [(old(kind).exists(), new(kind).exists()) for kind in KINDS] == [(False, True)] * 3


def test_a_used_home_works_whole(home, config_dir, mock, monkeypatch):
    used = UsedHome()
    write(config_dir / "config.toml", 'model = "chat/two"\n[handoff]\npi = ["echo", "to", "{path}"]\n')
    write(config_dir / "hooks/note.py", "def session_start(event):\n    open('hook-ran', 'w').close()\n")
    Builder().chat("newer", "session").save()
    for pane, path in {"%1": used.named.path, "%2": used.rescued.path}.items():
        write(home / f".xcsh/agent/terminal-sessions/tmux-{pane}", f"{os.getcwd()}\n{path}\nowner \n")
    settings = snapshot(config_dir)

    (row,) = [row for row in xcsh_json("list") if row["pinned"]]
    assert (row["id"], row["title"]) == (used.named.id, "Ports")
    assert not any(old(kind).exists() for kind in KINDS)
    assert xcsh("open", Builder().user("a").save()).stdout.startswith("to /")
    used.check_upgraded()
    for pane, path in {"%1": used.named.path, "%2": new("state") / "rescued/one.jsonl"}.items():
        monkeypatch.setenv("TMUX_PANE", pane)
        assert xcsh("-c", "-p", "go on").returncode == 0
        assert turns(path)[2] == "go on"
    assert Path("hook-ran").exists() and snapshot(config_dir) == settings


def test_a_deleted_rescued_session_is_restored_to_the_new_folder():
    trash_as_released(own_session("a", "b"), 1, old("state") / "rescued/two.jsonl")
    assert xcsh("restore").stdout == f"{new('state')}/rescued/two.jsonl\n"
    assert not old("state").exists()


def test_the_path_that_was_printed_for_a_rescued_session_still_opens_it():
    assert "rescued" in xcsh("show", UsedHome().rescued.path).stdout


def test_what_the_typescript_xcsh_keeps_there_is_untouched():
    used = UsedHome()
    theirs = [old("data") / "agent.db", old("data") / "sessions/-shop/a.jsonl", old("state") / "logs/a.log"]
    theirs += [old("cache") / "sessions/index.json"]
    for path in theirs:
        write(path, "theirs")
    used.check_upgraded()
    assert {path for kind in KINDS for path in old(kind).rglob("*") if path.is_file()} == set(theirs)
    assert {path.read_text() for path in theirs} == {"theirs"}


def test_an_empty_folder_goes_only_if_it_was_ours():
    old("data").mkdir(parents=True)
    old("data").chmod(0o755)
    old("state").mkdir(mode=0o700, parents=True)  # as pinning an oh-my-pi session left it
    xcsh("list")
    assert (old("data").exists(), old("state").exists()) == (True, False)


def test_on_macos_the_settings_stay_in_the_folder_that_they_shared(monkeypatch):
    for kind in ("config", *KINDS):
        monkeypatch.delenv(f"XDG_{kind.upper()}_HOME")
    monkeypatch.setattr(platformdirs, "PlatformDirs", MacOS)
    assert old("config") == old("data") == old("state")
    used = UsedHome()
    write(old("config") / "config.toml", "")
    used.check_upgraded()
    assert os.listdir(paths.user_dir("config")) == ["config.toml"]


def test_what_the_old_version_stores_after_the_upgrade_is_merged():
    used = UsedHome()
    xcsh("list")
    write(old("state") / "session-pins.json", '["later"]')
    trash_as_released(own_session("later", "deleted"), 2, used.origin.with_name("later.jsonl"))
    assert pins.load() == {used.named.id, "later"}
    assert len(xcsh("restore", "--list").stdout.splitlines()) == 2


def refuse(monkeypatch, code, *changes):
    def wrapped(real):
        def call(*arguments, **options):
            if any(str(path).startswith((f"{old('data')}/", f"{old('state')}/")) for path in arguments):
                raise failure(code)
            return real(*arguments, **options)

        return call

    for name in changes:
        monkeypatch.setattr(os, name, wrapped(getattr(os, name)))


@pytest.mark.parametrize("across_disks", [False, True])
@pytest.mark.parametrize("how", ["kill", "fail"])
def test_the_next_start_finishes_it_wherever_it_stops(home, monkeypatch, how, across_disks):
    monkeypatch.setattr(os, "fsync", lambda fd: None)
    if across_disks:
        refuse(monkeypatch, errno.EXDEV, "rename", "link")
    for point in itertools.count(1):
        for name in (".cache", ".local", ".xcsh"):
            shutil.rmtree(home / name, ignore_errors=True)
        used = UsedHome()
        if sabotaged(lambda: paths.user_dir("data") and 0, point, how) == UNHARMED:
            break
        used.check_upgraded()
        assert not any(old(kind).exists() for kind in KINDS), point
    assert point > 8


def test_several_starts_at_once_upgrade_it_once():
    used = UsedHome()
    command = [sys.executable, "-m", "xcsh", "restore", "--list"]
    starts = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(4)]
    assert all(used.deleted.id in start.communicate()[0] for start in starts)
    used.check_upgraded()


def test_a_read_only_home_still_shows_its_pins_and_trash(monkeypatch, capsys):
    def read_only(*arguments, **options):
        raise failure(errno.EROFS)

    used = UsedHome()
    for change in ("mkdir", "rename", "unlink", "rmdir"):
        monkeypatch.setattr(os, change, read_only)
    assert pins.load() == {used.named.id}
    assert main(["restore", "--list"]) == 0 and used.deleted.id in capsys.readouterr().out
