import time

import pytest

from tests.catalog.finding import found, hits
from tests.sessions import Builder, call
from xcsh.catalog import index, refresh, word_list, workers
from xcsh.catalog.query import Query
from xcsh.catalog.snippets import snippet
from xcsh.errors import UsageError


@pytest.fixture(autouse=True, params=["as shipped", "many shards, and parts of words scanned for"])
def however_the_index_is_used(request, monkeypatch):
    if request.param != "as shipped":
        monkeypatch.setattr(index, "SHARD_SIZE", 1)
        for bound in ("_SMALLEST_BATCH", "_LARGEST_BATCH"):
            monkeypatch.setattr(refresh, bound, 1)
        monkeypatch.setattr(workers, "spread", lambda *_, **__: ())
        monkeypatch.setattr(word_list, "_MOST_WORDS", 0)


def session(name, *said, **options):
    return Builder(**options).chat(name, *said).save()


@pytest.mark.parametrize(
    "query",
    [
        *("kubernetes", "KUBERNETES", "kubern", "bernet", "ｋｕｂｅｒｎｅｔｅｓ"),
        *("xubernetes", "kubarnetes", "kubernetex"),  # a letter wrong
        *("ukbernetes", "kubenretes", "kubernetse", "kuberentes"),  # two swapped
        *("kubrnetes", "kubernettes"),  # one missing, one extra
    ],
)
def test_a_word_said_once_is_found_and_shown(query):
    session("other", "nothing of the kind " * 300)
    session("target", "filler " * 2000 + "we moved to Kubernetes, at last" + " filler" * 2000)
    (hit,) = hits(query)
    assert hit.row.name == "target"
    assert "moved to Kubernetes, at last" in snippet(hit, 80)


@pytest.mark.parametrize(
    ("said", "query"),
    [
        ("請檢查資料庫連線是否正常", "連線"),
        ("cafe\u0301 au lait", "CAFÉ"),
        ("Die STRASSE", "straße"),
        ("ﬁle ＡＢＣ", "file abc"),
        ("ПРИВЕТ, мир", "привет"),
        ("ошибка соединения", "соеденения"),
        ("用kubernetes部署", "kubernetse"),
        ("call retry_webhook_later()", "webhoko"),
        ("see src/auth.py:12", "auth.py:12"),
        ("a -> b", "->"),
        ("flights to İstanbul", "ist"),
        ("if a =\u0338 b", "≠"),
        ("“quoted”—dashed", "quoted"),
        ("half an emoji \ud83d here", "emoji"),
    ],
)
def test_any_script_case_and_unicode_form(said, query):
    session("target", "before " * 500 + said + " after")
    session("other", "plain")
    (hit,) = hits(query)
    assert said[-3:] in snippet(hit, 120)


def test_a_typo_is_allowed_only_for_a_word_with_no_hit():
    session("one", "the carts are full")
    session("two", "the parts are late")
    assert found("carts") == ["one"]
    assert found("darts") == ["two", "one"]
    assert found("carts late") == []
    assert found("darts late") == ["two"]
    assert found('"darts"') == found("dirts") == []


def test_ordinary_words_that_nobody_said_find_nothing():
    for title in (
        "Fix webhook retries in the billing outbox",
        "Explore lazy evaluation of partial templates",
    ):
        session(
            "prompt", "please handle the request and generate another reasonable implementation", title=title
        )
    words = "elephant giraffe banana pirate winter garden orange planet castle violin table river lemon tiger"
    assert [word for word in words.split() if found(word)] == []


def test_numbers_are_never_fuzzy():
    session("one", "buffer of 1025 bytes", title="1 0 2 4")
    assert found("1024") == []


@pytest.mark.parametrize("query", ["fixweb", "wbhk", "fwr", "webret", "rtrs"])
def test_names_match_abbreviated(query):
    session("prompt", title="Fix webhook retries")
    assert found(query) == ["Fix webhook retries"]


def test_every_word_must_match_in_any_field():
    session("prompt", "about carts", title="Billing")
    session("carts alone")
    assert found("billing carts shop") == ["Billing"]


def test_a_phrase_keeps_its_order_over_any_spacing_but_not_over_messages():
    session("wrapped", "the Retry\n   loop ends")
    session("reversed", "loop retry")
    session("split", "ends in retry", "loop begins")
    assert found('"retry loop"') == ["wrapped"]


def test_names_rank_before_text_and_text_before_folders_then_the_newest(home):
    session("old name", title="webhook old")
    session("new name", title="webhook new")
    session("old text", "a webhook")
    session("new text", "a webhook")
    session("folder", cwd=home / "webhook")
    assert found("webhook") == ["webhook new", "webhook old", "new text", "old text", "folder"]
    assert snippet(hits("webhook")[-1], 200).endswith("/webhook")


def test_ids_and_paths_match_but_not_the_stores_own_folders():
    path = session("target", id="0badcafe-1234")
    session("other")
    assert found("0badc") == found("cafe-12") == found(str(path)) == found(path.name) == ["target"]
    assert found("sessions") == found("jsonl") == found("agent/") == []


def test_the_snippet_shows_each_word():
    session("prompt", "alpha " + "filler " * 200 + "omega")
    shown = snippet(hits("alpha omega")[0], 80)
    assert "alpha" in shown and "omega" in shown and len(shown) < 90


def test_filters(home):
    session("by pi")
    session("by omp", agent="omp", cwd=home / "blog")
    recent = Builder()
    recent.now = time.time() - 60
    recent.user("just now").save()
    assert found("agent:omp") == found("dir:BLOG by") == found("dir:~/blog") == ["by omp"]
    assert found("dir:. by") == ["by pi"]
    assert found("after:2h") == found("after:yesterday") == ["just now"]
    assert found("before:1d") == ["by omp", "by pi"]
    assert found("before:2020-01-01") == []


def test_in_tools_looks_at_commands_paths_and_output():
    builder = (
        Builder()
        .user("tools")
        .reply(call("1", command="make déploy"), call("2", "read", path="src/ledger.py"))
    )
    builder.result("1", 'Error: "quota"\texceeded').message(
        "bashExecution", command="uptime", output="load 3"
    )
    builder.save()
    session("talk", "make ledger quota uptime")
    for query in ("DÉPLOY", "src/ledger", "uptime", "quota load", '"make déploy"'):
        assert found(f"in:tools {query}") == ["tools"]
    assert found("exceeded") == found("in:tools absent") == []
    assert "exceeded" in snippet(hits("in:tools exceeded")[0], 80)


def test_a_word_in_more_forms_than_a_look_up_takes_is_found_everywhere():
    session("many", " ".join(f"item{number}" for number in range(500)))
    for number in range(5):
        session(f"one {number}", f"item9{number}9x")
    session("none", "nothing")
    assert len(found("item")) == 6


def test_each_new_word_is_found_as_a_part_however_often_the_index_was_added_to():
    for number in range(40):
        session(f"session {number}", f"theword{number}x")
        assert found(f"word{number}x") == [f"session {number}"]


def test_a_part_of_a_word_too_long_for_the_index_is_found():
    session("blob", "a" * 50_000 + "needle" + "b" * 50_000)
    assert found("needle") == ["blob"]


@pytest.mark.parametrize("query", ['"open', "agent:nobody", "after:soon", "in:chat", "dir:", "x" * 2000])
def test_a_bad_query_is_refused(query):
    with pytest.raises(UsageError):
        Query(query)


@pytest.mark.parametrize(
    "half", ["after:", "agent:p", "after:2026-0", "before:ye", "after:3", "in:to", "dir:"]
)
def test_a_query_still_being_typed_is_not_refused(half):
    query = Query(f'{half} "half a', typing=True)
    assert ([word.text for word in query.words], query.conditions, query.in_tools) == (["half a"], [], False)


def test_an_accent_in_either_form_makes_another_letter():
    for name, word in (("plain", "cafe"), ("composed", "caf\u00e9"), ("decomposed", "cafe\u0301")):
        session(name, word)
    assert found("cafe") == ["plain"]
    assert found("café") == ["decomposed", "composed"]


def test_a_relative_folder_is_that_folder_however_it_is_spelled(home, project):
    (home / "link").symlink_to(project)
    session("linked", cwd=home / "link")
    session("similar", cwd=home / "shop-old")
    assert found("dir:.") == ["linked"]


def test_a_typo_does_not_join_two_words_of_a_name():
    session("the vio in here")
    assert found("violin") == []
