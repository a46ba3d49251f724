import os
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.conftest import need
from tests.interop import pi
from tests.session.live import say, turns, writer_of
from tests.sessions import Builder, line, said
from xcsh.cli.dispatch import main
from xcsh.session import copy
from xcsh.session.context import Context
from xcsh.session.load import build, load
from xcsh.session.tree import Session
from xcsh.session.writer import Writer

WORDS = st.text(st.sampled_from('ab \n"\\}連😀\u2028\x85\x00\ud83d'), min_size=1, max_size=6)
PI_STEPS = [
    lambda b, words, id: b.user(words),
    lambda b, words, id: b.reply(words),
    lambda b, words, id: b.result("c", words),
    lambda b, words, id: b.add("compaction", summary=words, firstKeptEntryId=id, tokensBefore=1),
    lambda b, words, id: b.add("branch_summary", summary=words, fromId=id),
    lambda b, words, id: b.add("custom_message", customType="x", content=words, display=True),
    lambda b, words, id: b.add("context_edit", targetId=id, replacement=None),
    lambda b, words, id: b.add("context_edit", targetId=id, replacement={"content": words}),
    lambda b, words, id: b.add("label", targetId=id, label=words),
    lambda b, words, id: b.add("session_info", name=words),
    lambda b, words, id: b.add("model_change", provider="p", modelId=words),
    lambda b, words, id: b.add("thinking_level_change", thinkingLevel="high"),
    lambda b, words, id: b.add("unknown", data={words: [1.5, None]}),
    lambda b, words, id: b.message("system", content=words),
]
STEPS = [
    *PI_STEPS,
    lambda b, words, id: b.add("reset_boundary"),
    lambda b, words, id: b.add("mode_change", mode="plan"),
    lambda b, words, id: b.result("c", "", "todo", details={"phases": [{"name": words}]}),
]


@st.composite
def trees(draw, steps=STEPS, agents=("pi", "omp", "xcsh")):
    builder = Builder(draw(st.sampled_from(agents))).user("start")
    for count in range(1, draw(st.integers(1, 14))):
        earlier = st.integers(0, count - 1)
        if draw(st.integers(0, 4)) == 4:
            builder.at(draw(earlier))
        draw(st.sampled_from(steps))(builder, draw(WORDS), builder.entries[draw(earlier)]["id"])
    return builder


def meaning(session):
    context = Context(session)
    return list(context.messages()), context.model, context.thinking, context.mode, context.todos


@given(trees())
def test_any_tree_survives_write_fork_export_and_import(builder):
    folder = tempfile.mkdtemp(dir=Path.home())
    source = load(str(builder.save(f"{folder}/source.jsonl")))
    with Writer(Session(builder.header, path=f"{folder}/written.jsonl"), "") as writer:
        for entry in builder.entries:
            writer.session.leaf = entry["parentId"]
            writer.append(entry["type"], **entry)
            writer.flush(settings_too=True)
    fork = copy.whole(load(writer.session.path), "/")
    copy.save(fork, folder, fork)
    assert main(["export", fork.path, "--format", "jsonl", "-o", f"{folder}/out.jsonl"]) == 0
    assert main(["import", f"{folder}/out.jsonl", "--session-dir", f"{folder}/store"]) == 0
    for path in (writer.session.path, fork.path, f"{folder}/out.jsonl", *Path(folder).glob("store/*")):
        assert meaning(load(str(path))) == meaning(source)


@settings(max_examples=6)
@given(trees())
def test_a_file_cut_at_any_byte_opens_with_its_whole_entries(builder):
    path, end = builder.save(), len(builder.bytes())
    whole = list(builder.entries)
    for size in range(end, end - sum(map(len, map(line, whole))) - 2, -1):
        os.truncate(path, size)
        if whole and size < end - 1:
            end -= len(line(whole.pop()))
        assert [entry.record for entry in load(str(path)).entries.values()] == whole


@given(trees(), st.floats(0, 1))
def test_a_cut_file_can_be_continued(builder, share):
    body = sum(map(len, map(line, builder.entries)))
    os.truncate(builder.save(), len(builder.bytes()) - round(body * share))
    before = turns(builder.path)
    with writer_of(builder.path) as writer:
        say(writer, "next")
    assert turns(builder.path)[-1] == "next"
    assert len(turns(builder.path)) == len(before) + 1


@given(trees(), st.lists(st.tuples(st.floats(0, 0.99), st.integers(1, 300)), max_size=2))
def test_the_lazy_load_equals_the_full_one_even_with_zeroed_blocks(builder, holes):
    body = bytearray(b"".join(map(line, builder.entries)))
    for share, size in holes:
        at = int(share * len(body))
        body[at : at + size] = bytes(size)
    builder.save().write_bytes(line(builder.header) + body)
    lazy = load(str(builder.path))
    with builder.path.open("rb") as file:
        full = build(Session(builder.header), file.readlines()[1:], lazily=False)
    shapes = [[(e.id, e.parent, e.kind, e.role, e.tool) for e in s.entries.values()] for s in (lazy, full)]
    assert (shapes[0], lazy.damage, meaning(lazy)) == (shapes[1], full.damage, meaning(full))


def test_pi_builds_the_same_context_from_any_tree(home):
    need("pi", "node")
    paths = []

    @settings(max_examples=150)
    @given(trees(PI_STEPS, ["pi"]))
    def gather(builder):
        paths.append(builder.save())

    gather()
    for path, seen in zip(paths, pi.load(paths, home / "pi"), strict=True):
        assert turns(path) == said(seen["messages"]), path.read_text(errors="replace")
