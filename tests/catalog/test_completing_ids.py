"""Which ids are offered, and how little is read for them."""

import os
import subprocess
import sys

import pytest

from tests.sessions import Builder
from tests.sources import crush_store, gemini_store, qwen_store
from tests.sources.test_contract import STORES, TURN
from xcsh.catalog.recent import completions
from xcsh.catalog.scopes import Project
from xcsh.catalog.stores import Stores
from xcsh.sources.pi import PiSource


def save_oldest_first(ids):
    for number, session_id in enumerate(ids, 1):
        builder = Builder(id=session_id).user("hello")
        builder.save()
        os.utime(builder.path, (number, number))


def offered(start=""):
    return [session_id for session_id, _ in completions(Stores(), Project(os.getcwd()), start)]


def test_the_offers_share_no_start_that_an_older_session_lacks():
    newest = [f"019eb{number:03}" for number in range(35)]
    save_oldest_first(["019e0000", "7fff0000", "019ea000", "019ea001", *newest])
    assert offered("0") == [*newest[:4:-1], "019ea001"]
    assert offered() == [*newest[:4:-1], "019ea001", "7fff0000"]


def test_older_sessions_whose_names_show_the_same_start_are_not_opened(monkeypatch):
    save_oldest_first(f"019eb{number:03}" for number in range(40))
    opened, head = [], PiSource.head
    monkeypatch.setattr(PiSource, "head", lambda *arguments: opened.append(1) or head(*arguments))
    assert len(offered()) == len(opened) == 30


@pytest.mark.parametrize("store", STORES)
def test_a_session_of_any_agent_is_offered(store):
    STORES[store][1](*TURN)
    (found,) = Stores().find()
    assert offered() == [found.source.head(found.path).id]


def test_only_the_projects_own_folders_are_looked_into_however_they_spell_it(home, project):
    (home / "link").symlink_to(project)
    dashed = "".join(letter if letter.isalnum() else "-" for letter in str(project))
    ours = [
        gemini_store.Chat(str(home / "link")).user("u", "ours").save(),
        qwen_store.Chat().user("ours").save(home / f".qwen/projects/{dashed}/chats/ours.jsonl"),
        crush_store.Session().chat("ours", "yes").save(home / "link", project / ".crush"),
    ]
    theirs = gemini_store.Chat(str(home), "other", sessionId="0ther000").user("u", "theirs").save()
    (theirs.parent.parent / ".project_root").write_text(str(home))
    qwen_store.Chat(str(home)).user("theirs").save()
    crush_store.Session().chat("theirs", "yes").save(home)
    assert sorted(found.path for found in Stores().find(str(project))) == sorted(map(str, ours))
    assert len(list(Stores().find())) == 6


@pytest.mark.parametrize("store", ["opencode 1", "opencode files", "crush", "gemini", "qwen", "copilot"])
def test_finding_sessions_loads_no_reader(store):
    STORES[store][1](*TURN)
    code = "import sys, xcsh.catalog.stores as s; [_] = s.Stores().find(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "xcsh.sources.transcript" not in loaded.split()
