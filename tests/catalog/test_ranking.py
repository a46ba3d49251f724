"""A session ranks by its best message."""

from tests.catalog.finding import found, hits
from tests.conftest import one_line_error, xcsh, xcsh_json
from tests.sessions import Builder
from xcsh.catalog import ranking
from xcsh.catalog.snippets import all_places, snippet


def filler(words):
    return " and" * words + " "


def test_one_message_then_whole_words_then_closeness_then_age():
    best_first = {
        "adjacent": ["webhook retry"],
        "near, and newer": [f"retry{filler(8)}webhook"],
        "near": [f"webhook{filler(8)}retry"],
        "far": [f"retry{filler(300)}webhook"],
        "parts, close": ["retrying webhooks"],
        "parts, far": [f"retrying{filler(300)}webhooks"],
        "two messages": ["retry", "webhook"],
    }
    oldest_first = [
        "adjacent",
        "near",
        "near, and newer",
        "far",
        "parts, close",
        "parts, far",
        "two messages",
    ]
    for name in oldest_first:
        Builder().chat(name, *best_first[name]).save()
    assert found("retry webhook") == list(best_first)


def test_words_apart_count_for_more_in_a_short_message_but_never_more_than_side_by_side():
    Builder().chat("side by side", f"webhook retry{filler(900)}").save()
    Builder().chat("short", f"webhook{filler(8)}retry").save()
    Builder().chat("long", f"webhook{filler(4)}retry{filler(300)}").save()
    assert found("retry webhook") == ["side by side", "short", "long"]


def test_every_hit_comes_once_when_there_are_more_than_are_weighed():
    for number in range(ranking.WEIGHED + 5):
        Builder().chat(f"prompt {number}", f"webhook{filler(number + 1)}retry").save()
    names = found("retry webhook")
    assert len(names) == len(set(names)) == ranking.WEIGHED + 5


def test_a_whole_word_ranks_before_a_part_of_one():
    Builder().chat("whole", "the cart is full").save()
    Builder().chat("part", "the cartridge is empty").save()
    assert found("cart") == ["whole", "part"]


def test_the_hit_is_the_best_message_and_its_snippet_the_closest_place():
    best = f"webhook{filler(100)}retrying{filler(100)}so we retry the webhook later{filler(100)}retry"
    builder = Builder().chat("prompt", f"retry{filler(50)}webhook", best, f"webhook{filler(50)}retry")
    builder.save()
    (hit,) = hits("webhook retry")
    assert hit.entry == builder.entries[2]["id"]
    assert "so we retry the webhook later" in snippet(hit, 80)


def test_json_gives_the_entry_and_flags_a_near_word():
    builder = Builder(title="Billing").chat("prompt", "about the outbox")
    builder.save()
    told = [xcsh_json("search", word)[0] for word in ("outbox", "outbxo", "billing")]
    reply = builder.entries[-1]["id"]
    assert [(hit["entry"], hit["near"]) for hit in told] == [(reply, False), (reply, True), (None, False)]


def test_no_match_suggests_the_tools():
    Builder().user("prompt").save()
    assert "in:tools" in one_line_error(xcsh("search", "alembic"))
    assert "in:tools" not in one_line_error(xcsh("search", "in:tools", "alembic"))


def test_a_word_is_placed_rightly_after_much_text_that_folding_changes():
    text = "Straße e\u0301 ﬀ " * 900 + "Maße"
    assert [text[start:end] for start, end in all_places(text, ["masse"])] == ["Maße"]
