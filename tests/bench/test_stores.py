"""The benchmark's stores hold what their manifests say, in formats that xcsh reads without damage."""

import random

import pytest

from tests.conftest import xcsh, xcsh_json
from xcsh.sources.registry import AGENTS

from . import store
from .words import Text

FEW = store.Shape(count=20, median=20_000, sigma=0.5, big=100_000)


@pytest.fixture(scope="module")
def text():
    return Text(random.Random(1))


def found(*query):
    return [hit["id"] for hit in xcsh_json("search", "--all", *query)]


@pytest.mark.parametrize("kind", store.KINDS)
def test_a_generated_store_is_read_whole(home, text, kind):
    text.rng.seed(1)
    manifest = store.generate(home, kind, FEW, text)

    rows = xcsh_json("list", "--all")
    assert sorted(row["id"] for row in rows) == sorted(manifest["ids"])
    assert found(manifest["word"]) == [manifest["planted"]["id"]]
    assert found(manifest["tool_word"]) == []
    for query in ("in:tools {tool_word}", "edited:{edited}.py", "ran:{ran}"):
        assert found(query.format_map(manifest)) == [manifest["tooled"]["id"]], query

    one_of_each = {row["agent"]: row["id"] for row in rows}
    if kind == "mixed":
        assert set(one_of_each) == set(AGENTS) - {"xcsh"}
    for session_id in one_of_each.values():
        shown = xcsh("show", "--json", session_id)
        assert (shown.returncode, shown.stderr) == (0, "")
        assert "toolResult" in shown.stdout

    if manifest["growth"]:
        with open(manifest["medium"]["path"], "a", encoding="utf-8") as file:
            file.write(manifest["growth"])
        assert found(manifest["grown_word"]) == [manifest["medium"]["id"]]
        assert store.restore(manifest)
        assert found(manifest["grown_word"]) == []
