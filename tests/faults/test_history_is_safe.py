"""Ways in which tools of this kind have destroyed history, tried on the whole program."""

import json
import os
import stat
import subprocess
import sys
import time

import pytest

from tests.conftest import one_line_error, xcsh, xcsh_json, xcsh_short_of_space
from tests.mock import Reply
from tests.session.live import say, snapshot, turns, with_artifacts, writer_of
from tests.sessions import Builder, line, messages_of, said, stored, version_1


def shown(path):
    return said(xcsh_json("show", path)["messages"])


@pytest.mark.parametrize("content", [b'{"type":"sess', Builder(cwd="/").chat("a", "b").bytes()[1:]], ids=len)
def test_a_file_without_a_header_is_untouched_until_recovery_is_asked_for(mock, project, content):
    (project / "s.jsonl").write_bytes(content)
    assert "--recover" in one_line_error(xcsh("-r", "s.jsonl", "-p", "hi"))
    assert [path.read_bytes() for path in project.iterdir()] == [content]
    assert xcsh("-r", "s.jsonl", "--recover", "-p", "hi").returncode == 0
    assert content in [path.read_bytes() for path in project.iterdir()]


def test_import_replaces_no_namesake_and_a_failed_one_leaves_nothing(home):
    builder = Builder("xcsh").chat("stored", "b")
    before = snapshot(builder.save().parent)
    outside = home / builder.path.name
    outside.write_bytes(b"broken\n")
    one_line_error(xcsh("import", outside))
    assert snapshot(builder.path.parent) == before
    outside.write_bytes(builder.bytes().replace(b"stored", b"other"))
    assert xcsh("import", outside).returncode == 0
    assert sorted(turns(path)[0] for path in stored()) == ["other", "stored"]


def test_a_second_xcsh_is_pointed_to_a_fork(mock):
    builder = Builder().chat("a", "b")
    with writer_of(builder.save()):
        assert "--fork" in one_line_error(xcsh("-r", builder.id, "-p", "hi"))
        for command in (["rm"], ["rename", "Name"]):
            assert "another xcsh" in one_line_error(xcsh(command[0], builder.id, *command[1:]))
    assert builder.path.read_bytes() == builder.bytes()


def test_an_old_view_erases_nothing_when_it_migrates():
    builder = Builder(version=2).chat("a", "b")
    with writer_of(builder.save()) as writer:
        builder.grow(lambda other: other.user("theirs"))
        say(writer, "ours")
    assert turns(builder.path) == ["a", "b", "theirs", "ours"]


@pytest.mark.parametrize("ending", [b"", b'\n{"type":'])
def test_an_unterminated_last_line_does_not_fuse_with_the_next(mock, ending):
    builder = Builder().chat("a", "b")
    builder.save().write_bytes(builder.bytes()[:-1] + ending)
    xcsh("-r", builder.id, "-p", "c")
    assert builder.path.read_bytes().startswith(builder.bytes()[:-1] + ending + b"\n")
    assert shown(builder.path) == ["a", "b", "c", "ack 1"]


@pytest.mark.parametrize(
    ("damage", "left"),
    [
        (lambda raw: bytes(300) + b"\n" + raw, ["a", "b連", "c", "d"]),
        (lambda raw: raw[:-1], ["a", "b連", "c", "d"]),
        (lambda raw: raw[: raw.index("連".encode()) + 1] + b"\n", ["a", "c", "d"]),
        (lambda raw: raw.replace("連".encode(), bytes(3)), ["a", "c", "d"]),
    ],
    ids=["zeros", "fused", "cut in a character", "zeros in a reply"],
)
def test_damage_in_mid_file_costs_only_itself_and_is_reported(damage, left):
    builder = Builder().chat("a", "b連", "c", "d")
    reply = line(builder.entries[1])
    builder.save().write_bytes(builder.bytes().replace(reply, damage(reply)))
    done = xcsh("show", builder.id, "--json")
    assert said(json.loads(done.stdout)["messages"]) == left
    assert "1 unreadable line (first: 3)" in done.stderr
    assert [row["id"] for row in xcsh_json("list")] == [builder.id]


def test_a_failed_write_is_shown_and_fails_the_run(mock):
    builder = Builder().chat("a", "b")
    limit = builder.save().stat().st_size + 50
    done = xcsh_short_of_space(limit, "-r", builder.id, "-p", "c")
    assert done.returncode == 1 and "File too large" in done.stderr
    assert shown(builder.path) == ["a", "b"]


def test_the_first_prompt_is_on_disk_before_any_reply(mock):
    mock.script.append(Reply(hold=True))
    with subprocess.Popen([sys.executable, "-m", "xcsh", "-p", "hi"], stdin=subprocess.DEVNULL) as process:
        while not mock.requests and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert [turns(path) for path in stored()] == [["hi"]]


def test_looking_and_opening_change_and_delete_nothing_however_old(mock, home):
    builders = [Builder(version=2).chat("a", "b"), version_1(Builder().chat("a", "b")), Builder()]
    for builder in builders:
        os.utime(builder.save(), (1e9, 1e9))
    before = snapshot(home / ".pi")
    for command in (["list"], ["search", "a"], ["show", builders[1].id], ["export", builders[0].id]):
        assert xcsh(*command).returncode == 0
    for builder in builders:
        assert "Resumed session" in xcsh("--plain", "-r", builder.id, stdin="/quit\n").stdout
    assert snapshot(home / ".pi") == before


@pytest.mark.parametrize("flag", ["--resume", "--fork"])
def test_a_missing_target_is_no_blank_session(mock, project, flag):
    assert "typo.jsonl" in one_line_error(xcsh(flag, "./typo.jsonl", "-p", "hi"))
    assert not (stored() or list(project.iterdir()) or mock.requests)


@pytest.mark.parametrize(
    ("agent", "start"), [("omp", b""), ("omp", b"\xef\xbb\xbf"), ("pi", b"\xef\xbb\xbf")]
)
def test_a_slot_or_a_byte_order_mark_hides_no_session(agent, start):
    builder = Builder(agent, title="Named").chat("a", "b")
    builder.save().write_bytes(start + builder.bytes())
    assert [(row["title"], row["agent"]) for row in xcsh_json("list")] == [("Named", agent)]
    assert shown("Named") == ["a", "b"]


def test_line_separators_split_no_record_and_are_written_escaped(mock):
    words = "x\u2028y\u2029z\x85w"
    builder = Builder().chat(words, "b")
    xcsh("-r", builder.save(), "-p", words)
    assert shown(builder.path) == [words, "b", words, "ack 1"]
    assert builder.path.read_bytes().removeprefix(builder.bytes()).isascii()


def test_half_an_emoji_stays_on_disk_and_fails_nothing(mock):
    builder = Builder().chat("a\ud83d", "b\ud83d")
    builder.save()
    for command in (["list"], ["show", builder.id], ["--fork", builder.id, "-p", "hi"]):
        assert xcsh(*command).returncode == 0
    assert turns(stored()[0])[:2] == ["a\ud83d", "b\ud83d"]


def test_signatures_are_copied_exactly_and_not_sent_to_another_model(mock, home):
    signed = [{"type": "thinking", "thinking": "t", "thinkingSignature": mark} for mark in ("c2ln+/==", "")]
    builder = Builder().user("a").reply(*signed, "b", model="other/m", api="anthropic-messages")
    xcsh("import", builder.save(home / "s.jsonl"))
    assert xcsh("--fork", builder.path, "--model", "claude/one", "-p", "hi").returncode == 0
    assert [messages_of(path)[1]["content"][:2] for path in stored()] == [signed, signed]
    assert "c2ln" not in json.dumps(mock.requests[0].body)


def test_odd_records_and_stray_files_crash_nothing_and_are_named(mock):
    builder = Builder().message("user", content=None).user("a").add("message").add("message", message=[])
    builder.reply({"type": "toolCall", "id": "c", "name": None, "arguments": None}, {"type": "text"})
    builder.save().write_bytes(builder.bytes() + b"null\n[]\n")
    builder.path.with_name("stray.jsonl").write_text('{"event":1}\n')
    listing = xcsh("list", "--json")
    assert "stray.jsonl" in listing.stderr and len(json.loads(listing.stdout)) == 1
    for command in (["show"], ["export", "--format", "html"], ["-p", "hi", "-r"]):
        assert xcsh(*command, builder.id).returncode == 0


def test_all_that_xcsh_makes_is_private(mock, home):
    builder = Builder(version=2).chat("a", "b")
    with_artifacts(builder.save())
    before = set(home.rglob("*"))
    for command in (
        ["-p", "hi"],
        ["--fork", builder.id, "-p", "hi"],
        ["-r", builder.id, "-p", "hi"],
        ["list"],
    ):
        assert xcsh(*command, umask=0).returncode == 0
    made = set(home.rglob("*")) - before
    assert {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in made} == {
        (False, 0o600),
        (True, 0o700),
    }


def test_a_run_without_a_session_saves_nothing_after_any_switch(mock, home):
    builder = Builder().chat("a", "b")
    builder.save()
    typed = f"/new\nsecret\n/resume {builder.id}\nsecret\n/clone\nsecret\n/import {builder.path}\nsecret\n"
    xcsh("--plain", "--no-session", stdin=typed)
    assert len(mock.requests) == 4
    assert not [name for name, (data, _) in snapshot(home).items() if b"secret" in data]
