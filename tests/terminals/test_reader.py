"""Landing on a hit and reading on from it, in tmux and in Emacs's term."""

import base64
import re
import shlex
import sys

import pytest

from tests.conftest import need
from tests.long_session import CODE, FOUND, FOUND_AGAIN, long_session
from tests.sessions import Builder, call
from tests.sources import claude_store
from tests.terminals.tmux import eventually

SMALL = (80, 24)


@pytest.fixture
def payments():
    builder = long_session()
    builder.save()
    return builder


def search(tmux, query, size=SMALL):
    pane = tmux.pane("xcsh -r", size=size).shows("Esc cancel").type(query)
    return pane.shows(f"> {query}", "1 of ", without=["searching", "indexing", "reading"])


def wheel(pane, direction, row=5):
    return pane.type(f"\x1b[<{64 if direction == 'up' else 65};20;{row}M")


def test_search_land_step_expand_and_copy_in_tmux(tmux, payments, home):
    pane = search(tmux, "webhook retry").record(home / "sent").press("Enter")
    pane.matches("▌.*webhook").matches(r"^── \d+/\d{3} ")
    if FOUND not in pane.screen():
        pane.press("M-p")
    assert "\x1b[1;4mwebhook" in pane.shows(f"▌{FOUND}").screen("-e")
    pane.press("M-n").shows(f"▌{FOUND_AGAIN}").press("M-)").shows("▌▸ edit worker.py +3 −1")
    pane.press("M-t").shows("-sleep(1)", "+log(wait)").press("M-)").shows("▌```python")
    pane.press("M-w").shows("Copied 2 lines.")
    assert tmux("show-buffer") == CODE
    eventually(lambda: b"\x1b]52;c;" + base64.b64encode(CODE.encode()) in (home / "sent").read_bytes())


def test_search_land_step_expand_and_copy_through_the_keymaps_of_emacs(tmux, payments):
    need("emacs")
    start = '(progn (switch-to-buffer (make-term "t" "xcsh" nil "-r")) (term-char-mode))'
    quiet = "(setq native-comp-deferred-compilation nil)"
    pane = tmux.pane(f"emacs -Q -nw --eval {shlex.quote(quiet)} --eval {shlex.quote(start)}")
    pane.shows("1 of 1").type("gateway webhook").shows("> gateway webhook", "429")
    pane.press("M-r").shows(f"▌{FOUND}", "back").press("M-q").shows("> gateway webhook")
    pane.press("Enter").shows(f"▌{FOUND}", "to the end")
    pane.press("M-s").shows("Find:").type("webhook").shows("Find: webhook").press("Enter").shows(
        f"▌{FOUND_AGAIN}"
    )
    pane.press("M-p").shows(f"▌{FOUND}").press("M-n").shows(f"▌{FOUND_AGAIN}")
    pane.press("M-{").shows("▌Did that help?").press("M-.").shows(f"▌{FOUND_AGAIN}")
    pane.press("M-,").shows("▌Did that help?").press("M-}").shows("▌Check module")
    pane.press("M-)").shows("▌▸ edit worker.py").press("M-t").shows("+log(wait)")
    pane.press("M-)").shows("▌```python").press("M-(").shows("▌▾ edit").press("M-)").shows("▌```python")
    pane.press("M-w").shows("xcsh-copy").matches(r"f backoff\(attempt\):\n +return min")
    pane.close()


def test_the_twins_for_the_pager_and_the_editor_get_through_emacs(tmux, payments):
    need("emacs")
    start = '(progn (switch-to-buffer (make-term "t" "xcsh" nil "-c")) (term-char-mode))'
    quiet = "(setq native-comp-deferred-compilation nil)"
    programs = "EDITOR='echo edited >' PAGER='exit 7;'"
    pane = tmux.pane(f"{programs} emacs -Q -nw --eval {shlex.quote(quiet)} --eval {shlex.quote(start)}")
    pane.shows("Resumed").press("M-e").shows("> edited").press("M-m").shows("status 7")
    pane.press("M-<").shows("Check module 1.").press("M->").shows("Resumed").close()


def test_reading_only_goes_back_to_the_same_query_and_row(tmux):
    for name in ("First", "Second", "Third"):
        Builder(title=name).chat("about walruses", f"{name} answer.").save()
    pane = tmux.pane("xcsh -r").shows("3 of 3").type("walrus").shows("> walrus", "3 of 3").press("Down")
    pane.matches("^▸ Second").press("M-r").shows("Second answer.", "q back", without=["3 of 3"])
    pane.press("Escape").shows("> walrus").matches("^▸ Second").press("M-r").shows("q back")
    pane.press("Enter").shows("Second answer.", "Second · ")


def test_a_hit_on_another_branch_is_shown_and_the_leaf_stays(tmux):
    builder = Builder(title="Forked").chat("start", "Started.", "try walruses", "No luck there.")
    builder.at(2).chat("try seals", "Seals work.").save()
    pane = (
        search(tmux, "walruses").press("Enter").shows("▌try walruses", "── another branch", without=["Seals"])
    )
    pane.press("M->").shows("Seals work.", without=["walruses", "── another branch"]).send("/quit").ends_with(
        0
    )
    assert builder.path.read_bytes() == builder.bytes()


def test_a_hit_in_a_tools_output_is_unfolded(tmux):
    builder = Builder().user("look")
    for number in range(4):
        builder.reply(call(f"c{number}", "read", path=f"{number}.txt"), stop="toolUse")
        builder.result(
            f"c{number}", "hay\n" * 200 + ("a walrus\n" if number == 2 else "") + "hay\n" * 99, "read"
        )
    builder.reply("Done.").save()
    search(tmux, "in:tools walrus").press("Enter").shows("▌a walrus", "to the end")


def test_a_hit_deep_in_a_long_message_is_in_view(tmux):
    Builder().chat("talk", "hay and straw " * 3000 + "one walrus " + "hay and straw " * 3000).save()
    search(tmux, "walrus").press("Enter").shows("to the end").matches("▌.*walrus")


def test_the_wheel_scrolls_and_a_click_marks(tmux, payments):
    pane = tmux.pane("xcsh -c", size=SMALL).shows("Resumed").type("x").shows("> x")
    wheel(wheel(pane, "up"), "up").shows("to the end", without=["Resumed"])
    row, text = next((row, line) for row, line in enumerate(pane.lines(), 1) if "Check" in line)
    pane.type(f"\x1b[<0;20;{row}M\x1b[<0;20;{row}m").shows(f"▌{text[7:]}")
    wheel(wheel(wheel(pane, "down"), "down"), "down").shows("Resumed", without=["to the end"])
    pane.type("y").shows("> xy")


def test_a_click_and_the_wheel_choose_in_the_picker(tmux, webhooks):
    pane = tmux.pane("xcsh -r").shows("2 of 2").press("Down", "Up").type("\x1b[<0;9;4M\x1b[<0;9;4m")
    pane.matches("^▸ Billing").shows("They are split.")
    wheel(pane, "up", row=4).matches("^▸ Webhook").press("Enter").shows("drops them", "Resumed")


@pytest.mark.parametrize("size", [(200, 50), (80, 24), (40, 10)])
@pytest.mark.parametrize("command", ["xcsh -r", "xcsh -c"])
def test_urwid_draws_what_the_first_frame_showed(tmux, webhooks, home, held_urwid, command, size):
    tmux.pane("xcsh search --all loop").shows("Webhook").at_prompt()  # or the heading tells of indexing
    pane = tmux.pane(f"{held_urwid} {command}", size=size)
    first = pane.shows("Webhook").until(lambda: len(pane.lines()) == size[1]).lines()
    (home / "shop/go").touch()
    pane.type("x").shows("> x").press("BSpace").shows(without=["> x"])
    eventually(lambda: pane.lines() == first, lambda: "\n".join(first) + "\n" + pane.screen())


def test_a_hit_in_another_agents_session_is_read_in_place(tmux, home):
    claude_store.write("count the carts", "wc -l", "12", "There are twelve.")
    pane = tmux.pane(f"PATH={home}/none {sys.executable} -m xcsh -r").shows("1 of 1").type("twelve")
    pane.shows("> twelve").press("M-r").shows("▌There are twelve.", "q back").press("q").shows("> twelve")
    pane.press("Enter").shows("▌There are twelve.", "read only")


def test_commands_step_on_from_the_marked_block(tmux, payments):
    pane = tmux.pane("xcsh -c").shows("Resumed").send("/find webhook").shows(f"▌{FOUND_AGAIN}")
    pane.send("/prev").shows(f"▌{FOUND}").send("/next").shows(f"▌{FOUND_AGAIN}")
    pane.send("/next code").shows("▌▸ edit").send("/expand").shows("+log(wait)")


@pytest.mark.parametrize("setting", ["NO_COLOR=1", "LANG=C"])
def test_the_mark_and_the_match_show_without_colours_or_symbols(tmux, payments, setting):
    pane = tmux.pane(f"{setting} xcsh -c").shows("Resumed").press("M-s").send("gateway")
    assert re.search(r"\x1b\[(1;)?4m.*gateway", pane.matches(r"[▌|]The gateway").screen("-e"))
    pane.press("M-)", "M-t").matches(r"[▌|][▾v] edit worker.py \+3 [−-]1").shows("+log(wait)")
    assert pane.screen().isascii() == (setting == "LANG=C")
