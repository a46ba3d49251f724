"""Line mode does every job of the screen, and sends no escape code."""

import re

from tests.conftest import xcsh_json
from tests.mock import Reply
from tests.sessions import Builder, messages_of, said, stored


def test_a_number_opens_a_row_of_the_welcome_list(user, billing, webhooks):
    Builder(title="wipe\x1b[2J me").chat("one", "two").save()
    user.say("TERM=xterm xcsh --plain", "1  wipe me", "3  Billing refactor", "\n> ")
    user.say("3", "They are split.", "Resumed session\n> ").pane.press("C-d").ends_with(0)


def test_the_picker_pages_searches_and_previews(user, billing, home):
    Builder(cwd=home / "blog").chat("elsewhere", "ok").save()
    for number in range(20):
        Builder().chat(f"topic {number}", "ok").save()
    user.say("xcsh -r", "21 of 21", " 15  topic 5", "q: ").say("", " 16  topic 4", " 21  Billing", "q: ")
    user.say(":back", "  1  topic 19", "q: ").say(":all", "22 of 22", "q: ").say("?", "in:tools", "q: ")
    user.say("99", "There is no row 99", "q: ").say("nonesuch", "Nothing matches", "q: ")
    user.say("invoices", "1 of 22", "split the invoices", "q: ").say(":show 1", "They are split.", "q: ")
    user.say("1", "Resumed session")
    assert max(len(line) for line in user.text().split("\n") if "q: " not in line) < 80


def test_the_picker_renames_pins_deletes_and_undoes(user, billing, webhooks):
    user.say("xcsh -r", "q: ").say(":rename 2 Two words", "Two words", "Renamed", "q: ")
    user.say(":pin 2", "1  Two words", "Pinned", "q: ").say(":rm 2", "1 of 1", "trash", "q: ")
    assert not webhooks.path.exists()
    user.say(":undo", "2 of 2", "q: ").say("q", "No session selected").pane.ends_with(0)
    assert [row["title"] for row in xcsh_json("list")] == ["Two words", "Webhook retries"]


def test_the_picker_hands_off(user, webhooks, config_dir):
    (config_dir / "config.toml").write_text('[handoff]\npi = ["echo", "handed", "{path}"]\n')
    user.say("xcsh -r", "q: ").say(":open 1", f"handed {webhooks.path}").pane.ends_with(0)


def test_a_tool_runs_only_after_a_yes(user, mock, project):
    mock.script += [Reply(calls=[("bash", {"command": f"touch {name}"})]) for name in ("no", "yes")]
    user.say("xcsh", "\n> ").say("go", "│ touch no", "session.\n> ")
    user.say("n", "│ touch yes", "session.\n> ").say("y", "ack 3\n> ")
    assert [path.name for path in project.iterdir()] == ["yes"]
    assert "> \n" not in user.text()


def test_lines_typed_during_a_reply_steer_or_follow_up(user, mock):
    mock.script.append(Reply("half", hold=True))
    user.say("xcsh", "\n> ").say("go", "half").say("/later last", "Queued").say("steer", "Queued")
    mock.release()
    user.expect("ack 3\n> ")
    assert said(messages_of(stored()[0])) == ["go", "half", "steer", "ack 2", "last", "ack 3"]


def test_ctrl_c_stops_the_reply_and_gives_back_what_was_queued(user, mock):
    mock.script.append(Reply("half", hold=True))
    user.say("xcsh", "\n> ").say("go", "half").say("steer", "Queued").pane.press("C-c")
    user.expect("^C\n", "Stopped", "Not sent", "steer\n> ").say("/name Kept", "Kept\n> ").say("", "ack 2\n> ")
    assert said(messages_of(stored()[0])) == ["go", "half", "steer", "ack 2"]
    user.pane.press("C-c").ends_with(130)


def test_a_paste_is_one_prompt(user, mock):
    user.say("xcsh", "\n> ").pane.paste("one\n!echo two\nthree\n")
    user.expect("ack 1\n> ")
    assert said(messages_of(stored()[0])) == ["one\n!echo two\nthree", "ack 1"]


def test_every_command_that_asks_takes_a_number(user, mock, billing, webhooks):
    user.say("xcsh -c", "\n> ").say("/thinking", "q: ").say("5", "Thinking: high\n> ")
    user.say("/model", "q: ").say("nonesuch", "Nothing matches", "q: ").say("claude/two", "q: ")
    number = re.findall(r"(\d+)  claude/two", user.text())[-1]
    user.say(number, "Model: claude/two\n> ").say("more", "ack 1\n> ")
    user.say("/tree", "q: ").say("2", "Moved", "\n> ")
    user.say("/fork", "q: ").say("1", "Forked session", "Not sent", "why do we lose events?\n> ")
    user.say("", "ack 2\n> ").say("/resume", "q: ").say("q", "> ").say("/resume", "q: ")
    user.say("billing", "q: ").say("1", "They are split.", "Resumed session")
    assert said(messages_of(stored()[0])) == ["why do we lose events?", "ack 2"]


def test_the_questions_at_start_up_take_a_number(user, home, project):
    (home / "blog").mkdir()
    other = Builder(cwd=home / "blog").chat("draft a post", "Drafted.")
    other.save()
    user.say(f"xcsh -r {other.id}", "q: ").say("1", "Working in", "~/blog", "\n> ").say("/quit", "$ ")
    user.say("xcsh -r ./new.jsonl", "does not exist", "q: ").say("1", "Started a new session")
    assert (project / "new.jsonl").exists()


def test_copy_goes_to_tmux_or_else_prints_the_raw_text(user, tmux):
    Builder().chat("how?", "Use **bold**.").save()
    user.say("xcsh -c", "\n> ").say("/copy", "Copied 1 line.\n> ").say("/quit", "$ ")
    assert tmux("show-buffer") == "Use **bold**."
    user.say("env -u TMUX xcsh -c", "\n> ").say("/copy", "\nUse **bold**.\n", "raw text")
