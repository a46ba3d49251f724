"""Warm, cold and a naive search give the same hits, in the same order."""

import json
import re
import shutil
import unicodedata
from typing import NamedTuple

from hypothesis import given
from hypothesis import strategies as st

from tests.catalog import finding
from tests.sessions import Builder, call, records_of, stored
from xcsh.catalog import index, messages, ranking, typos
from xcsh.catalog.scopes import EVERYWHERE
from xcsh.catalog.sessions import Catalog
from xcsh.catalog.stores import Stores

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
    "x=\u0338y",
    "İzy",
    "www " * 30,
]
sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=4).map(" ".join)
changes = st.tuples(
    st.sampled_from(
        ["create", "append", "tool", "rewrite", "respace", "replace", "rename", "move", "delete"]
    ),
    st.integers(0, 9),
    sentences,
)


QUERIES = [
    *(
        [word]
        for word in ("quiz", "uiz", "quiz.", "qjx_", "x_vy", "連線", "ffy", "zé", "=>", "≠", "izy", "z. q")
    ),
    *(["quiz", "qjx"], ["ffy", "連線"], ["uiz", "vyw"], ["zé", "=>"], ["quizzes", "qjx_vyw"]),
]


def folded(text):
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i").split())


def words_of(text):
    return re.findall("[a-z0-9é]+|[^\x00-\x7f]", text)


def gap(terms, text):
    """The fewest words between two terms that stand in the text as whole words; None if they do not."""
    words, spans = words_of(text), []
    for wanted in filter(None, map(words_of, terms)):
        spans.append(
            [(at, at + len(wanted)) for at in range(len(words)) if words[at:][: len(wanted)] == wanted]
        )
    if not spans or not all(spans):
        return None
    return min(max(one[0], other[0]) - min(one[1], other[1]) for one in spans[0] for other in spans[-1])


def tier(terms, text):
    """Of one message: lower is better."""
    spaced = text.replace("\n", " ")
    if not all(term in " ".join(spaced.split()) for term in terms):
        return None
    if (between := gap(terms, text)) is not None:
        if len(list(filter(words_of, terms))) == 1:
            return 1, 0
        return 1, next((step for step in (0, *ranking.GAPS) if between <= step), ranking.ANY_GAP)
    longest, reach = max(terms, key=len), ranking.CLOSE_PARTS
    windows = [text[max(0, at - reach) : at + len(longest) + reach] for at in range(len(text))]
    near = [window for at, window in enumerate(windows) if text.startswith(longest, at)]
    return 2, len(terms) > 1 and not any(all(term in window for term in terms) for window in near)


class Ranked(NamedTuple):
    tier: tuple
    time: str
    length: int
    path: str


def naive_search(terms):
    """Paths, best first, by `json.loads` and the definition alone."""
    ranked = []
    for path in stored("pi"):
        records = records_of(path)
        entries = [record for record in records if record["type"] == "message"]
        spoken = [entry["message"] for entry in entries if entry["message"]["role"] in ("user", "assistant")]
        texts = [
            block["text"] for message in spoken for block in message["content"] if block["type"] == "text"
        ]
        name = folded(
            [texts[0], *(record["name"] for record in records if record["type"] == "session_info")][-1]
        )
        kept = [unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i") for text in texts]
        tiers = [(0, 0)] * all(term in name for term in terms) + [tier(terms, text) for text in kept]
        if all(any(term in text for text in [name, *map(folded, texts)]) for term in terms):
            best = min(filter(None, tiers), default=(3, 0))
            lengths = [
                len(text) for text, own in zip(texts, tiers[-len(texts) :], strict=True) if own == best
            ]
            ranked.append(Ranked(best, entries[-1]["timestamp"], lengths[-1] if lengths else 0, str(path)))
    ranked.sort(key=lambda hit: hit.time, reverse=True)
    ranked.sort(key=lambda hit: hit.tier)
    if apart := [at for at, hit in enumerate(ranked) if (1, 0) < hit.tier < (2, 0)][: ranking.WEIGHED]:
        weighed = slice(apart[0], apart[-1] + 1)
        ranked[weighed] = sorted(
            ranked[weighed], key=lambda hit: (hit.tier[1] + ranking.SAME_SENTENCE) * hit.length
        )
    return [hit.path for hit in ranked]


def change(builders, kind, which, sentence):
    if kind == "create" or not builders:
        builders.append(Builder().chat("a prompt", "padding", sentence))
        builders[-1].save()
        return
    builder = builders[which % len(builders)]
    if kind == "append":
        builder.grow(lambda b: b.reply(sentence))
    elif kind == "tool":
        builder.grow(lambda b: b.reply(call("c", text=sentence), stop="toolUse").result("c", sentence))
    elif kind == "rewrite":
        builder.entries[2]["message"]["content"][0]["text"] = sentence
        builder.save(builder.path)
    elif kind == "respace":
        builder.path.write_text(
            "".join(json.dumps(r, sort_keys=True) + "\n" for r in records_of(builder.path))
        )
    elif kind == "rename":
        Stores().rename(Stores().row_at(str(builder.path)), f"name {sentence}")
    elif kind == "replace":
        builder.path.unlink()
        builder.entries, builder.leaf = builder.entries[:2], builder.entries[1]["id"]
        builder.user(sentence).save(builder.path)
    elif kind == "move":
        builder.path = builder.path.rename(builder.path.with_stem(builder.path.stem + "-1"))
    else:
        builders.remove(builder)
        builder.path.unlink()


@given(st.lists(changes, min_size=1, max_size=8))
def test_warm_cold_and_naive_searches_agree(home, monkeypatch, steps):
    monkeypatch.setattr(index, "SHARD_SIZE", 60)
    monkeypatch.setattr(messages, "_IN_A_ROW", 2)
    monkeypatch.setattr(ranking, "WEIGHED", 2)
    for folder in (".pi", ".cache"):
        shutil.rmtree(home / folder, ignore_errors=True)
    builders = []
    for step in steps:
        change(builders, *step)
        warm = Catalog(Stores()).refresh(EVERYWHERE)
        with monkeypatch.context() as elsewhere:
            elsewhere.setenv("XDG_CACHE_HOME", str(home / "cold"))
            shutil.rmtree(home / "cold", ignore_errors=True)
            cold = Catalog(Stores()).refresh(EVERYWHERE)
        assert warm.sessions() == cold.sessions()
        for terms in QUERIES:
            query = " ".join(f'"{term}"' for term in terms)
            hits = finding.hits(query, warm)
            assert hits == finding.hits(query, cold), terms
            assert [hit.row.path for hit in hits] == naive_search(terms), terms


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
    near = typos.Misspelling(term).words_in("\n".join(words))
    assert set(near) == {word for word in words if one_typo_apart(term, word)}
