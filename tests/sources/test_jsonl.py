import pytest

from xcsh.errors import NotASessionError
from xcsh.sources import jsonl
from xcsh.sources.transcript import Transcript, texts


def saved(home, data):
    (home / "s.jsonl").write_bytes(data)
    return str(home / "s.jsonl")


def test_only_torn_and_too_deep_lines_count_as_lost(home):
    deep = b'{"a":' + b"[" * 300 + b"]" * 300 + b"}\n"
    path, lost = saved(home, b'\xef\xbb\xbf{"a": 1}\r\n\r\n' + deep + b'{"a":2}\n{"a":'), []
    assert list(jsonl.read(path, on_damage=lost.append)) == [{"a": 1}, {"a": 2}]
    assert lost == [3, 5]


def test_a_shortcut_drops_a_line_or_stands_in_for_it(home):
    path = saved(home, b'bulk\nlink\n{"a":1}\n')
    assert list(jsonl.read(path, {b"bulk\n": {}, b"link\n": {"id": 1}}.get)) == [{"id": 1}, {"a": 1}]


def test_a_glance_stops_at_its_bound(home):
    assert list(jsonl.glance(saved(home, b'{"a":1}\n{"a":2}\n'), within=12)) == [{"a": 1}]


def test_a_tail_leaves_out_the_line_that_it_cuts(home):
    assert list(jsonl.tail(saved(home, b'{"a":{"b":1}}\n{"a":2}\n'), 17)) == [{"a": 2}]


def test_utf_16_is_named(home):
    path = saved(home, '{"a":1}\n'.encode("utf-16"))
    with pytest.raises(NotASessionError, match="UTF-16"):
        list(jsonl.read(path))
    assert jsonl.first_record(path) == {}


def test_a_file_may_hold_a_word_in_another_case_or_escaped(home):
    path = saved(home, b'{"a":"Ledger caf\\u00e9"}\n')
    assert [jsonl.may_hold([path], [word]) for word in ("ledger", "café", "cart")] == [True, True, False]


def test_a_chain_goes_through_records_that_make_no_entry_and_over_lost_ones():
    transcript = Transcript("agent", {})
    chain = [("a", None, "1"), ("b", "a", ""), ("c", "b", "2"), ("d", "b", "3"), ("e", "lost", "4")]
    for record_id, parent, text in chain:
        transcript.follow(parent)
        transcript.prompt(record_id, 0, texts(text))
        transcript.mark(record_id)
    assert [entry["parentId"] for entry in transcript.entries.values()] == [None, "a", "a", "d"]
