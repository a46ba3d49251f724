"""Which AGENTS.md files reach the model."""

import os
import re

import pytest

from tests.sessions import Builder


def put(path, word):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"<{word}>")


@pytest.fixture
def sent(mock):
    def sent(rig):
        rig.send("go")
        return re.findall(r"<(\w+)>", mock.requests[-1].body["messages"][0]["content"])

    return sent


def test_the_users_comes_first_and_then_each_folders_downwards(sent, start, home, project, monkeypatch):
    put(home / "dotfiles/rules", "global")
    (home / ".pi/agent").mkdir(parents=True)
    (home / ".pi/agent/AGENTS.md").symlink_to(home / "dotfiles/rules")
    put(home / "CLAUDE.md", "home")
    put(project / "AGENTS.md", "repo")
    put(project / "CLAUDE.md", "unused")
    put(project / "api/AGENTS.override.md", "api")
    put(project / "api/AGENTS.md", "unused")
    (project / "api/v1").mkdir()
    (project / "api/v1/AGENTS.md").symlink_to(project / "AGENTS.md")
    monkeypatch.chdir(project / "api/v1")
    assert sent(start()) == ["global", "home", "repo", "api"]


def test_a_session_gets_the_instructions_of_its_own_agent(sent, start, home):
    put(home / ".pi/agent/AGENTS.md", "pi")
    put(home / ".omp/agent/AGENTS.md", "omp")
    for agent in ("pi", "omp"):
        assert sent(start("-r", Builder(agent).chat("a", "b").save())) == [agent]


def test_a_worktree_inside_its_repository_sends_only_its_own_copy(sent, start, project, monkeypatch):
    put(project / "AGENTS.md", "main")
    put(project / "trees/fix/AGENTS.md", "fix")
    (project / "trees/fix/.git").write_text(f"gitdir: {project}/.git/worktrees/fix\n")
    monkeypatch.chdir(project / "trees/fix")
    assert sent(start()) == ["fix"]


def test_what_is_left_out_is_said_once(sent, start, home, project):
    put(home / "private", "private")
    (project / "AGENTS.md").symlink_to(home / "private")
    (home / "AGENTS.md").write_text("<start>\n" + "words\n" * 40_000 + "<end>")
    rig = start()
    assert sent(rig) == sent(rig) == ["start"]
    assert [notice for notice in rig.notices if "AGENTS.md" in notice] == [
        "The model gets only the first 200 kB of ~/AGENTS.md.",
        "Not given to the model: ~/shop/AGENTS.md is a link that leads out of its folder.",
    ]


def test_a_strangers_file_in_a_shared_folder_is_left_out(sent, start, home, monkeypatch):
    put(home / "AGENTS.md", "theirs")
    home.chmod(0o1777)
    if os.getuid() == 0:
        os.chown(home / "AGENTS.md", 12345, -1)
    else:
        monkeypatch.setattr(os, "getuid", lambda: 12345)
    assert sent(start()) == []
