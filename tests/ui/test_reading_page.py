"""The reader's keys, on the screen for reading only."""

import pytest
import urwid.testing

from tests.long_session import CODE, FOUND, FOUND_AGAIN, long_session
from tests.sessions import Builder, call
from tests.ui.window import reading_window

HOSTILE = "a\x1b[2Jb\x1b]52;c;AAAA\x07c\u202ed\x00e\x9bf\ud800g 👩‍👩‍👧 🇩🇪 ❤️ 語e\u0301\tz\r"


@pytest.fixture
def long():
    return reading_window(long_session())


def reads(count, failing=None):
    builder = Builder().user("look")
    for number in range(count):
        builder.reply(call(f"c{number}", "read", path=f"m{number}.py"), stop="toolUse")
        builder.result(f"c{number}", f"body of {number}", "read", error=number == failing)
    return builder.reply("Done.")


def test_find_marks_and_highlights_and_steps_around(long):
    long.press("/", *"WEBHOOK", "enter").shows(f"▌{FOUND_AGAIN}", "404/901")
    assert long.styled("match") == ["webhook"]
    long.press("N").shows(f"▌{FOUND}", "202/901").press("N").shows(f"▌{FOUND_AGAIN}", "other end")


def test_find_says_when_there_is_no_match_or_only_one(long):
    before = long.lines[1:-2]
    assert long.press("/", *"walrus", "enter").shows("No match.").lines[1:-2] == before
    long.press("/", *"gateway", "enter", "n").shows("The only match.")


@pytest.mark.parametrize(
    ("stored", "typed"), [("Größe", "größe"), ("ｗａｌｒｕｓ", "walrus"), ('é "a/b"', '"a/b"')]
)
def test_find_folds_case_and_form(stored, typed):
    window = reading_window(Builder().chat(stored, "reply"))
    window.press("/", *typed, "enter").shows(f"▌{stored}")


def test_esc_stops_a_search_and_a_key_typed_ahead_waits_for_one(long):
    urwid.testing.press(long.view, long.size, "/", *"gateway", "enter")
    assert long.reader.search_on(0) == 0
    long.press("esc").shows(without=[FOUND])
    assert not long.view.done
    urwid.testing.press(long.view, long.size, "N", "c")
    assert long.copied == [FOUND]


def test_prompts_and_the_ends_are_a_key_away(long):
    long.press("meta <").shows("▌Check module 1.", "1/901").press("{").shows("No earlier prompt.")
    long.press("}").shows("▌Check module 5.", "5/901").press("meta >").shows("901/901", without=["▌"])


def test_paging_passes_every_line_and_ends_by_following():
    window = reading_window(Builder().chat("count", "\n".join(f"- n{n}." for n in range(200))))
    for key in ("page up", "page down"):
        seen = window.text + "".join(window.press(key).text for _ in range(12))
        assert all(f"n{n}." in seen for n in range(200))
    assert window.reader.follows


def test_a_rule_stands_where_the_context_was_cut(long):
    long.press("/", *"were checked", "enter").shows("╌╌ Compacted", "is fine")


def test_an_edit_expands_by_itself_to_a_coloured_diff(long):
    long.press("(", "(").shows("▌▸ edit worker.py +3 −1").press("tab").shows("▌▾ edit", "▸ read")
    assert "-sleep(1)" in long.styled("removed") and "+log(wait)" in long.styled("added")
    long.press("down", "tab").shows("▌▸ edit", without=["log(wait)"])


def test_copying_gives_the_stored_text(long):
    long.press("(", "c", "up", "c", "up", "c")
    code, message, diff = long.copied
    assert (code, message) == (CODE, f"It now waits:\n\n```python\n{CODE}```\n\nThat is all.")
    assert "-sleep(1)\n+wait = backoff(n)" in diff


def test_repeated_calls_group_and_open_step_by_step():
    window = reading_window(reads(5)).shows("▸ read ×5  m0.py, m1.py", without=["read m3.py"])
    window.press("tab").shows("▾ read ×5", "▸ read m3.py", without=["body"])
    window.press("down", "down", "tab").shows("body of 1", without=["body of 0"])


def test_a_failure_is_not_hidden_in_a_group_and_stands_under_its_call():
    lines = [line.strip() for line in reading_window(reads(7, failing=3)).lines]
    assert lines[lines.index("▸ read m3.py") + 1] == "✗ body of 3"


def test_expanding_everything_keeps_the_marked_block_in_its_place(long):
    row = long.press("{", "{", "{").lines.index(marked := next(line for line in long.lines if "▌" in line))
    assert long.press("ctrl o").shows("pass").lines[row] == marked
    assert long.press("ctrl o").shows(without=["pass"]).lines[row] == marked


def test_the_wheel_scrolls_and_at_the_end_follows_again(long):
    end = long.lines[1:-2]
    assert long.click(20, 5, button=4).lines[1:-2] != end
    assert long.click(20, 5, button=5).lines[1:-2] == end
    assert long.reader.follows


def test_a_long_table_lines_up_to_its_end():
    table = "| name | n |\n|---|---|\n" + "".join(f"| {'x' * (n % 9 + 1)} | {n}. |\n" for n in range(70))
    window = reading_window(Builder().chat("list", table), (80, 90))
    assert len({line.index(".") - len(line.split()[-1]) for line in window.lines if "x " in line}) == 1
    window.shows(without=["|"])


@pytest.mark.parametrize("size", [(1, 1), (2, 2), (9, 3), (20, 4), (39, 5), (80, 24), (500, 150)])
def test_hostile_text_and_every_key_are_safe_in_any_window(size):
    builder = (
        Builder().user(HOSTILE).reply(f"{HOSTILE}\n```\n{HOSTILE}\n```", call("c", HOSTILE, path=HOSTILE))
    )
    window = reading_window(builder.result("c", HOSTILE, error=True), size)
    keys = [
        "ctrl o",
        "up",
        "up",
        "page up",
        "page down",
        "(",
        "tab",
        "{",
        "/",
        "z",
        "enter",
        "n",
        "c",
        "f1",
        "x",
    ]
    for key in keys:
        assert len(window.press(key).lines) == size[1]
        assert not set(window.text) & set("\x1b\x07\x00\x9b\u202e\r\t")
    window.click(0, 0).click(0, size[1] - 1, button=4).resize(80, 24).shows("語")


def test_an_empty_session_takes_every_key():
    window = reading_window(Builder())
    window.press("up", "down", "page up", "page down", "meta <", "(", "}", "tab", "ctrl o", "c")
    window.shows("Nothing to copy.").click(3, 3).click(3, 3, button=5)
