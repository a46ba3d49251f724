"""The real agents write sessions that xcsh reads, and go on from those that it writes. Needs Linux.

XCSH_TEST_CLAUDE and XCSH_TEST_CODEX name those agents' executables. XCSH_TEST_GEMINI, XCSH_TEST_OMP,
XCSH_TEST_OPENCODE1 and XCSH_TEST_OPENCODE2 add the others.
"""

import json
from pathlib import Path

import pytest

from tests.conftest import OUTER_ENVIRONMENT, xcsh_json
from tests.interop.agents import convert, take_turn
from tests.mock import Reply
from tests.sessions import Builder, call, said, text

OPT_IN = ("gemini", "omp", "opencode1", "opencode2")
OTHERS = ["claude", "codex", *(name for name in OPT_IN if OUTER_ENVIRONMENT.get(f"XCSH_TEST_{name.upper()}"))]
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


def read_call(name, path):
    """A call with which that agent may read a file unasked."""
    return {
        "claude": ("Bash", {"command": f"cat {path}"}),
        "codex": ("exec_command", {"cmd": f"cat {path}"}),
        "gemini": ("read_file", {"file_path": str(path)}),
        "opencode1": ("read", {"filePath": str(path)}),
    }.get(name, ("read", {"path": str(path)}))


def turn_with_a_call(name, number, project, row=None):
    """Returns the last request, and the marks that the turn has left in the history."""
    prompt, before, path, output, answer = marks = [
        f"{kind}-{number}-mark" for kind in ("prompt", "before", "path", "output", "answer")
    ]
    (project / path).write_text(output)
    calling = Reply(before, calls=[read_call(name, project / path)])
    return take_turn(name, prompt, calling, Reply(answer), row=row), marks


def assert_in_order(marks, holder):
    whole, position = json.dumps(holder), 0
    for mark in marks:
        assert mark in whole, f"{mark} is missing"
        if not mark.startswith(("path", "call")):  # a call may come before the text beside it
            position = whole.find(mark, position)
            assert position >= 0, f"{mark} is out of order"


def chain(names, project, row, marks):
    sessions_before = len(xcsh_json("list"))
    for number, name in enumerate(names):
        row = row and convert(row, name)
        request, new_marks = turn_with_a_call(name, number, project, row)
        marks = marks + new_marks
        assert_in_order(marks[:-1], request)
        assert "Continue." not in json.dumps(request.get("messages") or request.get("input"))
        row = row or xcsh_json("list")[0]
        assert_in_order(marks, xcsh_json("show", row["id"])["messages"])
    assert len(xcsh_json("list")) == sessions_before + len(names)


@pytest.mark.parametrize("name", OTHERS)
def test_xcsh_reads_a_session_with_calls_that_the_agent_wrote(name, project):
    turn_with_a_call(name, 1, project)
    (row,) = xcsh_json("list")
    assert (row["agent"], row["cwd"]) == (name.rstrip("12"), str(project))
    prompt, calling, result, answer = xcsh_json("show", row["id"])["messages"]
    assert said([prompt, calling, answer]) == ["prompt-1-mark", "before-1-mark", "answer-1-mark"]
    assert calling["content"][-1]["name"] in ("bash", "read")
    assert result["toolCallId"] == calling["content"][-1]["id"] and "output-1-mark" in said([result])[0]


def test_a_copy_lies_beside_claude_codes_own_sessions_even_in_a_deep_folder(project, monkeypatch):
    (deep := project / ("née 🙂 " * 12) / ("x" * 150)).mkdir(parents=True)
    monkeypatch.chdir(deep)
    take_turn("claude", "hello")
    (own,) = xcsh_json("list")
    copy = convert({"path": Builder().chat("a", "b").save(project / "source.jsonl")}, "claude")
    assert Path(copy["path"]).parent == Path(own["path"]).parent


def test_a_session_goes_from_pi_to_claude_code_to_codex_and_back(project):
    chain(["pi", "claude", "codex", "pi"], project, None, [])


@pytest.mark.parametrize("name", OTHERS[2:])
def test_a_session_goes_from_pi_to_another_agent_and_back(name, project):
    chain(["pi", name, "pi"], project, None, [])


@pytest.mark.parametrize("name", ["pi", *OTHERS])
def test_an_agent_resumes_an_untidy_history_whole(name):
    thinking = {"type": "thinking", "thinking": "private", "thinkingSignature": "foreign"}
    source = Builder("xcsh", title="Untidy").user("/usr/bin-mark is missing")
    source.reply(thinking, "before-mark", call("a|b", command="call-1"), call("lost", command="call-2"))
    source.result("a|b", "failure-mark", error=True).reply("cut", stop="error").reply("answer-mark")
    picture = {"type": "image", "mimeType": "image/png", "data": PIXEL}
    source.message("user", content=[text("<environment_context>own-mark</environment_context>"), picture])
    source.reply("seen-mark").user("<command-name>typed-mark</command-name>").reply("then-mark")
    row = convert({"path": source.user("unanswered-mark").save()}, name)
    request = take_turn(name, "new-mark", Reply("last-mark"), row=row)
    marks = ["bin-mark", "before-mark", "call-1", "call-2", "failure-mark", "no result was recorded"]
    marks += [
        "answer-mark",
        "own-mark",
        "seen-mark",
        "typed-mark",
        "then-mark",
        "unanswered-mark",
        "new-mark",
    ]
    assert_in_order(marks, request)
    assert '"data": "' in json.dumps(request) or ";base64," in json.dumps(request)
    assert_in_order([*marks, "last-mark"], xcsh_json("show", row["id"])["messages"])
    again = convert({"path": source.path}, name)
    assert (again["id"], again["title"]) == (row["id"], "Untidy")


@pytest.mark.parametrize("names", [["claude", "codex", "pi"], *([name] for name in OTHERS[2:])], ids="-".join)
def test_a_session_of_900_messages_arrives_whole(names, project):
    source, marks = Builder(), []
    for number in range(225):
        marks += [f"{kind}-{number}-long" for kind in ("prompt", "call", "output", "answer")]
        prompt, command, output, answer = marks[-4:]
        source.user(prompt).reply(call(f"c{number}", command=command)).result(f"c{number}", output)
        source.reply(answer)
    chain(names, project, {"path": source.save()}, marks)
