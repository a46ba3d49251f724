"""Commands reach what the reader's keys do: in line mode, in Emacs's shell, and on the screen."""

import re

from tests.long_session import CODE, long_session
from tests.sessions import Builder, messages_of, said
from tests.terminals.test_everywhere import emacs


def test_search_land_step_expand_and_copy_in_a_long_session(user, tmux):
    long_session().save()
    user.say("xcsh -r", "q: ").say("gateway", "1 of 1", "q: ")
    user.say("1", "Why do we lose events?", "▌The [[gateway]] answers", "[202/", "Resumed session\n> ")
    user.say("/find webhook", "no [[webhook]] retry", "[404/", "\n> ")
    user.say("/next", "[202/", "Again from the other end.\n> ").say("/prev", "[404/", "\n> ")
    user.say("/next code", "▌▸ edit worker.py +3 −1", "\n> ")
    user.say("/expand", "-sleep(1)", "+sleep(wait)", "\n> ")
    user.say("/next code", "▌def backoff", "\n> ").say("/copy this", "Copied 2 lines.\n> ")
    assert tmux("show-buffer") == CODE
    user.say("/prev prompt", "▌Use it.", "\n> ").say("/next block", "▌▾ edit", "\n> ")
    user.say("/next nonsense", "Usage: /next [match|prompt|code|block|page]")


def test_the_same_in_emacs_shell_where_a_copy_is_printed_raw():
    long_session().save()
    *_, last = emacs(
        '(in-shell) (enter "xcsh -r") (await "or q: ") (enter "gateway") (await "or q: ")',
        r'(enter "1") (await "Resumed session\n> ") (enter "/find webhook") (await "[404/")',
        '(enter "/next code") (await "edit worker.py") (enter "/expand") (await "+log(wait)")',
        '(enter "/next code") (await "def backoff") (enter "/copy this") (await "raw text")',
    )
    assert "[[gateway]]" in last and f"{CODE}(No clipboard" in last


def test_the_same_commands_work_on_the_screen(tmux):
    long_session().save()
    pane = tmux.pane("xcsh -c").shows("is fine")
    pane.send("/find webhook").shows("404/").send("/prev").shows("202/", "gateway")
    pane.send("/next code").shows("edit worker.py").send("/expand").shows("+log(wait)")
    pane.send("/next code").shows("▌def backoff").send("/copy this").shows("Copied 2 lines.")
    assert tmux("show-buffer") == CODE


def test_reading_pages_on_and_comes_back_to_the_same_list(user, billing):
    path = long_session().save()
    before = path.read_bytes()
    user.say("xcsh -r", "q: ").say("gateway", "1 of 2", "q: ").say(":read 1", "[[gateway]]", "[202/", "q: ")
    user.say("", "/copy this]", "q: ").say("/prev page", "/copy this]", "q: ").say("?", "back to the list")
    landed, later, back = map(int, re.findall(r"\[(\d+)/", user.text()))
    assert landed < later > back
    user.say("q", "1 of 2", "Payments review", "q: ").say(":read 1", "q: ").say("y", "Resumed session")
    assert path.read_bytes() == before


def test_a_hit_on_another_branch_is_shown_without_moving_there(user, mock):
    builder = Builder().chat("start", "ok", "try zebras", "They bite.")
    builder.user("try horses")
    builder.entries[-1]["parentId"] = builder.entries[-4]["id"]
    builder.reply("They do not.").save()
    user.say("xcsh -r", "q: ").say("zebras", "1 of 1", "q: ")
    user.say("1", "try [[zebras]]", "3/4 on another branch", "\n> ").say("go on", "ack 1\n> ")
    assert "horses" in str(mock.requests) and "zebras" not in str(mock.requests)


def test_the_pager_gets_the_transcript_and_the_editor_writes_a_prompt(user, mock, billing):
    user.say("""PAGER='tr a-z A-Z <' EDITOR='echo !touch RAN >' xcsh -c""", "\n> ")
    user.say("/pager", "THEY ARE SPLIT.", "\n> ").say("/edit", "Not sent", "!touch RAN\n> ")
    user.say("", "ack 1\n> ")
    assert said(messages_of(billing.path))[-2:] == ["!touch RAN", "ack 1"]


def test_the_pager_and_the_editor_open_by_command_on_the_screen(tmux, billing, project):
    pane = tmux.pane("""PAGER='cat >paged' EDITOR='echo written >' xcsh -c""").shows("They are split.")
    pane.send("/pager").send("/edit").shows("> written")
    assert "They are split." in (project / "paged").read_text()
