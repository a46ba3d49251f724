import os
import shutil
import subprocess

import pytest

from tests.conftest import need, one_line_error, xcsh, xcsh_json
from tests.sessions import Builder
from xcsh.catalog.repository import Repository
from xcsh.catalog.scopes import Project
from xcsh.catalog.sessions import Catalog
from xcsh.catalog.stores import Stores
from xcsh.runtime.finder import Finder


def git(folder, *arguments):
    need("git")
    settings = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always"]
    subprocess.run(["git", *settings, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def initialised(folder):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    return folder


def members(here, *folders):
    repository = Repository.around(str(here))
    return [folder for folder in folders if str(folder) in repository]


@pytest.fixture
def shop(project):
    """A repository with a subfolder, and a worktree beside it."""
    (initialised(project) / "api").mkdir()
    git(project, "worktree", "add", "../shop-fix")
    return project


@pytest.fixture
def spread(shop, home):
    """Sessions in the other folders of the repository and outside it, but none at its top."""
    for folder, name in ((shop / "api", "api"), (home / "shop-fix", "fix"), (home / "blog", "blog")):
        Builder(cwd=folder, title=name).user(f"{name} work").save()


def test_subfolders_and_worktrees_belong_whichever_of_them_one_stands_in(shop, home):
    (home / "link").symlink_to(shop / "api")
    inside = [
        shop,
        shop / "api",
        shop / "gone/deep",
        home / "shop-fix",
        home / "shop-fix/gone",
        home / "link",
    ]
    outside = [home, home / "shop-other", "", "api", "/nul\0"]
    for here in (shop, shop / "api", home / "shop-fix", shop / ".git/refs"):
        assert members(here, *inside, *outside) == inside


def test_the_worktrees_of_a_bare_repository_belong_together(shop, home):
    git(home, "clone", "--bare", shop, "bare.git")
    folders = [home / "bare.git", home / "one", home / "bare.git/two"]
    for folder in folders[1:]:
        git(folders[0], "worktree", "add", folder)
    nested = initialised(home / "bare.git/two/vendor")
    for here in folders:
        assert members(here, *folders, shop, nested) == folders


def test_relative_pointers_are_followed_both_ways(shop, home):
    worktree = home / "shop-fix"
    (worktree / ".git").write_bytes(b"gitdir: ../shop/.git/worktrees/shop-fix\r\n")
    (shop / ".git/worktrees/shop-fix/gitdir").write_text("../../../../shop-fix/.git\n")
    assert members(worktree, shop) == [shop]
    shutil.rmtree(worktree)
    assert members(shop, worktree, worktree / "api") == [worktree, worktree / "api"]


def test_a_removed_worktree_belongs_unless_something_else_took_its_place(shop, home):
    git(shop, "worktree", "add", ".worktrees/try")
    git(shop, "worktree", "remove", ".worktrees/try")
    shutil.rmtree(home / "shop-fix")
    gone = [shop / ".worktrees/try", home / "shop-fix"]
    assert members(shop, *gone) == gone
    (home / "shop-fix").mkdir()
    assert members(shop, home / "shop-fix") == []


def test_a_submodule_belongs_but_a_clone_that_lies_inside_does_not(shop, home):
    git(shop, "submodule", "add", initialised(home / "lib"), "lib")
    clone = initialised(shop / "vendor/clone")
    assert members(shop, shop / "lib", home / "lib", clone, clone / "gone") == [shop / "lib"]
    assert members(shop / "lib", shop, shop / "lib") == [shop / "lib"]


def test_a_home_under_git_does_not_take_in_the_projects_below_it(shop, home):
    initialised(home)
    assert members(home, shop, shop / "api", home / "shop-fix", home / "gone", home / "tmp") == [home / "tmp"]
    assert members(shop, home, home / "tmp") == []


def test_what_only_looks_like_gits_is_passed_over(shop):
    for name in ("empty", "pipe", "junk"):
        (shop / name).mkdir()
    (shop / "empty/.git").mkdir()
    os.mkfifo(shop / "pipe/.git")
    (shop / "junk/.git").write_bytes(b"\xff\0")
    for name in ("empty", "pipe", "junk"):
        assert Repository.around(str(shop / name)).root == str(shop)


def test_list_and_search_take_the_repository_without_running_git(spread, monkeypatch):
    Builder().user("top work").save()
    monkeypatch.setenv("PATH", "")
    for command in (["list"], ["search", "work"]):
        found = {row["first_message"] for row in xcsh_json(*command, "--repo")}
        assert found == {"top work", "api work", "fix work"}
    top, fix, api = xcsh("list", "--repo").stdout.splitlines()
    assert "shop" not in top
    assert " shop-fix " in fix
    assert " shop/api " in api


def test_repo_needs_a_repository_and_does_not_go_with_all():
    assert "~/shop is in no git repository" in one_line_error(xcsh("list", "--repo"))
    assert one_line_error(xcsh("pick", "--repo", "--all"), 2) == "Give only one of --all and --repo."


def test_an_empty_project_points_to_its_repository(spread):
    assert "2 sessions elsewhere in this repository; xcsh list --repo" in xcsh("list").stderr
    assert "--repo looks in 2 sessions elsewhere" in one_line_error(xcsh("search", "work"))
    welcome = xcsh("--plain").stdout
    assert "the rest of its repository" in welcome
    assert "shop/api" in welcome
    assert "blog" not in welcome


def test_a_subfolder_or_a_worktree_is_not_called_another_project(spread):
    assert "is in another folder of this repository" in one_line_error(xcsh("-r", "fix", "-p", "hi"))


def test_a_subfolder_is_not_called_another_project_outside_git_either(project):
    Builder(cwd=project / "api", title="api").user("asked").save()
    assert "1 session in 1 other folder" in xcsh("list").stderr
    assert "is in a subfolder" in one_line_error(xcsh("-r", "api", "-p", "hi"))


def totals_of_three_steps(folder):
    finder, totals = Finder(Catalog(Stores()), Project(str(folder))), []
    for _ in range(3):
        finder.step_scope()
        finder.work(float("inf"))
        totals.append(finder.total)
    return totals


def test_the_picker_steps_through_the_repository_only_where_there_is_one(spread, shop, home):
    assert totals_of_three_steps(shop / "api") == [2, 3, 1]
    assert totals_of_three_steps(home / "blog") == [3, 1, 3]
