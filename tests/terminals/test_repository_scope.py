import pytest

from tests.catalog.test_repository import initialised
from tests.sessions import Builder


@pytest.fixture(autouse=True)
def nearby(project, home):
    (initialised(project) / "api").mkdir()
    Builder(cwd=project / "api", title="Rate limits").chat("one", "two").save()
    Builder(cwd=home / "blog", title="A post").chat("one", "two").save()


def test_tab_steps_from_the_project_to_its_repository_to_all(tmux, billing):
    pane = tmux.pane("xcsh -r")
    pane.shows("~/shop · 1 of 1", "this repository")
    pane.press("Tab").shows("repository ~/shop · 2 of 2", "Rate limits", "shop/api", "all projects")
    pane.press("Tab").shows("all projects · 3 of 3", "this project")
    pane.press("Tab").shows("~/shop · 1 of 1", without=["Rate limits"])


def test_the_picker_of_an_empty_project_opens_on_its_repository(tmux):
    tmux.pane("xcsh -r").shows("repository ~/shop · 1 of 1", "the rest of its repository", without=["A post"])


def test_line_mode_goes_to_the_repository_and_back(user, billing):
    user.say("xcsh open --repo", "2 of 2", "shop/api", "q: ").say(":repo", "1 of 1", "q: ")
    user.say("limits", ":repo looks in this repository", "q: ").say(":repo", "1 of 2", "q: ")
    user.say(":all", "1 of 3", "q: ")
