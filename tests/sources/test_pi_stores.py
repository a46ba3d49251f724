import json
import os

import pytest

from tests.catalog.finding import rows as listed
from tests.sessions import Builder
from xcsh.catalog.scopes import Project
from xcsh.catalog.stores import Stores
from xcsh.sources.pi import layout


@pytest.mark.parametrize(
    ("root", "variables", "writer", "agent"),
    [
        (".pi/agent", {}, "pi", "pi"),
        (".xcsh/agent", {}, "xcsh", "xcsh"),
        (".omp/agent", {}, "omp", "omp"),
        (".omp/agent", {}, "xcsh", "omp"),  # early oh-my-pi had no slot, and the same ids
        (".omp/profiles/work/agent", {}, "omp", "omp"),
        (".local/share/omp", {}, "omp", "omp"),
        (".local/share/omp/profiles/work", {}, "omp", "omp"),
        (".local/share/xcsh", {}, "xcsh", "xcsh"),
        ("moved", {"PI_CODING_AGENT_DIR": "~/moved"}, "pi", "pi"),
        ("moved", {"PI_CODING_AGENT_DIR": "~/moved"}, "omp", "omp"),
        (".other/agent", {"PI_CONFIG_DIR": ".other"}, "xcsh", "xcsh"),
    ],
)
def test_every_root_is_listed_with_its_agent(home, monkeypatch, root, variables, writer, agent):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    path = Builder(writer).user("hello").save(home / root / "sessions/any-folder/s.jsonl")
    assert [(row.path, row.agent) for row in listed()] == [(str(path), agent)]


def test_flat_folders_that_pi_was_told_of_are_listed(home, monkeypatch):
    monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", str(home / "by-variable"))
    (home / ".pi/agent").mkdir(parents=True)
    (home / ".pi/agent/settings.json").write_text(json.dumps({"sessionDir": "~/by-setting"}, indent=2))
    for folder in ("by-variable", "by-setting"):
        Builder().user(folder).save(home / folder / "s.jsonl")
    assert [row.first for row in listed()] == ["by-setting", "by-variable"]


def test_the_project_is_the_headers_cwd_whatever_the_folder(home, project):
    ours = Builder().user("ours")
    theirs = Builder(cwd=home / "other").user("theirs")
    ours.save(home / ".pi/agent/sessions/--somewhere-else--/a.jsonl")
    theirs.save(home / ".pi/agent/sessions" / layout.folder_name(str(project)) / "b.jsonl")
    assert [row.first for row in listed(Project(str(project)))] == ["ours"]


def test_a_project_is_known_through_a_symlink(home, project):
    (home / "link").symlink_to(project)
    Builder(cwd=home / "link").user("linked").save()
    assert [row.first for row in listed(Project(str(project)))] == ["linked"]


def test_a_file_reached_two_ways_is_listed_once(home):
    path = Builder().user("once").save()
    path.with_name("alias.jsonl").symlink_to(path)
    (path.parent.parent / "alias").symlink_to(path.parent)
    assert len(listed()) == 1


def test_side_files_are_not_sessions():
    path = Builder().user("main").save()
    for name in (f"{path.stem}/sub-agent.jsonl", "__advisor.jsonl", ".hidden.jsonl", "old.jsonl.1.bak"):
        Builder().user("side").save(path.parent / name)
    assert [row.first for row in listed()] == ["main"]


def test_a_session_dir_replaces_all_stores(home):
    Builder().user("in the store").save()
    Builder().user("flat").save(home / "flat/s.jsonl")
    assert [row.first for row in listed(session_dir=str(home / "flat"))] == ["flat"]
    assert [row.first for row in listed()] == ["in the store"]


@pytest.mark.parametrize(
    ("cwd", "agent", "name"),
    [
        ("/srv/my.app", "pi", "--srv-my.app--"),
        ("/srv/a:b", "omp", "--srv-a-b--"),
        ("/home/ada/src/shop", "omp", "-src-shop"),
        ("/home/ada", "xcsh", "-"),
        ("/scratch/a/b", "omp", "-tmp-a-b"),
    ],
)
def test_folder_names_follow_each_agent(monkeypatch, cwd, agent, name):
    monkeypatch.setenv("HOME", "/home/ada")
    monkeypatch.setenv("TMPDIR", "/scratch")
    assert layout.folder_name(cwd, agent) == name


def test_a_deep_project_gets_a_folder_that_can_exist():
    folder = Stores().own.folder_for("/" + "深い/" * 200)
    os.makedirs(folder)
    assert os.path.isdir(folder)
