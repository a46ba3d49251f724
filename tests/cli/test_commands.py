import os
import subprocess
import sys

import pytest

from tests.conftest import one_line_error, xcsh, xcsh_json
from tests.sessions import Builder

HOSTILE = "x\x1b[2J\x1b]0;t\x07\r\u202e\x9by"


def test_list_json_has_the_fixed_fields():
    builder = Builder("omp", title="Named").chat("asked", "answered")
    path = builder.save()
    assert xcsh_json("list") == [
        {
            "id": builder.id,
            "path": str(path),
            "cwd": builder.cwd,
            "agent": "omp",
            "title": "Named",
            "first_message": "asked",
            "message_count": 2,
            "created": builder.header["timestamp"],
            "modified": builder.entries[-1]["timestamp"],
            "pinned": False,
            "branch": None,
            "unfinished": False,
            "size": path.stat().st_size,
            "model": "one",
            "tokens": 2,
            "cost": 0,
            "resume_command": ["omp", "--resume", str(path)],
        }
    ]


def test_list_has_no_silent_cap_and_takes_a_limit(home):
    for number in range(70):
        Builder().reply(f"reply {number}").save()
    Builder(cwd=home).user("elsewhere").save()
    assert len(xcsh("list").stdout.splitlines()) == 70
    assert [row["first_message"] for row in xcsh_json("list", "--all", "--limit=2")] == [
        "elsewhere",
        "(no messages)",
    ]


def test_an_empty_project_says_where_the_sessions_are(home):
    assert one_line_error(xcsh("--resume")) == "No sessions found"
    Builder(cwd=home).user("elsewhere").save()
    assert "1 session in 1 other project; xcsh list --all" in one_line_error(xcsh("--resume"))
    assert one_line_error(xcsh("list"), status=0).startswith("No sessions found")
    assert xcsh_json("list") == []


def test_search_prints_the_match_and_fails_when_there_is_none():
    Builder().chat("prompt", "the retry loop drops it").save()
    assert xcsh("search", "retry", "loop").stdout.splitlines()[1].strip() == "the retry loop drops it"
    assert xcsh_json("search", "drops")[0]["snippet"] == "the retry loop drops it"
    assert "--all" in one_line_error(xcsh("search", "absent"))
    assert xcsh_json("search", "absent") == []


def test_show_reads_any_project_and_changes_nothing(home):
    builder = (
        Builder(cwd=home, title="Far").add("thinking_level_change", thinkingLevel="high").chat("hi", "ho")
    )
    path = builder.save()
    before = path.read_bytes(), path.stat().st_mtime_ns
    shown = xcsh_json("show", "Far")
    assert shown == {
        "id": builder.id,
        "path": str(path),
        "cwd": str(home),
        "title": "Far",
        "model": "chat/one",
        "thinking_level": "high",
        "mode": "none",
        "todos": [],
        "messages": [entry["message"] for entry in builder.entries[2:]],
    }
    assert "you    hi\n\nagent  ho\n" in xcsh("show", builder.id[:8]).stdout
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before


@pytest.mark.parametrize("command", ["show", "--resume"])
def test_each_bad_target_gets_one_line(project, command):
    for session_id in ("abcd0001", "abcd0002"):
        Builder(id=session_id).user("twin").save()
    (project / "other.jsonl").write_text('{"a":1}\n')
    (project / "folder.jsonl").mkdir()
    assert one_line_error(xcsh(command, "zzz")) == 'Session "zzz" not found.'
    assert "empty" in one_line_error(xcsh(command, ""), status=2)
    assert "abcd0002 (twin), abcd0001 (twin)" in one_line_error(xcsh(command, "abcd"))
    assert "is not a session" in one_line_error(xcsh(command, "other.jsonl"))
    assert "folder.jsonl" in one_line_error(xcsh(command, "folder.jsonl"))
    assert "typo.jsonl" in one_line_error(xcsh(command, "./typo.jsonl"))


@pytest.mark.parametrize(
    "arguments",
    [
        *(
            ["--nonsense"],
            ["nonsense"],
            ["show"],
            ["list", "extra"],
            ["list", "--limit", "x"],
            ["list", "--yes"],
        ),
        *(
            ["-c", "-r"],
            ["--thinking", "hard"],
            ["--model"],
            ["-r", "--bogus"],
            ["--yes=1"],
            ["completions", "csh"],
            ["-p", ""],
        ),
        *(["search", '"open'], ["search", ""], ["search", "after:soon"], ["export", "x", "--format", "pdf"]),
    ],
)
def test_wrong_usage_is_one_line_and_status_2(arguments):
    assert one_line_error(xcsh(*arguments), status=2)


def test_no_output_carries_a_control_code(home):
    Builder(id=f"abc{HOSTILE}", title=HOSTILE, cwd=f"/{HOSTILE}").chat(HOSTILE, HOSTILE).save(
        home / "flat/s.jsonl"
    )
    Builder(title=HOSTILE).reply(HOSTILE, model=f"{HOSTILE}/m").save(home / "flat/t.jsonl")
    flat = ["--session-dir", home / "flat"]
    for arguments in (
        *(
            ["list", "--all"],
            ["list", "--all", "--json"],
            ["search", "--all", "x"],
            ["show", "abc"],
            ["-r", "abc"],
        ),
        *(["show", "--json", "abc"], ["export", "abc"], ["show", home / "flat/t.jsonl"], ["pin", "abc"]),
    ):
        done = xcsh(*flat, *arguments)
        assert (done.stdout + done.stderr).replace("\n", "").isprintable() and done.stdout + done.stderr
    assert xcsh("__complete", "zsh", *flat, "-r", "").stdout.split("\t")[1].startswith("xy (")


def test_a_reader_that_leaves_early_is_no_error():
    path = Builder().chat("prompt", "line\n" * 100_000).save()
    done = subprocess.run(
        f"'{sys.executable}' -m xcsh show '{path}' | head -1", shell=True, capture_output=True
    )
    assert done.stdout.startswith(b"id: ") and not done.stderr


def test_closed_streams_are_no_error():
    Builder().user("prompt").save()
    assert xcsh("list", preexec_fn=lambda: (os.close(0), os.close(1))).returncode == 0


@pytest.mark.parametrize(
    ("words", "offers"),
    [
        (["ren"], ["rename"]),
        (["list", "--l"], ["--limit"]),
        (["--thinking", "m"], ["minimal", "medium", "max"]),
        (["export", "x", "--format=h"], ["html"]),
        (["--model", "claude/"], ["claude/one", "claude/two"]),
        (["-r", ""], ["bbbb0002", "aaaa0001"]),
        (["--resume=a"], ["aaaa0001"]),
        (["rm", "aaaa0001", "b"], ["bbbb0002"]),
        (["--session-dir", "~/flat", "show", ""], ["cccc0003"]),
        (["show", "./"], [":files"]),
        (["move", ""], [":dirs"]),
        (["show", "aaaa0001", ""], []),
    ],
)
def test_completion(home, mock, words, offers):
    for session_id in ("aaaa0001", "bbbb0002"):
        Builder(id=session_id).user("prompt").save()
    Builder(id="cccc0003").user("prompt").save(home / "flat/s.jsonl")
    assert xcsh("__complete", "bash", *words).stdout.splitlines() == offers


def test_commands_work_in_a_folder_that_was_deleted(project, monkeypatch):
    builder = Builder().user("still here")
    builder.save()
    monkeypatch.setenv("PWD", str(project))
    project.rmdir()
    assert (
        [row["id"] for row in xcsh_json("list")] == [xcsh_json("show", builder.id[:8])["id"]] == [builder.id]
    )


@pytest.mark.parametrize("place", [None, "it's $(outside).jsonl"])
def test_the_printed_resume_command_works_when_pasted(place):
    path = Builder().chat("prompt", "the last reply").save(place)
    hint = xcsh("--plain", "-r", path).stderr.removeprefix("To resume: ").strip()
    pasted = subprocess.run(f"{hint} --plain", shell=True, input="", capture_output=True, text=True)
    assert "the last reply" in pasted.stdout


def test_show_in_a_pipe_keeps_a_long_line_whole():
    long_line = " ".join(f"word{number}" for number in range(1500))
    path = Builder().chat(long_line, f"```\n{long_line}\n```\n\n{long_line}\nend").save()
    assert xcsh("show", path).stdout.count(long_line) == 3
