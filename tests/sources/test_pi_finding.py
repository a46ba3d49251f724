"""Sessions of the pi family that lie, or are named, in unusual ways."""

import gzip
import json

import pytest

from tests.catalog.finding import found, rows
from tests.conftest import one_line_error, xcsh, xcsh_json
from tests.mock import Reply
from tests.sessions import Builder, messages_of, said, stored
from xcsh.catalog.recent import recent
from xcsh.catalog.scopes import EVERYWHERE
from xcsh.catalog.stores import Stores

SKILL = '<skill name="tidy" location="/skills/tidy/SKILL.md">\nPut everything in order.\n</skill>'


def names():
    whole, from_heads = [row.name for row in rows()], [row.name for row in recent(Stores(), EVERYWHERE)]
    assert whole == from_heads
    return whole


def test_a_projects_own_session_dir_is_listed_there_and_wherever_pi_trusts_it(home, project, monkeypatch):
    (project / ".pi").mkdir()
    (project / ".pi/settings.json").write_text(json.dumps({"sessionDir": "notes/chats"}))
    Builder().user("kept in the project").save(project / "notes/chats/s.jsonl")
    assert names() == ["kept in the project"]
    monkeypatch.chdir(home)
    (home / ".pi/agent").mkdir(parents=True)
    (home / ".pi/agent/trust.json").write_text(json.dumps({str(project): True}))
    assert names() == ["kept in the project"]


@pytest.fixture
def archived(home):
    builder = Builder("omp", title="Old billing").chat("the port is 7341", "noted")
    path = home / ".omp/agent/archive/sessions/-shop/old.jsonl.gz"
    path.parent.mkdir(parents=True)
    path.write_bytes(gzip.compress(builder.bytes()))
    return path


def test_an_archived_session_goes_on_in_a_copy_once_something_is_said(archived, mock):
    before = archived.read_bytes()
    assert "goes on in a copy" in xcsh("--plain", "-r", "Old billing").stdout
    assert stored() == []
    mock.script = [Reply("7341")]
    assert xcsh("-r", "Old billing", "-p", "which port?").stdout == "7341\n"
    assert said(messages_of(*stored())) == ["the port is 7341", "noted", "which port?", "7341"]
    assert archived.read_bytes() == before


def test_an_archived_session_can_be_named_and_pinned_but_not_deleted_or_handed_off(archived):
    before = archived.read_bytes()
    assert (
        xcsh("rename", archived, "Billing, 2025").returncode == xcsh("pin", "billing, 2025").returncode == 0
    )
    assert [(row["title"], row["pinned"]) for row in xcsh_json("list")] == [("Billing, 2025", True)]
    assert "only reads" in one_line_error(xcsh("rm", archived))
    assert "in a copy" in one_line_error(xcsh("open", archived))
    assert archived.read_bytes() == before


def test_an_archive_that_was_cut_short_is_named_and_hides_nothing(archived):
    Builder().user("good").save()
    archived.write_bytes(archived.read_bytes()[:-20])
    done = xcsh("list")
    assert "good" in done.stdout and "old.jsonl.gz cannot be unpacked" in done.stderr


def test_a_skill_is_listed_and_found_by_what_was_typed():
    Builder().chat(f"{SKILL}\n\nsort the invoices", "done").save()
    details = {"name": "tidy", "args": "shelve the receipts"}
    fields = {"customType": "skill-prompt", "content": SKILL, "attribution": "user", "details": details}
    Builder("omp").add("custom_message", **fields).reply("done").save()
    assert names() == ["/skill:tidy shelve the receipts", "/skill:tidy sort the invoices"]
    assert (len(found("receipts")), len(found("invoices")), found("everything")) == (1, 1, [])


@pytest.mark.parametrize("opening", ["/mode", SKILL])
def test_a_bare_command_does_not_name_a_session(opening):
    Builder().chat(opening, "ready", "fix the tests").save()
    assert names() == ["fix the tests"]


def test_a_file_given_on_pis_command_line_does_not_name_the_session():
    Builder().user('<file name="/srv/a.py">\nimport os\n</file>\nexplain this').save()
    assert names() == ["explain this"]


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("feat/login", ["feat/login"]),
        ("src/api", ["src/api"]),
        ("notes.jsonl", ["notes.jsonl"]),
        ("C:\\temp", ["C:\\temp"]),
        ("Fix  the Login", ["fix", "the", "login"]),
        ("Caf\u00e9 #12", ["cafe\u0301 #12"]),
        ("0000", ["0000"]),
        ("--force", ["--", "--force"]),
    ],
)
def test_every_name_that_rename_accepts_opens_its_session(project, name, typed):
    (project / "src/api").mkdir(parents=True)
    Builder().user("another").save()
    builder = Builder().user("the one")
    assert xcsh("rename", builder.save(), "--", name).returncode == 0
    assert json.loads(xcsh("show", "--json", *typed).stdout)["id"] == builder.id
    if typed[0] != "--":
        assert "the one" in xcsh("--plain", "-r", *typed).stdout
    assert [path.name for path in project.iterdir()] == ["src"]


def test_a_name_that_oh_my_pi_cuts_still_opens_its_session():
    builder = Builder("omp").user("prompt")
    xcsh("rename", builder.save(), "語" * 150)
    assert xcsh_json("show", "語" * 150)["id"] == builder.id
