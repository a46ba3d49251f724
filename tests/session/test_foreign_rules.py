"""oh-my-pi's compactions, `/clear` and model rule, in a session and in its copies."""

import pytest

from tests.conftest import xcsh
from tests.session.live import context, opened, turns
from tests.sessions import Builder, records_of, said
from xcsh.session import copy
from xcsh.session.context import Context

STUBS = {
    "remote": {"openaiRemoteCompaction": {"provider": "openai", "replacementHistory": [{}]}},
    "archived text": {"snapcompact": {"frames": [], "text": "an archive"}},
    "pictures": {"snapcompact": {"textHead": "an", "frames": [{"data": "AAAA"}], "textTail": "archive"}},
}
each_stub = pytest.mark.parametrize("preserved", STUBS.values(), ids=STUBS)


def stubbed(preserved):
    builder = Builder("omp").chat("the port is 7341", "noted", "go on", "done")
    return builder.add("compaction", summary="stub", firstKeptEntryId="e0000002", preserveData=preserved)


def compacted_by_the_provider():
    builder = Builder("omp").chat("a", "b", "c", "d")
    return builder.add(
        "compaction", summary="sum", firstKeptEntryId="", providerReplayThroughEntryId="e0000001"
    )


def cleared():
    builder = Builder("omp").add("thinking_level_change", thinkingLevel="high").chat("private", "b")
    return builder.add("reset_boundary").chat("c", "d")


def on_a_fallback():
    builder = Builder("omp").add("model_change", model="chat/two").user("a")
    return builder.add("model_change", model="chat/one", role="fallback").reply("b", model="chat/one")


@each_stub
def test_a_compaction_that_cannot_be_replayed_counts_as_absent(preserved):
    assert said(context(stubbed(preserved)).messages()) == ["the port is 7341", "noted", "go on", "done"]


def test_a_real_summary_before_a_stub_is_in_force_again():
    builder = Builder("omp").chat("a", "b", "c").add("compaction", summary="sum", firstKeptEntryId="e0000002")
    builder.reply("d").add("compaction", summary="stub", preserveData=STUBS["remote"])
    assert said(context(builder).messages()) == ["sum", "c", "d"]


def test_a_stub_does_not_bring_back_what_was_cleared():
    builder = cleared().add("compaction", summary="stub", preserveData=STUBS["remote"])
    assert said(context(builder).messages()) == ["c", "d"]


def test_what_follows_a_providers_compaction_is_kept():
    assert said(context(compacted_by_the_provider()).messages()) == ["sum", "c", "d"]


@each_stub
def test_compact_summarises_the_turns_and_not_the_stub(preserved, mock):
    done = xcsh("--plain", "-r", stubbed(preserved).save(), stdin="/compact\n")
    assert done.returncode == 0, done.stderr
    assert "7341" in str(mock.requests[0].body) and "stub" not in str(mock.requests[0].body)


@pytest.mark.parametrize(
    ("changes", "models"),
    [
        ([], ["late/reply"]),
        ([("x/mine", None)], ["x/mine"]),
        ([("x/old", None), ("x/mine", "default"), ("x/spare", "fallback")], ["x/mine"]),
        ([("x/mine", None), ("x/deep", "slow")], ["x/deep", "x/mine"]),
        ([("x/deep", "slow"), ("x/mine", None)], ["x/mine"]),
        ([("x/deep", "slow")], ["x/deep", "late/reply"]),
    ],
)
def test_in_oh_my_pi_a_choice_of_model_outlasts_the_replies(changes, models):
    builder = Builder("omp")
    for model, role in changes:
        builder.add("model_change", model=model, role=role)
    found = context(builder.user("a").reply("b", model="late/reply"))
    assert (found.model, found.models) == (models[0], models)


@pytest.mark.parametrize("flag", ["-r", "--fork"])
def test_a_fallback_is_not_what_the_next_turn_goes_to(flag, mock):
    assert xcsh(flag, on_a_fallback().save(), "-p", "c").returncode == 0
    assert mock.requests[0].body["model"] == "two"


def test_a_copy_of_a_cleared_session_reads_as_its_source_however_often_it_is_copied():
    source = opened(cleared())
    once = copy.whole(source, "/new")
    twice = copy.whole(once, "/new")
    assert list(twice.entries) == list(once.entries) == list(copy.whole(source, "/new").entries)
    assert (said(Context(twice).messages()), Context(twice).thinking) == (["c", "d"], "high")
    assert said(Context(twice, whole=True).messages()) == ["private", "b", "c", "d"]


def test_a_copy_keeps_a_stub_as_data(home):
    builder = stubbed(STUBS["remote"])
    xcsh("export", builder.save(), "-o", home / "copy.jsonl")
    last = records_of(home / "copy.jsonl")[-1]
    assert (last["type"], last["data"]["preserveData"]) == ("custom", STUBS["remote"])
    assert turns(home / "copy.jsonl") == turns(builder.path)
