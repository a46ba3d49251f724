"""What line mode makes of pastes and long lines, and how it shows calls."""

import pytest

from tests.mock import Reply
from tests.sessions import Builder, call, messages_of, said, stored
from tests.terminals.test_everywhere import emacs

FIRST_LINES = ["!touch RAN", "1. fix the tests", "1", "/tmp/app.py:3: error", "/quit"]


@pytest.mark.parametrize("first", FIRST_LINES)
@pytest.mark.parametrize("end", ["\n", ""])
def test_a_paste_is_a_prompt_whatever_it_begins_with(user, mock, billing, project, first, end):
    user.say("xcsh", "\n> ").pane.paste(f"{first}\nand more{end}")
    if not end:
        user.expect("and more").pane.press("Enter")
    user.expect("ack 1\n> ")
    assert said(messages_of(stored()[0])) == [f"{first}\nand more", "ack 1"]
    assert not (project / "RAN").exists() and "Resumed" not in user.text()


@pytest.mark.parametrize("text", ["!touch RAN\nand more", "!touch RAN", "1. fix the tests\nand more"])
def test_a_paste_during_start_up_waits_for_enter(user, mock, billing, project, text):
    user.say("until [ -e go ]; do sleep 0.05; done; xcsh", "xcsh").pane.paste(f"{text}\n")
    user.expect(text)
    (project / "go").touch()
    user.expect("Not sent", f"{text}\n> ")
    assert not mock.requests
    user.say("", "ack 1\n> ")
    assert said(messages_of(stored()[0])) == [text, "ack 1"]
    assert not (project / "RAN").exists()


def test_a_paste_into_the_picker_is_only_searched_for(user, billing):
    user.say("xcsh -r", "q: ").pane.paste(":rm 1\n1\n")
    user.expect("0 of 1", "q: ")
    assert billing.path.exists()


def test_a_line_that_the_terminal_cut_is_not_sent(user, mock):
    user.say("xcsh", "\n> ").pane.paste("word " * 1000 + "\nand more\n")
    user.expect("Nothing was sent", "/edit", "\n> ").say("short", "ack 1\n> ")
    assert said(messages_of(stored()[0])) == ["short", "ack 1"]


@pytest.mark.parametrize("shell", ["in-shell", "in-eshell"])
def test_emacs_shells_send_a_long_line_whole(mock, shell):
    end = "comint-send-eof" if shell == "in-shell" else "eshell-send-eof-to-process"
    emacs(
        rf'({shell}) (enter "xcsh") (await "\n> ") (enter (make-string 9000 ?x)) (await "ack 1\n> ")',
        f'({end}) (await "To resume")',
    )
    assert said(messages_of(stored()[0])) == ["x" * 9000, "ack 1"]


def test_a_failure_stands_under_its_own_call_live_and_on_opening(user, mock):
    commands = ["echo one", "echo broken >&2; false", "echo three"]
    mock.script.append(Reply(calls=[("bash", {"command": command}) for command in commands]))
    in_order = ["agent  ▸ bash echo one", "bash echo broken", "✗ broken", "bash echo three", "ack 2", "\n> "]
    user.say("xcsh --yes", "\n> ").say("go", *in_order).say("/quit", "$ ").say("xcsh -c", *in_order)


def test_a_call_after_thinking_is_the_agents(user):
    thought = {"type": "thinking", "thinking": "hm"}
    Builder().user("look").reply(thought, call("c", "read", path="a.py"), stop="toolUse").save()
    user.say("xcsh -c", "you    look", "agent  ▸ read a.py")


def test_long_output_of_a_command_is_folded_until_expanded(user, mock):
    user.say("xcsh", "\n> ").say("!seq 101 200", "94 earlier lines", " 200\n> ")
    assert " 150\n" not in user.text()
    user.say("/expand", " 101\n", " 150\n", " 200\n")


def test_an_approval_is_whole_and_says_how_long_it_is(user, mock):
    steps = [f"echo {number}" for number in range(60)]
    mock.script.append(Reply(calls=[("bash", {"command": "\n".join(["touch X", *steps])})]))
    user.say("xcsh", "\n> ").say("go", "bash (61 lines)", "│ touch X", *steps, "the 62 lines above")


def test_several_lines_sent_from_emacs_are_one_prompt(mock, project):
    emacs(r'(in-shell) (enter "xcsh") (await "\n> ") (enter "!touch RAN\nand more") (await "ack 1")')
    assert said(messages_of(stored()[0]))[0] == "!touch RAN\nand more"
    assert not (project / "RAN").exists()


def test_the_terminal_still_edits_the_line_after_a_paste(user, mock):
    user.say("xcsh", "\n> ").pane.paste("one\ntwo\n")
    user.expect("ack 1\n> ").say("wrong\x15right", "ack 2\n> ")
    assert said(messages_of(stored()[0]))[-2] == "right"
