import json
import os

import pytest

from tests.sessions import Builder, line
from xcsh.catalog.recent import completions, recent
from xcsh.catalog.scopes import EVERYWHERE, Project
from xcsh.catalog.stores import Stores
from xcsh.sources.pi import scan
from xcsh.view.listing import welcome_lines


def names():
    return [row.name for row in recent(Stores(), Project(os.getcwd()))]


def test_newest_mtime_first_without_stubs_other_projects_or_a_cache(home):
    old = Builder().user("old").save()
    Builder("omp").user("new").save()
    Builder().save()
    Builder(cwd=home).user("elsewhere").save()
    assert names() == ["new", "old"]
    os.utime(old)
    assert names() == ["old", "new"]
    assert not (home / ".cache").exists()


def test_the_name_is_the_title_else_the_first_prompt_else_the_id():
    unnamed = Builder().reply("nobody asked")
    unnamed.save()
    Builder().user("\n  first \x1b[31mline\nsecond line").save()
    for agent in ("pi", "omp", "xcsh"):
        Builder(agent, title=f"named in {agent}").user("prompt").save()
    assert names() == ["named in xcsh", "named in omp", "named in pi", "first line", unnamed.id]


def test_the_welcome_list_cuts_names_to_forty_characters(project):
    Builder().user("x" * 100).save()
    row = welcome_lines(list(recent(Stores(), EVERYWHERE)), str(project), "")[2]
    assert row[1][1] == "x" * 39 + "…"
    assert row[2][1].endswith("ago") or row[2][1].endswith("just now")


@pytest.mark.parametrize(
    "before_the_prompt",
    [
        lambda b: b.message("system", content="", sections={"preamble": "be brief " * 700}),
        lambda b: [b.add("custom", customType="note", data="n" * 100) for _ in range(500)],
        lambda b: b.header.update(padding="h" * 9000),
    ],
)
def test_the_scan_reads_on_when_the_prefix_is_not_enough(before_the_prompt):
    builder = Builder()
    before_the_prompt(builder)
    builder.user("found " + "long " * 40_000).save()
    assert names()[0].startswith("found long")


def test_a_prompt_past_the_bound_does_not_hide_the_row(monkeypatch):
    monkeypatch.setattr(scan, "PROMPT_BOUND", 10_000)
    builder = Builder().user("x" * 20_000)
    builder.save()
    assert names() == [builder.id]


def test_the_last_name_wins_however_much_follows_it():
    builder = Builder(title="first name").user("prompt").add("session_info", name="second name")
    for _ in range(50):
        builder.result("c", 'talk of "session_info" ' * 5000)
    builder.save()
    assert names() == ["second name"]
    builder.grow(lambda b: b.add("session_info", name=""))
    assert names() == ["prompt"]


def test_a_respaced_file_with_a_bom_and_crlf_reads_alike():
    builder = Builder("omp", title="kept").user("prompt")
    path = builder.save()
    records = [json.loads(raw) for raw in path.read_bytes().splitlines()]
    path.write_bytes(
        b"\xef\xbb\xbf" + b"\r\n\r\n".join(json.dumps(r, sort_keys=True).encode() for r in records)
    )
    assert names() == ["kept"]


def test_a_cwd_inside_another_header_field_does_not_mislead(home):
    builder = Builder().user("ours")
    path = builder.save()
    header = {"type": "session", "extra": {"cwd": str(home)}, **builder.header}
    path.write_bytes(line(header) + line(builder.entries[0]))
    assert names() == ["ours"]


def test_completion_offers_this_project_first_then_others(home):
    ours = Builder(id="aaaa0001").user("ours")
    theirs = Builder(id="bbbb0002", cwd=home).user("theirs")
    hostile = Builder(id="aaaa$(touch x)").user("hostile")
    ours.save(), theirs.save(), hostile.save(ours.path.with_name("odd.jsonl"))
    offered = [
        [i for i, _ in completions(Stores(), Project(os.getcwd()), start)] for start in ("", "BB", "c")
    ]
    assert offered == [[ours.id], [theirs.id], []]


def test_completion_knows_this_projects_session_in_another_folder(home):
    ours = Builder().user("ours")
    ours.save(home / ".pi/agent/sessions/anywhere/s.jsonl")
    Builder(cwd=home).user("theirs").save()
    assert [i for i, _ in completions(Stores(), Project(os.getcwd()), "")] == [ours.id]
