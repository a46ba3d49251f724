import pytest

from tests.session.live import context, opened
from tests.sessions import Builder, said, text
from xcsh.session.context import Context

TASKS = [{"content": "open", "status": "pending"}, {"content": "done", "status": "completed"}]
PHASES = [{"name": "one", "tasks": TASKS}, {"name": "two", "tasks": [{"status": "abandoned"}]}]


def turns(builder):
    return said(context(builder).messages())


def compact(builder, kept, summary="sum", **fields):
    return builder.add("compaction", summary=summary, firstKeptEntryId=f"e{kept:07x}", **fields)


def test_messages_custom_messages_and_branch_summaries_speak():
    builder = Builder().user("a").add("custom", data={"text": "no"}).add("branch_summary", summary="")
    builder.add("branch_summary", summary="b").add("custom_message", content="c", display=False)
    roles = [message["role"] for message in context(builder).messages()]
    assert (turns(builder), roles) == (["a", "b", "c"], ["user", "branchSummary", "custom"])


def test_only_the_last_compaction_counts():
    builder = compact(Builder().chat("a", "b", "c"), 1, "old").user("d")
    assert turns(compact(builder, 2).user("e")) == ["sum", "c", "d", "e"]
    assert said(Context(opened(builder), whole=True).messages()) == ["a", "b", "c", "old", "d", "sum", "e"]


@pytest.mark.parametrize("kept", [2, 3, 99])
def test_a_kept_id_that_is_not_earlier_keeps_nothing(kept):
    assert turns(compact(Builder().chat("a", "b"), kept).user("c")) == ["sum", "c"]


def test_a_system_message_leads_the_summary_and_kept_ones_go():
    builder = Builder().message("system", content="old").user("a")
    assert turns(compact(builder, 0, systemMessage={"role": "system", "content": "new"})) == [
        "new",
        "sum",
        "a",
    ]


def test_the_last_edit_of_a_message_wins():
    builder = Builder().chat("a", "b", "c").add("context_edit", targetId="e0000000", replacement=None)
    for index, content in ((1, "first"), (1, "second"), (2, None)):
        builder.add("context_edit", targetId=f"e000000{index}", replacement={"content": content})
    assert [message["content"] for message in context(builder).messages()] == [[text("second")], []]


def test_an_edit_does_not_reword_a_system_message():
    builder = Builder().message("system", content="a")
    assert turns(builder.add("context_edit", targetId="e0000000", replacement={"content": "b"})) == ["a"]


def test_an_edit_on_another_branch_does_not_count():
    builder = Builder().user("a").add("context_edit", targetId="e0000000", replacement=None)
    assert turns(builder.at(0).reply("b")) == ["a", "b"]


def test_a_reset_discards_the_summary_too():
    assert turns(compact(Builder("omp").chat("a", "b"), 1).add("reset_boundary").user("c")) == ["c"]


def test_a_compaction_does_not_reach_back_past_a_reset():
    assert turns(compact(Builder("omp").user("a").add("reset_boundary"), 0).user("b")) == ["sum", "b"]


def test_retried_replies_and_transient_notes_are_dropped():
    builder = Builder("omp").user("a").message("assistant", content=[], retryRecovery={"kind": "x"})
    builder.add("custom_message", customType="prewalk-plan", content="p")
    assert turns(builder.message("custom", customType="vibe-mode-context", content="v")) == ["a"]


def test_the_last_context_notes_since_a_reset_come_first():
    builder = Builder("omp").user("a")
    for notes in ("old", "new"):
        builder.add("custom", customType="experimental_context_notes", data={"version": 1, "text": notes})
    assert turns(builder) == ["new", "a"]
    assert turns(builder.add("reset_boundary")) == []


def test_a_rollover_keeps_the_last_request():
    rollover = {"kind": "experimental-context-rollover"}
    assert turns(compact(Builder("omp").chat("a", "b", "c", "d"), 3, details=rollover)) == ["sum", "c", "d"]


def test_settings_come_from_the_whole_branch_and_only_from_it():
    builder = Builder().add("thinking_level_change", thinkingLevel="high").add("mode_change", mode="plan")
    compact(builder.reply("a", model="p/m"), 9).add("mode_change", mode="none").at(3).user("b")
    found = context(builder)
    assert (found.thinking, found.mode, found.model) == ("high", "plan", "p/m")


def test_no_thinking_entry_differs_from_one_without_a_level():
    assert (context(Builder()).thinking, context(Builder()).mode) == (None, "none")
    assert context(Builder().add("thinking_level_change", thinkingLevel=None)).thinking == "off"


@pytest.mark.parametrize(
    ("change", "model"),
    [
        ({"provider": "x", "modelId": "m"}, "x/m"),
        ({"model": "router/lab/m", "role": "default"}, "router/lab/m"),
        ({"model": "x/m", "role": "smol"}, "chat/one"),
        ({"model": 5}, "chat/one"),
    ],
)
def test_the_model_is_the_later_of_a_default_change_and_a_reply(change, model):
    builder = Builder().chat("a", "b").add("model_change", **change)
    assert context(builder).model == model
    assert context(builder.reply("c", model="late/r")).model == "late/r"


def test_typescript_todos_drop_what_is_finished_and_ignore_errors():
    builder = Builder("xcsh").result("c", "", "todo_write", details={"phases": PHASES})
    builder.result("d", "", "todo_write", error=True, details={"phases": []})
    assert context(builder).todos == [{"name": "one", "tasks": TASKS[:1]}]


def test_omp_todos_are_the_last_change_or_edit():
    builder = Builder("omp").result("c", "", "todo", details={"phases": PHASES})
    assert context(builder.result("d", "", "todo", details={"phases": [], "op": "view"})).todos == PHASES
    builder.add("custom", customType="user_todo_edit", data={"phases": PHASES[1:]})
    assert context(builder).todos == PHASES[1:]
