"""Finding sessions by what happened in them."""

import json
import os
import time

import pytest

from tests.catalog.finding import cache_holds, found, rows
from tests.conftest import xcsh, xcsh_json
from tests.sessions import Builder, call
from xcsh.catalog.query import Query
from xcsh.errors import UsageError


def editing(name, path, tool="edit", **result):
    builder = Builder().user(name).reply(call("c1", tool, path=path), stop="toolUse")
    return builder.result("c1", "done", tool, **result).reply("ok")


def running(name, command):
    builder = Builder().user(name).reply(call("c1", command=command), stop="toolUse")
    return builder.result("c1", "done").reply("ok")


def test_edited_finds_the_edits_that_were_made(project):
    editing("edits", "src/Cart.py").save()
    editing("writes", f"{project}/src/cart.py.bak", "write").save()
    editing("fails", "src/cart.py", error=True).save()
    editing("reads", "src/cart.py", "read").save()
    Builder().user("asks about src/cart.py").reply(call("c1", "edit", path="src/cart.py")).save()
    assert found("edited:cart.py") == ["writes", "edits"]
    assert found("edited:./src/cart.py") == ["edits"]
    assert found("edited:./src") == found("edited:./src/") == ["writes", "edits"]
    assert found("edited:./sr") == []
    assert found("edited:cart writes") == ["writes"]


def test_edited_knows_a_place_however_it_is_spelled(project, home):
    (project / "link").symlink_to(home)
    editing("tilde", "~/notes 1.md").save()
    assert found('edited:"~/notes 1.md"') == found('edited:"./link/notes 1.md"') == ["tilde"]


def test_a_patch_counts_for_each_file_that_it_did_change():
    patch = "*** Update File: one.py\n@@\n-a\n+b\n*** Update File: two.py\n@@\n-a\n+b\n"
    parts = {"perFileResults": [{"path": "one.py"}, {"path": "two.py", "isError": True}]}
    builder = Builder().user("half").reply(call("c1", "edit", input=patch))
    builder.result("c1", "no", "edit", error=True, details=parts).reply("ok").save()
    assert (found("edited:one.py"), found("edited:two.py")) == (["half"], [])


def test_ran_finds_a_phrase_within_one_command():
    running("pushes", "cd x &&\n  Git   push origin").save()
    running("pulls", "git pull").reply(call("c2", command="push it")).save()
    Builder().chat("talks of git push", "ok").save()
    Builder().chat("by hand", "ok").message("bashExecution", command="git push -f", output="").save()
    assert found('ran:"git push"') == ["by hand", "pushes"]
    assert found("ran:git ran:pull") == ["pulls"]
    assert found("ran:%") == found("ran:'") == []


@pytest.mark.parametrize("arguments", [["ran:git push"], ['ran:"git push"'], ["ran:git push msgs:4"]])
def test_ran_keeps_its_words_together_when_a_shell_has_taken_the_quotes(arguments):
    running("right", "git push").save()
    running("push", "git pull").save()
    assert [hit["first_message"] for hit in xcsh_json("search", *arguments)] == ["right"]


def test_a_command_leaves_the_cache_with_its_session_or_its_line():
    gone, changed = running("one", "login zebracrossing"), running("two", "login quokkaburrow")
    gone_path, changed_path = gone.save(), changed.save()
    assert len(found("ran:login")) == 2 and cache_holds("zebracrossing") and cache_holds("quokkaburrow")
    changed_path.write_text(changed_path.read_text().replace("quokkaburrow", "x"))
    assert found("ran:quokka") == [] and not cache_holds("quokkaburrow")
    gone_path.unlink()
    assert found("ran:login") == ["two"] and not cache_holds("zebracrossing")


def test_states_counts_and_branches():
    Builder(title="Named", gitBranch="fix/Login").chat("a", "b").save()
    Builder().user("cut").reply("half", stop="length").save()
    Builder().chat("waits", "b", "c").save()
    pinned = Builder(gitBranch="main").chat("pinned", "b", "c", "d")
    pinned.save()
    xcsh("pin", pinned.id)
    assert found("is:named") == found("branch:login") == ["Named"]
    assert found("is:unfinished") == ["waits", "cut"]
    assert found("is:pinned") == found("msgs:>3") == found("msgs:4") == found("msgs:>=4") == ["pinned"]
    assert found("msgs:<3") == found("msgs:<=2") == ["cut", "Named"]
    assert found("is:unfinished msgs:<3") == ["cut"]
    assert [hit["id"] for hit in xcsh_json("search", "is:pinned")] == [pinned.id]


@pytest.mark.parametrize("days_back", range(7))
def test_a_weekday_is_the_start_of_the_latest_such_day(days_back):
    now = time.localtime()
    midnight = time.mktime((now.tm_year, now.tm_mon, now.tm_mday - days_back, 0, 0, 0, 0, 0, -1))
    for name, moment in (("earlier", midnight - 1), ("later", midnight)):
        builder = Builder()
        builder.now = moment
        builder.chat(name, "ok").save()
    day = time.strftime("%A", time.localtime(midnight))
    assert found(f"after:{day}") == found(f"after:{day[:3].lower()}") == ["later"]
    assert found(f"before:{day.lower()}") == ["earlier"]


@pytest.mark.parametrize(
    "text", ["is:un", "msgs:<", "msgs:", "ran:", 'ran:"', "edited:", "branch:", "after:mo"]
)
def test_half_a_filter_is_a_mistake_but_not_while_it_is_typed(text):
    assert Query(text, typing=True).is_empty
    with pytest.raises(UsageError):
        Query(text)


def test_tokens_and_cost_add_up_over_all_branches_and_are_none_where_the_file_has_none():
    priced = Builder().chat("priced", "a", "b", "c", "d", "e")
    for entry, cost in zip(priced.entries[1::2], (0.25, 1e-05, 2), strict=True):
        entry["message"]["usage"] = {"totalTokens": 100, "cost": {"total": cost}}
    priced.entries[2]["parentId"] = None
    path = priced.save()
    Builder().chat("free", "a").save()
    Builder().user("unanswered").save()
    wanted = {"priced": (300, 2.25001), "free": (2, 0), "unanswered": (None, None)}
    assert {row.name: (row.tokens, row.cost) for row in rows()} == wanted
    spaced = [json.dumps(json.loads(line)) for line in path.read_text().splitlines()]
    path.write_text(os.linesep.join(spaced))
    assert {row.name: (row.tokens, row.cost) for row in rows()} == wanted
