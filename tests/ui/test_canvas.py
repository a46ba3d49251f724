import random

import pytest
import urwid

from xcsh.ui.canvas import LinesCanvas
from xcsh.ui.tty import fitted

PIECES = ["word", " ", "", "▸", "界", "e\u0301", "👍🏽", "☰", "का", "\u00ad", "\t", "\x07", "x" * 30]


@pytest.fixture(autouse=True)
def utf8():
    with urwid.util.set_temporary_encoding("utf-8"):
        yield


def some_line(chance):
    return [
        (chance.choice(["", "", "bold", "note"]), "".join(chance.choices(PIECES, k=chance.randrange(3))))
        for _ in range(chance.randrange(5))
    ]


def styled_bytes(canvas):
    return [[(style or None, byte) for style, _, run in row for byte in run] for row in canvas.content()]


def test_a_line_is_drawn_as_urwids_text_would_draw_it():
    chance = random.Random(1)
    for _ in range(500):
        line, columns = some_line(chance), chance.randrange(1, 50)
        text = urwid.Text(fitted(line, columns) or "", wrap="clip").render((columns,))
        assert styled_bytes(LinesCanvas([line], columns)) == styled_bytes(text), (line, columns)


def test_it_can_be_trimmed_on_every_side_and_restyled():
    canvas = urwid.CompositeCanvas(LinesCanvas([[("", text)] for text in ("abcd", "efgh", "ijkl")], 4))
    canvas.pad_trim_top_bottom(-1, -1)
    assert canvas.text == [b"efgh"]
    canvas.pad_trim_left_right(-1, -1)
    canvas.fill_attr_apply({"": "bold"})
    assert list(canvas.content()) == [[("bold", None, b"fg")]]


def test_an_old_encoding_leaves_out_marks_that_have_no_width():
    with urwid.util.set_temporary_encoding("latin-1"):
        canvas = LinesCanvas([[("", "cafe\u0301 é界")], [("bold", "\u200b")]], 9)
        assert canvas.text == [b"cafe \xe9?  ", b" " * 9]
