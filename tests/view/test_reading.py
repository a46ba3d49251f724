"""The reader's model, over sessions that are made up at random."""

import urwid
from hypothesis import given
from hypothesis import strategies as st

from tests.sessions import Builder, call
from xcsh import terminal
from xcsh.session import records
from xcsh.session.load import load
from xcsh.text import clean
from xcsh.view import cells, jumps
from xcsh.view.blocks import Key, Spoken, Unit
from xcsh.view.reading import Reading

BITS = [
    "word ",
    "語",
    "\n",
    "\n\n",
    "```\n",
    "\n~~~py\n",
    "  ",
    "| a | b |\n",
    "|-|-|\n",
    "x" * 2500,
    "line\n" * 31,
]
TEXTS = st.lists(st.sampled_from(BITS), max_size=8).map("".join)
KINDS = ["prompt", "reply", "thought", "read", "read", "read", "failure", "edit", "shell", "compaction"]
STEPS = st.lists(st.tuples(st.sampled_from(KINDS), TEXTS), max_size=12)


def reading_of(steps):
    builder = Builder().user("start")
    for number, (kind, text) in enumerate(steps):
        if kind == "prompt":
            builder.user(text)
        elif kind == "reply":
            builder.reply(text)
        elif kind == "thought":
            builder.reply({"type": "thinking", "thinking": text}, "So.")
        elif kind == "shell":
            builder.message("bashExecution", command="make", output=text, exitCode=0)
        elif kind == "compaction":
            builder.add("compaction", summary=text, firstKeptEntryId=builder.leaf)
        else:
            name = "edit" if kind == "edit" else "read"
            builder.reply(call(f"c{number}", name, path="a.py", oldText="old", newText=text), stop="toolUse")
            builder.result(f"c{number}", text, name, error=kind == "failure")
    return Reading.of_branch(load(str(builder.save())))


def ink(text):
    return "".join(text.split())


@given(STEPS, st.lists(st.integers(0, 99), max_size=6), st.booleans())
def test_walking_either_way_gives_the_same_blocks_whatever_is_folded(steps, toggled, expanded):
    reading = reading_of(steps)
    if expanded:
        reading.toggle_all()
    for number in toggled:
        blocks = list(reading.walk(None, 1))
        reading.toggle(blocks[number % len(blocks)])
    blocks = list(reading.walk(None, 1))
    keys = [block.key for block in blocks]
    assert keys == sorted(set(keys))
    assert list(reading.walk(None, -1)) == blocks[::-1]
    for at, block in enumerate(blocks):
        assert reading.nearest(block.key) == block
        assert next(reading.walk(block.key, 1), None) == next(iter(blocks[at + 1 :]), None)


@given(TEXTS)
def test_no_stored_text_is_lost_from_the_pieces(text):
    content = [{"type": "text", "text": text}]
    for message in (
        *({"role": role, "content": content} for role in ("user", "assistant", "toolResult")),
        {"role": "assistant", "content": [{"type": "thinking", "thinking": text}]},
        {"role": "bashExecution", "output": text},
    ):
        blocks = Unit(0, [Spoken(message)]).blocks(lambda fold: True)
        assert ink("".join(block.text for block in blocks)).removeprefix("$") == ink(text)


@given(STEPS)
def test_stepping_through_matches_reaches_every_block_with_the_word(steps):
    reading = reading_of(steps)
    reading.look_for(["word"])
    units = range(len(reading))
    wanted = [block.key for number in units for block in reading.unfolded(number) if "word" in block.text]
    here = Key(0, -2)
    for key in wanted + wanted[:1]:
        here = next(filter(None, jumps.to_match(reading, here, 1))).key
        assert here == key


def test_our_widths_are_urwids_for_what_we_draw():
    urwid.set_encoding("utf-8")
    texts = [
        "…▸─·•│✓✗−┼▾▌╌×",
        "日本語 한국어 ｗｉｄｅ ｶﾅ",
        "e\u0301 ñ ß Ω я",
        "👩‍👩‍👧 👍🏽 ❤️ ✔️ 1️⃣ 🇩🇪 🎉",
        "ภาษาไทย น้ำ",
    ]
    texts += ["עברית العربية", "\u1112\u1161\u11ab", "a\u200bb\u00adc"]
    drawn = [terminal.steady(clean(text)) for text in texts]
    assert {text: cells.width(text) for text in drawn} == {
        text: urwid.calc_width(text, 0, len(text)) for text in drawn
    }


def test_a_script_with_spacing_marks_is_given_at_least_the_room_that_urwid_wants():
    urwid.set_encoding("utf-8")
    for text in ("हिन्दी किताब", "தமிழ் বাংলা"):
        assert cells.width(text) >= urwid.calc_width(text, 0, len(text))


def test_a_page_decodes_only_the_output_that_it_prints(monkeypatch):
    builder = Builder().user("go").reply(call("a", command="ls"), call("b", command="rm"))
    builder.result("a", "listed").result("b", "refused", error=True).reply("done")
    reading = Reading.of_branch(load(str(builder.save())))
    parsed, parse = [], records.parse
    monkeypatch.setattr(records, "parse", lambda line: parsed.append(line) or parse(line))

    def page(**marked):
        return "\n".join(cells.render(line, styled=False) for line in reading.lines(80, **marked))

    assert "refused" in page() and not any(b"listed" in line for line in parsed)
    assert "listed" in page(marked=builder.entries[2]["id"])


def page_of(builder):
    reading = Reading.of_branch(load(str(builder.save())))
    return [cells.render(line, styled=False) for line in reading.lines(80)]


def test_a_failure_is_printed_whatever_its_details_say():
    builder = Builder().user("go").reply(call("a", command="ls")).result("a", "boom", error=True)
    builder.entries[-1]["message"]["details"] = {"isError": False}
    assert "✗ boom" in "".join(page_of(builder.reply("done")))


def test_a_reply_with_crlf_is_laid_out_like_any_other():
    paragraphs = [f"paragraph {number}" for number in range(50)]
    plain, crlf = (page_of(Builder().chat("go", gap.join(paragraphs))) for gap in ("\n\n", "\r\n\r\n"))
    assert crlf == plain
