"""What the tools do to the user's files, and what they show of them."""

import json
import os

import pytest

from tests.conftest import KEY, xcsh_short_of_space
from tests.mock import Reply
from tests.sessions import said

LIMIT = 50_000


@pytest.fixture
def use(start, mock):
    """Has the model call a tool. Returns the result's text, and whether it failed."""
    rig = start("--yes")

    def use(name, **arguments):
        mock.script = [Reply(calls=[(name, arguments)])]
        rig.send("go")
        return rig.results[-1]

    return use


@pytest.mark.parametrize("linked", [False, True], ids=["alone", "hard link"])
@pytest.mark.parametrize("lines", [1500, 3000], ids=["grows past the limit", "is past the limit"])
@pytest.mark.parametrize("tool", ["edit", "write"])
def test_a_change_that_runs_out_of_space_leaves_the_file_as_it_was(tool, lines, linked, mock, project):
    before = "first\n" + "".join(f"line {number:4}\n" for number in range(lines))
    (project / "a").write_text(before)
    if linked:
        os.link(project / "a", project / "b")
    longer = "x" * 9000
    change = {"edits": [{"oldText": "first", "newText": longer}], "content": longer + before}
    mock.script = [Reply(calls=[(tool, {"path": "a", **change})])]
    xcsh_short_of_space(20_000, "-p", "go", "--yes", "--no-session")
    assert "a: File too large" in said(mock.requests[-1].body["messages"])[-1]
    assert (project / "a").read_text() == before
    assert set(os.listdir(project)) <= {"a", "b"}


@pytest.mark.parametrize("content", ["", "a much longer text"])
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_write_keeps_links_and_mode_and_moves_the_time(link, content, use, project):
    real, other = project / "real", project / "other"
    real.write_text("old text")
    real.chmod(0o751)
    os.utime(real, (0, 0))
    link(real, other)
    assert use("write", path="other", content=content) == ("Wrote other.", False)
    assert other.samefile(real) and other.is_symlink() == (link is os.symlink)
    assert (real.read_text(), real.stat().st_mode & 0o777) == (content, 0o751)
    assert real.stat().st_mtime > 0


def test_a_new_file_gets_the_usual_mode(use, project):
    (project / "usual").touch()
    use("write", path="new", content="")
    assert (project / "new").stat().st_mode == (project / "usual").stat().st_mode


@pytest.mark.skipif(os.getuid() == 0, reason="root may write anything")
def test_a_write_goes_by_the_files_permission_and_not_the_folders(use, project):
    (project / "locked").touch(0o444)
    assert use("write", path="locked", content="new")[1]
    (project / "open").touch()
    project.chmod(0o555)
    use("write", path="open", content="new")
    project.chmod(0o755)
    assert [(project / name).read_text() for name in ("locked", "open")] == ["", "new"]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("write", {"path": ".env", "content": "LLM_KEY=[key removed]\nPORT=2\n"}),
        ("write", {"path": ".env.copy", "content": "LLM_KEY=[key removed]\n"}),
        ("edit", {"path": ".env", "oldText": "PORT=1", "newText": "OTHER=[key removed]"}),
        ("edit", {"path": ".env", "oldText": "LLM_KEY=[key removed]", "newText": ""}),
        ("bash", {"command": "echo 'LLM_KEY=[key removed]' > .env"}),
    ],
)
def test_the_mark_of_a_removed_key_never_lands_on_disk(tool, arguments, use, project):
    (project / ".env").write_text(f"LLM_KEY={KEY}\nPORT=1\n")
    assert use("read", path=".env") == ("LLM_KEY=[key removed]\nPORT=1\n", False)
    text, failed = use(tool, **arguments)
    assert failed and "stands for a key" in text
    use("edit", path=".env", oldText="PORT=1", newText="PORT=2")
    assert {path.name: path.read_text() for path in project.iterdir()} == {".env": f"LLM_KEY={KEY}\nPORT=2\n"}


def test_a_file_that_mentions_the_mark_can_still_be_edited(use, project):
    (project / "a").write_text("It prints [key removed] there.")
    use("edit", path="a", oldText="[key removed] there", newText="[key removed] here")
    assert (project / "a").read_text() == "It prints [key removed] here."


@pytest.mark.parametrize("content", [b"caf\xe9\n", b"x" * (LIMIT + 10)], ids=["latin-1", "long line"])
def test_what_read_could_not_show_is_not_lost_by_writing_it_back(content, use, project):
    (project / "a").write_bytes(content)
    assert use("write", path="a", content=use("read", path="a")[0])[1]
    assert (project / "a").read_bytes() == content


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (b"a\nb\nc\r\nd\n", "a\nb", "1\n2", b"1\n2\nc\r\nd\n"),
        (b"a\nb\nc\r\nd\n", "b\nc\nd", "b\nnew\nc\nd", b"a\nb\nnew\nc\r\nd\n"),
        (b"a\r\nb\r\nc\n", "b", "1\n2", b"a\r\n1\r\n2\r\nc\n"),
        (b"a\r\nb\r\n", "\nb", "", b"a\r\n"),
        (b"a\r\nb\r\n", "a\r\n", "a\n", b"a\nb\r\n"),
    ],
)
def test_an_edit_works_among_mixed_line_ends_and_keeps_them(before, old, new, after, use, project):
    (project / "a").write_bytes(before)
    use("edit", path="a", oldText=old, newText=new)
    assert (project / "a").read_bytes() == after


def test_an_old_text_that_overlaps_itself_is_ambiguous(use, project):
    (project / "a").write_text("}\n}\n}\n")
    assert use("edit", path="a", oldText="}\n}\n", newText="")[1]
    assert (project / "a").read_text() == "}\n}\n}\n"


@pytest.mark.parametrize("first", ["x" * LIMIT, "x" * LIMIT * 5, "a\rb"], ids=["limit", "long", "CR"])
def test_read_offsets_are_line_numbers_whatever_the_lines_hold(first, use, project):
    (project / "a").write_text(f"{first}\nsecond\nthird\n")
    assert use("read", path="a", limit=1)[0].endswith("go on with offset 2.]")
    assert use("read", path="a", offset=3) == ("third\n", False)


def test_an_offset_that_is_no_number_is_refused_rather_than_ignored(use, project):
    (project / "a").write_text("1\n2\n")
    assert use("read", path="a", offset="2") == ("The argument offset must be given as a JSON integer.", True)


@pytest.mark.parametrize(
    "content", [KEY + "x" * (LIMIT - 10), "x" * (LIMIT - 12) + KEY, KEY * 20_000], ids=["start", "end", "all"]
)
def test_no_half_of_a_key_survives_where_output_is_cut(content, start, mock, project):
    (project / "a").write_text(content)
    rig = start("--yes")
    mock.script = [Reply(calls=[("read", {"path": "a"}), ("bash", {"command": "cat a"})])]
    rig.send("!cat a", "go")
    for text in (rig.path.read_text(), json.dumps(mock.requests[-1].body)):
        assert KEY[:8] not in text and KEY[-10:] not in text


def test_what_a_call_would_do_is_known_before_it_is_allowed(start, mock, home, project):
    (home / "real").write_text("old text")
    (project / "link").symlink_to(home / "real")
    edit = "edit", {"path": "link", "oldText": "old", "newText": "new"}
    rig, mock.script = start(), [Reply(calls=[edit, ("write", {"path": "fresh", "content": "text"})])]
    rig.send("go")
    run = rig.live.turn.awaiting.run
    assert (run.name, run.path, run.change()) == ("edit", str(home / "real"), (b"old text", b"new text"))
    rig.send("n")
    assert rig.live.turn.awaiting.run.change() == (None, b"text")
    assert ((home / "real").read_text(), os.listdir(project)) == ("old text", ["link"])
