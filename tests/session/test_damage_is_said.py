"""Damage loses as little as it can, and the user hears of it however the session is opened."""

import itertools

import pytest

from tests.conftest import xcsh
from tests.session.live import opened, turns
from tests.sessions import Builder, line

WAYS = {
    "-p": (["-r", "{}", "-p", "hi"], ""),
    "-c": (["-c", "-p", "hi"], ""),
    "line mode": (["--plain", "-r", "{}"], "hi\n"),
    "/resume": (["--plain"], "/resume {}\nhi\n"),
    "/import": (["--plain"], "/import {}\n"),
    "/export": (["--plain", "-r", "{}"], "/export out.md\n"),
    "fork": (["--fork", "{}", "-p", "hi"], ""),
    "import": (["import", "{}"], ""),
    "export": (["export", "{}"], ""),
    "export jsonl": (["export", "{}", "-o", "out.jsonl"], ""),
}


def damaged_inside(padding):
    """An early reply whose line looks whole at both ends."""
    builder = Builder().chat("x" * padding, "BROKEN", *["more"] * 100)
    builder.save().write_bytes(builder.bytes().replace(b'"BROKEN"', b'"BRO"KEN'))
    return builder.path


@pytest.mark.parametrize("padding", [1, 150_000], ids=["small", "large"])
@pytest.mark.parametrize(("arguments", "typed"), WAYS.values(), ids=WAYS)
def test_damage_inside_a_reply_is_said_once(arguments, typed, padding, mock):
    path = damaged_inside(padding)
    done = xcsh(*(word.format(path) for word in arguments), stdin=typed.format(path))
    assert (done.returncode, (done.stdout + done.stderr).count("1 unreadable message")) == (0, 1), done.stderr


def test_a_small_session_is_checked_even_if_nothing_is_sent(mock):
    assert "1 unreadable message" in xcsh("--plain", "-r", damaged_inside(1)).stdout


@pytest.mark.parametrize("circle", [(1, 2), *itertools.permutations((1, 2, 3))], ids=str)
def test_entries_that_are_each_others_parents_are_all_kept(circle):
    builder = Builder().chat("a", "b", "c", "d", "e")
    for child, parent in itertools.pairwise((*circle, circle[0])):
        builder.entries[child]["parentId"] = builder.entries[parent]["id"]
    assert "broken parent link" in opened(builder).damage
    assert turns(builder.path) == ["a", "b", "c", "d", "e"]


def test_an_entry_hidden_by_another_with_its_id_is_damage_but_a_repeated_line_is_not():
    builder = Builder().chat("a", "b", "c")
    builder.entries.append(builder.entries[-1])
    assert opened(builder).damage == ""
    builder.entries.append({**builder.entries[-1], "message": {"role": "user", "content": "other"}})
    assert "1 reused entry id" in opened(builder).damage


def test_recovery_says_what_it_could_not_read(project):
    first, *rest = map(line, Builder().chat("a", "b", "c").entries)
    (project / "s.jsonl").write_bytes(b"".join([first, b'{"type":"mess\n', *rest]))
    assert "1 unreadable line" in xcsh("--plain", "-r", "s.jsonl", "--recover").stdout
