import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sessions import call, text
from xcsh.text import clean, first_line
from xcsh.view import cells, layout, markdown

HOSTILE = "a\x1b[2J\x1b]0;title\x07\x1b\r\x08\x9b\u202e\u2066\x00b"


def shown(message, columns=60, **options):
    return [cells.render(line, styled=False) for line in layout.message_lines(message, columns, **options)]


def test_cleaning_leaves_only_text():
    assert clean(HOSTILE) == "ab"
    assert clean("tab\there\nhalf \ud83d") == "tab\there\nhalf ?"
    assert first_line("\n \nfirst\u2028second") == "first"


def test_an_unterminated_escape_swallows_no_text():
    assert clean("before \x1b] after") == "before ] after"


@given(st.text("ab 語é\u0301😀", max_size=80), st.integers(2, 20))
def test_wrapping_loses_nothing_and_fits(words, columns):
    rows = cells.wrap([("bold", words[:7]), ("", ""), ("code", words[7:])], columns)
    texts = ["".join(part for _, part in row) for row in rows]
    assert "".join(texts) == words
    assert max(map(cells.width, texts)) <= columns
    assert cells.width(cells.clip(words, columns)) <= columns == cells.width(cells.pad(words, columns))


def test_markdown_styles_what_it_knows_and_leaves_the_rest():
    source = "# Title\n- a `b` **c** *d*\n2 * 3 * 4\n````\n```\n# code\n````\n# Again"
    assert list(markdown.parse(source)) == [
        [("bold", "Title")],
        [("", "• "), ("", "a "), ("code", "b"), ("", " "), ("bold", "c"), ("", " "), ("italic", "d")],
        [("", "2 * 3 * 4")],
        [("note", "````")],
        [("code", "```")],
        [("code", "# code")],
        [("note", "````")],
        [("bold", "Again")],
    ]


def test_tool_calls_fold_to_a_line_and_results_unfold_on_request():
    reply = {"role": "assistant", "content": [text("Looking."), call("c", command="ls\npwd")]}
    result = {"role": "toolResult", "content": [text("one\ntwo")]}
    assert shown(reply) == ["", "agent  Looking.", "       ▸ bash ls"]
    assert shown(result) == []
    assert shown(result | {"isError": True}) == ["         ✗ two"]
    assert shown(result, expanded=True) == ["       one", "       two"]


def test_summaries_and_endings_show_and_hidden_messages_do_not():
    assert shown({"role": "compactionSummary", "summary": "So far."})[1:] == [
        "note   Summary of the earlier turns",
        "       So far.",
    ]
    assert shown({"role": "assistant", "content": [], "stopReason": "aborted"}) == ["", "agent  Stopped"]
    assert (
        shown({"role": "custom", "content": "x", "display": False})
        == shown({"role": "system", "content": "x"})
        == []
    )


@pytest.mark.parametrize("columns", [1, 7, 20, 300])
def test_no_field_carries_a_control_code_to_the_screen(columns):
    messages = [
        {"role": "user", "content": HOSTILE},
        {
            "role": "assistant",
            "content": [text(HOSTILE), call("c", HOSTILE, command=HOSTILE, more=[{HOSTILE: 1}])],
        },
        {"role": "assistant", "content": None, "stopReason": "error", "errorMessage": HOSTILE},
        {"role": "bashExecution", "command": HOSTILE, "output": HOSTILE, "exitCode": HOSTILE},
        {"role": "fileMention", "files": [{"path": HOSTILE}]},
    ]
    lines = [
        line for m in messages for expanded in (False, True) for line in shown(m, columns, expanded=expanded)
    ]
    assert lines and all(line.isprintable() for line in lines)
