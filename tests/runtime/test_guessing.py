"""What --continue does in a terminal that has no bookmark, or whose bookmark is another agent's."""

import os
import time

import pytest

from tests.conftest import xcsh
from tests.runtime.test_opening import visit
from tests.sessions import Builder
from tests.sources import claude_store
from xcsh.errors import XcshError


def test_a_guess_is_bookmarked_only_once_something_is_said_in_it(mock, start):
    Builder().chat("first").save()
    visit(start, "-c", lines=["/thinking low"])
    Builder().chat("second").save()
    os.utime(Builder().chat("third").save(), (time.time() + 5,) * 2)
    history, notices = visit(start, "-c", lines=["go on"])
    assert history[0] == "third" and "the project's newest" in notices[0]
    assert "this terminal's last" in visit(start, "-c")[1][0]


def test_a_guess_that_is_open_elsewhere_gives_the_picker(start, monkeypatch):
    older, newer = Builder().chat("older"), Builder().chat("newer")
    older.save()
    start("-r", newer.save())
    monkeypatch.setenv("TERM_SESSION_ID", "second")
    with pytest.raises(XcshError, match=f"is open in another xcsh; use --fork {newer.id}"):
        start("-c", can_ask=False)
    rig = start("-c", answers=["accept", "Read only"])
    assert rig.questions[0] == ("picker", [newer.id, older.id])


def test_a_date_in_the_future_does_not_win(start):
    ahead = Builder().chat("ahead").save()
    os.utime(ahead, (time.time() + 86400,) * 2)
    assert visit(start, "-c")[0] == ["ahead"]
    Builder().chat("present").save()
    assert visit(start, "-c")[0] == ["present"]


def test_a_bookmark_to_another_agents_session_hands_off(start, config_dir):
    (config_dir / "config.toml").write_text('[handoff]\nclaude = ["echo", "{id}"]\n')
    claude_store.write("count the carts", "wc -l", "12", "There are twelve.")
    Builder().chat("ours").save()
    xcsh("mark", claude_store.ID)
    assert xcsh("-c").stdout == f"{claude_store.ID}\n"


@pytest.mark.parametrize(("omp_is_later_by", "wanted"), [(1, "by omp"), (-1, "by us"), (86400, "by us")])
def test_the_newer_of_our_bookmark_and_oh_my_pis_wins(omp_is_later_by, wanted, start, home, project):
    path = Builder("omp").chat("by omp").save()
    visit(start, "-r", Builder().chat("by us").save())
    theirs = home / ".omp/agent/terminal-sessions/apple-first"
    theirs.parent.mkdir()
    theirs.write_text(f"{project}\n{path}\ncwdstat 1 2\n")
    os.utime(theirs, (time.time() + omp_is_later_by,) * 2)
    assert visit(start, "-c")[0] == [wanted]
