"""The reader's heading, hints, help and calls, as they are drawn."""

import re

from tests.sessions import Builder, call, text
from tests.ui.window import reading_window


def with_call(name, **arguments):
    builder = Builder(cwd="/srv/shop").user("go").reply(call("c", name, **arguments), stop="toolUse")
    return reading_window(builder.result("c", "ok", name).reply("Done."))


def test_the_heading_names_the_agent_and_the_folder():
    assert re.fullmatch("A title · pi · /srv/shop +4/4", with_call("bash", command="ls").lines[0])


def test_the_hints_take_one_row_and_keep_the_way_out():
    window = with_call("bash", command="ls").press("up", "up")
    assert "Enter resume   Tab expand   c copy   / find   F1 keys   q back" in window.lines[-1]
    assert not window.lines[-2]
    assert "F1 keys   q back" in window.resize(40, 24).lines[-1]
    assert "Copied.   " in window.press("c").lines[-1]


def test_help_offers_more_only_while_there_is_more():
    window = with_call("bash", command="ls").press("f1").shows("Keys of the reader", "Reading", "PgDn more")
    window.press("page down", "page down").shows("undo the last change", without=["PgDn more"])
    window.resize(80, 60).shows("Typing", without=["PgDn more"])
    assert re.search("Enter +resume", window.text)


def test_a_folded_call_names_its_file_from_the_sessions_folder():
    with_call("read", path="/srv/shop/src/a.py").shows("▸ read src/a.py")
    with_call("read", path="/srv/shopping/a.py").shows("▸ read /srv/shopping/a.py")
    with_call("bash", command="/srv/shop/run").shows("▸ bash /srv/shop/run")


def test_a_diff_has_no_made_up_numbers_and_a_blank_line_after_it():
    window = with_call("edit", path="a.py", oldText="old\n", newText="new\n").press("ctrl o")
    lines = [line.strip() for line in window.shows(without=["@@"]).lines]
    assert lines[lines.index("-old") :][:4] == ["-old", "+new", "", "Done."]


def test_calls_stay_one_group_however_far_into_a_turn_they_come():
    builder = Builder().user("go")
    for number in range(12):
        name, words = ("bash", [text(f"Step {number}.")]) if number < 4 else ("read", [])
        builder.reply(*words, call(f"c{number}", name, path="a.py"), stop="toolUse")
        builder.result(f"c{number}", "ok", name)
    reading_window(builder.reply("Done.")).shows("Step 3.", "read ×8")
