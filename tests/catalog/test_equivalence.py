"""The cache, the index and the byte tests give what a plain reading of the files gives."""

import json
import shutil
import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from tests.sessions import Builder, call, records_of, stored
from xcsh.catalog import index, matching, scan
from xcsh.catalog.listing import Catalog
from xcsh.catalog.query import Query
from xcsh.catalog.search import search
from xcsh.catalog.stores import Stores
from xcsh.session.titles import rename_file

WORDS = [
    "quiz",
    "Quiz.",
    "quizzes",
    "qjx_vyw",
    "QJX",
    "連線",
    "資料庫連線",
    "ﬀy",
    "ffy",
    "zé",
    "ze\u0301",
    "=>",
    "\n",
]
sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=4).map(" ".join)
changes = st.tuples(
    st.sampled_from(["create", "append", "tool", "rewrite", "respace", "rename", "delete"]),
    st.integers(0, 9),
    sentences,
)


def folded(text):
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def plain_reading():
    """Each file's message count, title and texts, by `json.loads` alone."""
    found = {}
    for path in stored("pi"):
        records = records_of(path)
        messages = [record["message"] for record in records if record["type"] == "message"]
        names = [record["name"] for record in records if record["type"] == "session_info"]
        spoken = [m for m in messages if m["role"] in ("user", "assistant")]
        texts = [block["text"] for m in spoken for block in m["content"] if block["type"] == "text"]
        found[str(path)] = len(messages), "".join(names[-1:]), texts
    return found


def change(builders, kind, which, sentence):
    if kind == "create" or not builders:
        builders.append(Builder().chat("a prompt", "padding " * 600, sentence))
        builders[-1].save()
        return
    builder = builders[which % len(builders)]
    if kind == "append":
        builder.grow(lambda b: b.reply(sentence))
    elif kind == "tool":
        builder.grow(lambda b: b.reply(call("c", text=sentence), stop="toolUse").result("c", sentence))
    elif kind == "rewrite":
        builder.entries[2]["message"]["content"][0]["text"] = sentence
        builder.save()
    elif kind == "respace":
        builder.path.write_text(
            "".join(json.dumps(r, sort_keys=True) + "\n" for r in records_of(builder.path))
        )
    elif kind == "rename":
        rename_file(str(builder.path), f"name {sentence}")
    else:
        builders.remove(builder)
        builder.path.unlink()


@given(st.lists(changes, min_size=1, max_size=8))
def test_search_over_the_cache_equals_a_plain_scan(home, monkeypatch, steps):
    monkeypatch.setattr(index, "_WORTH_INDEXING", 10_000)
    monkeypatch.setattr(scan, "_WORTH_RESUMING", scan.PREFIX)
    for folder in (".pi", ".cache"):
        shutil.rmtree(home / folder, ignore_errors=True)
    builders = []
    for step in steps:
        change(builders, *step)
        catalog = Catalog(Stores()).refresh(None)
        rows, plain = catalog.sessions(None), plain_reading()
        list(catalog.indexing(rows))
        assert {row.path: (row.count, row.title) for row in rows} == {
            p: facts[:2] for p, facts in plain.items()
        }
        for term in filter(None, map(folded, [*WORDS, "qjx_", "z. q", step[2]])):
            hits = {hit.row.path for hit in search(rows, Query(f'"{term}"'), catalog.index) if hit}
            expected = {
                p for p, (_, title, texts) in plain.items() if any(term in folded(t) for t in [title, *texts])
            }
            assert hits == expected, term


def one_typo_apart(a, b):
    if len(a) == len(b):
        differing = [i for i in range(len(a)) if a[i] != b[i]]
        swapped = len(differing) == 2 and differing[1] == differing[0] + 1
        return len(differing) < 2 or (
            swapped and (a[differing[0]], a[differing[1]]) == (b[differing[1]], b[differing[0]])
        )
    short, long = sorted((a, b), key=len)
    return any(long[:i] + long[i + 1 :] == short for i in range(len(long)))


@given(st.text("abc", min_size=4, max_size=7), st.lists(st.text("abc", min_size=3, max_size=8), min_size=40))
def test_the_typo_patterns_equal_the_definition(term, words):
    matches = matching.misspelling(term)("\n".join(words).encode())
    assert set(matches) == {(number, word) for number, word in enumerate(words) if one_typo_apart(term, word)}
