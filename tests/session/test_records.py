import io
import json

import pytest

from tests.sessions import Builder, call, line
from xcsh.errors import NotASessionError, XcshError
from xcsh.session import records


@pytest.mark.parametrize(
    "raw", [b"", b"null", b"[1]", b'{"a":', b"{}{}", b"\0" * 300, b'{"a":' * 100_000], ids=len
)
def test_only_one_whole_object_is_a_record(raw):
    assert records.parse(raw) is None


def test_bad_utf8_costs_only_its_own_character():
    assert records.parse(b'\xef\xbb\xbf{"a":"x\xffy"}\r\n') == {"a": "x\ufffdy"}


@pytest.mark.parametrize("number", [b"NaN", b"-Infinity", b"1e999"])
def test_a_number_that_json_cannot_hold_is_written_as_null(number):
    assert records.encode(records.parse(b'{"a":[%s,1.5]}' % number)) == b'{"a":[null,1.5]}\n'


def test_separators_controls_and_half_an_emoji_are_written_escaped():
    value = {"a": "\u2028\u2029\x85\x7f\u202e\ud83d"}
    assert records.encode(value).isascii()
    assert json.loads(records.encode(value)) == value
    assert records.encode("連線") == '"連線"\n'.encode()


def test_whole_entries_are_salvaged_from_a_fused_line():
    one, two = Builder().chat("a", "b").entries
    assert records.entries_in(b'{"type":"mess' + line(one)[:-1] + line(two)) == [one, two]


def test_peek_passes_over_replies_and_results_only():
    user, reply, result = map(line, Builder().user("a").reply(call("c")).result("c", "out").entries)
    peek = records.peeker()
    assert peek(reply).group("id", "parent", "tool") == (b"e0000001", b"e0000000", None)
    assert peek(result).group("id", "parent", "tool") == (b"e0000002", b"e0000001", b"bash")
    for raw in (user, reply[:-1], reply[:-40] + b"\n", result.replace(b"out", b"\0\0\0")):
        assert peek(raw) is None


def test_the_header_may_follow_a_mark_blank_lines_and_one_slot():
    builder = Builder("omp", title="Named").user("a")
    file = io.BytesIO(b"\xef\xbb\xbf\n" + builder.bytes())
    header, slot = records.read_header(file, "f")
    assert (header, slot["title"], file.read()) == (builder.header, "Named", line(builder.entries[0]))


@pytest.mark.parametrize(
    "raw", [b"", b'{"a":1}\n', b'{"type":"session","id":5}\n', b'{"type":"title"}\n' * 2]
)
def test_anything_else_is_no_header(raw):
    with pytest.raises(NotASessionError):
        records.read_header(io.BytesIO(raw), "f")


def test_a_line_over_the_limit_is_refused_by_name(monkeypatch):
    monkeypatch.setattr(records, "LINE_LIMIT", 10)
    assert list(records.lines(io.BytesIO(b"12345678\n"), "f")) == [b"12345678\n"]
    with pytest.raises(XcshError, match="f has a line over the limit"):
        list(records.lines(io.BytesIO(b"1234567890\n"), "f"))


@pytest.mark.parametrize("title", ["", "short", "連" * 200, '"' * 300, "😀" * 100], ids=len)
def test_a_slot_is_exactly_256_bytes(title):
    raw = records.slot_line({"type": "title", "v": 1, "title": title})
    assert len(raw) == 256
    assert title.startswith(json.loads(raw)["title"])
