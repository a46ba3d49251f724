"""`in:tools` passes over most bytes unparsed, in workers, and must answer as a full parse would."""

import gzip
import json
import os
import random
import time

import pytest

from tests.catalog.finding import found
from tests.sessions import Builder
from tests.sources.codex_store import Rollout
from xcsh.catalog import toolsearch, workers
from xcsh.catalog.scopes import Project
from xcsh.catalog.sessions import Catalog
from xcsh.catalog.stores import Stores
from xcsh.runtime.finder import Finder
from xcsh.sources import jsonl, traces
from xcsh.sources.pi import PiSource
from xcsh.text import fold

PIECES = [
    *"aAeEiIsSkKfnu1/\\\"<' \n\t.",
    *"éÉßẞﬁİıＡｅK…²数据😀한ᾳΣςǰ\u0301\u0307\u0345\u1112\u1161\u00a0\x1b\x7f\ud83d",
    "\\u0041",
]


def spelled(text, chance):
    """A JSON string, with each character written in any of the ways that JSON allows."""

    def one(character):
        digits = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
        if chance.random() < 0.1 or character == "\ud83d":
            return "".join("\\u" + chance.choice([unit, unit.upper()]) for unit in digits)
        if character == "/":
            return chance.choice(["/", "\\/"])
        return json.dumps(character, ensure_ascii=False)[1:-1]

    return '"' + "".join(map(one, text)) + '"'


def some_text(chance):
    return "".join(chance.choices(chance.sample(PIECES, 5), k=8))


def word_from(text, chance):
    folded = fold(text)
    start = chance.randrange(len(folded))
    return folded[start : start + chance.randint(1, 6)]


def test_no_spelling_of_a_word_is_ruled_out():
    chance = random.Random(1)
    for _ in range(5000):
        line = spelled(some_text(chance), chance)
        word = word_from(json.loads(line), chance)
        if "\ud83d" not in word:  # no query has half a character
            assert traces.line_test([word])(line.encode()), (line, word)
            assert traces.line_test([word])(json.dumps(line).encode()), "as JSON inside JSON"


@pytest.mark.parametrize("word", ["absent", "数据", "thé", "café noir"])
def test_other_unusual_characters_do_not_keep_a_line_in(word):
    assert not traces.line_test([word])('"→ 数 café \\u001b[0m \\u003c"'.encode())


@pytest.mark.parametrize("suffix", [".jsonl", ".jsonl.gz"])
def test_a_file_gives_every_entry_that_a_full_parse_finds(tmp_path, monkeypatch, suffix):
    chance, source, path = random.Random(2), PiSource(), tmp_path / f"session{suffix}"
    for _ in range(150):
        monkeypatch.setattr(jsonl, "_BLOCK", chance.randint(1, 200))
        texts = [spelled(some_text(chance).replace("\ud83d", "x"), chance) for _ in range(6)]
        lines = [f'{{"type":"custom","id":"{number}","text":{text}}}' for number, text in enumerate(texts)]
        content = "\n".join(['{"type":"session","version":3,"id":"s"}', *lines]).encode()
        path.write_bytes(gzip.compress(content) if suffix.endswith(".gz") else content)
        words = [word_from(json.loads(text), chance) for text in chance.sample(texts, 2)]
        given = list(source.entries_holding(str(path), words))
        for entry in source.entries(str(path)):
            assert entry in given or not any(word in fold(entry.get("text", "")) for word in words)


@pytest.fixture
def two_workers(monkeypatch):
    monkeypatch.setattr(workers, "count", lambda: 2)
    monkeypatch.setattr(workers, "_can_fork", lambda: True)


def test_results_come_in_order_whatever_their_size(two_workers):
    def work(size):
        yield None
        yield "x" * size

    sizes = [1_000_000, 1, 70_000, 2, 3]
    assert [len(text) for text in workers.in_order(sizes, work) if text] == sizes


def test_the_jobs_of_a_worker_that_dies_are_still_done(two_workers):
    parent = os.getpid()

    def work(job):
        if job == 3 and os.getpid() != parent:
            os._exit(1)
        yield job

    assert list(filter(None, workers.in_order(range(1, 8), work))) == [1, 2, 3, 4, 5, 6, 7]


def test_dropping_the_results_ends_the_workers(two_workers):
    def work(job):
        if job > 1:
            time.sleep(600)
        yield os.getpid()

    results = filter(None, workers.in_order(range(4), work))
    pids = [next(results), next(results)]
    del results
    for pid in pids:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


@pytest.mark.parametrize("leave", [Finder.close, Finder.reload, lambda finder: finder.set_query("other")])
def test_the_picker_shows_a_hit_early_and_leaves_no_worker_behind(two_workers, monkeypatch, leave):
    Builder().user("older").save()
    newest = Builder().user("newest").save()

    def first_texts(_source, path, _terms):
        if path != str(newest):
            time.sleep(600)
        yield [("id", str(os.getpid()))]

    monkeypatch.setattr(toolsearch, "_first_texts", first_texts)
    finder = Finder(Catalog(Stores()), Project(os.getcwd()))
    finder.set_query("in:tools word")
    finder.work(60, enough=1)
    assert finder.busy
    pid = int(finder.selected.said[0].text)
    leave(finder)
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_words_that_are_shown_but_not_stored_are_found():
    rollout = Rollout().user("failed").call("c1", "exec_command", cmd="make")
    rollout.result("c1", '{"output":"no","metadata":{"exit_code":1}}').save()
    assert found('in:tools "exited with code 1"') == ["failed"]
