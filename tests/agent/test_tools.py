import os

import pytest

from xcsh.agent.cancel import Cancel
from xcsh.agent.jobs import Jobs
from xcsh.agent.shell import OUTPUT_LIMIT, Workplace
from xcsh.agent.tools import ToolRun


def prepared(name, **arguments):
    return ToolRun({"name": name, "arguments": arguments}, Workplace(os.getcwd(), lambda text: text, Jobs()))


def use(name, **arguments):
    run = prepared(name, **arguments)
    assert run.refusal(planning=False) == ""
    run.run(Cancel())
    return run.result


def test_read_gives_a_range_and_says_where_to_go_on(project):
    (project / "a").write_text("1\n2\n3\n4\n")
    assert use("read", path="a", limit=-1) == ("1\n2\n3\n4\n", False)
    assert use("read", path="a", offset=2, limit=2) == (
        "2\n3\n\n[There is more: go on with offset 4.]",
        False,
    )


def test_read_bounds_one_huge_line(project):
    (project / "a").write_text("x" * OUTPUT_LIMIT * 3)
    assert use("read", path="a")[0].count("x") == OUTPUT_LIMIT


def test_read_lists_a_folder(project):
    (project / "src").mkdir()
    (project / "a").touch()
    assert use("read", path=".") == ("a\nsrc/", False)


@pytest.mark.parametrize(
    ("path", "why"),
    [("none", "No such"), ("binary", "not a text"), ("fifo", "Not a regular"), ("a\0", "null")],
)
def test_read_fails_on_what_is_not_a_text_file(path, why, project):
    (project / "binary").write_bytes(b"\0\1")
    os.mkfifo(project / "fifo")
    text, failed = use("read", path=path)
    assert failed and why in text


def test_write_makes_folders_and_keeps_a_files_mode(project):
    use("write", path="bin/run", content="a longer text")
    (project / "bin/run").chmod(0o750)
    assert use("write", path="bin/run", content="短") == ("Wrote bin/run.", False)
    assert ((project / "bin/run").read_text(), (project / "bin/run").stat().st_mode & 0o777) == ("短", 0o750)


def test_edit_keeps_line_endings_and_other_bytes(project):
    (project / "a").write_bytes(b"one\r\ntwo\r\n\xff\r\nend")
    use("edit", path="a", edits=[{"oldText": "one\ntwo", "newText": "1\n2"}])
    use("edit", path="a", oldText="end", newText="")
    assert (project / "a").read_bytes() == b"1\r\n2\r\n\xff\r\n"


@pytest.mark.parametrize(
    "bad",
    [{"oldText": "twice", "newText": ""}, {"oldText": "never", "newText": ""}, {"oldText": "x"}, "text"],
)
def test_edit_changes_nothing_unless_every_edit_applies(bad, project):
    (project / "a").write_text("once twice twice")
    text, failed = use("edit", path="a", edits=[{"oldText": "once", "newText": "1"}, bad])
    assert failed and "Nothing was changed" in text
    assert (project / "a").read_text() == "once twice twice"


def test_bash_runs_in_the_project_without_input_and_reports_failure(project):
    assert use("bash", command="pwd; cat; echo oops >&2") == (f"{project}\noops\n", False)
    assert use("bash", command="exit 3") == ("[The command ended with status 3.]", True)


def test_bash_keeps_the_end_of_a_long_output():
    text, _ = use("bash", command="seq 100000")
    assert text.startswith("[Only the end") and text.endswith("\n100000\n") and len(text) < OUTPUT_LIMIT + 100


def test_bash_is_stopped_at_its_timeout():
    assert use("bash", command="sleep 60", timeout=1) == ("[The command timed out.]", True)


def test_bash_does_not_wait_for_a_job_in_the_background(project):
    command = "for _ in $(seq 600); do [ -e go ] && exit; sleep 0.05; done && touch late & echo started"
    assert use("bash", command=command) == ("started\n", False)
    assert not (project / "late").exists()
    (project / "go").touch()


def test_todos_are_stored_as_one_phase():
    run = prepared(
        "todo_write", todos=[{"content": "a", "status": "completed"}, {"content": "b", "status": []}]
    )
    run.run(Cancel())
    tasks = run.details["phases"][0]["tasks"]
    assert [(task["content"], task["status"]) for task in tasks] == [("a", "completed"), ("b", "pending")]


def test_an_unknown_tool_and_a_missing_argument_are_explained():
    assert "The tools are read, write" in prepared("grep").refusal(planning=False)
    assert "content must be given" in prepared("write", path="a", content=None).refusal(planning=False)
