"""`xcsh stats`."""

import pytest

from tests.cli.test_tidying import on_a_terminal
from tests.conftest import xcsh, xcsh_json
from tests.sessions import Builder, text
from xcsh.sources.summary import Row
from xcsh.text import byte_size
from xcsh.view import cells, stats


def priced(tokens, cost, **header):
    usage = {"totalTokens": tokens, "cost": {"total": cost}}
    builder = Builder(**header).user("a")
    return builder.message("assistant", content=[text("b")], api="any", usage=usage, stopReason="stop").save()


@pytest.fixture
def used(home):
    (home / "link").symlink_to("shop")
    unanswered = Builder("omp", cwd=home / "blog").user("a").save()
    return [priced(1000, 0.5), priced(500, 0.25, cwd=home / "link"), unanswered]


def test_json_adds_up_by_agent_and_by_project(used, home):
    deleted = Builder().user("gone").save()
    size = deleted.stat().st_size
    xcsh("rm", deleted)
    report = xcsh_json("stats")
    figures = [(row["agent"], row["sessions"], row["tokens"], row["cost"]) for row in report["agents"]]
    assert figures == [("pi", 2, 1500, 0.75), ("omp", 1, None, None)]
    projects = [(row["cwd"], row["sessions"]) for row in report["projects"]]
    assert projects == [(f"{home}/shop", 2), (f"{home}/blog", 1)]
    assert report["total"]["size"] == sum(path.stat().st_size for path in used)
    assert report["total"]["sessions_with_cost"] == 2
    assert report["trash"] == {"sessions": 1, "size": size + len(str(deleted))}
    assert report["cache"]["size"] == (home / ".cache/xcsh-sessions/sessions.db").stat().st_size


def test_what_is_unknown_is_not_shown_as_zero(used):
    rows = {line.split()[0]: line.split()[4:6] for line in xcsh("stats").stdout.splitlines() if line}
    assert (rows["pi"], rows["omp"], rows["all"]) == (["1.5k", "$0.75"], ["-", "-"], ["1.5k+", "$0.75+"])


@pytest.mark.parametrize(("name", "value"), [("TERM", "dumb"), ("LANG", "C"), ("", "--plain")])
def test_bars_are_ascii_in_line_mode_and_without_utf8(used, monkeypatch, name, value):
    assert "█" in on_a_terminal("stats")[1]
    if name:
        monkeypatch.setenv(name, value)
    _, shown = on_a_terminal("stats") if name else on_a_terminal("stats", value)
    assert "#" in shown and shown.isascii()
    assert name == "LANG" or "\x1b" not in shown


def test_it_fits_any_width_and_sums_up_the_tail():
    folder = "/a/long/way/down/写真\x1b[2J/" * 3
    rows = [
        Row("", cwd=f"{folder}{number}", agent="pi", size=10**11, tokens=10**10, cost=999.0)
        for number in range(30)
    ]
    for columns in range(39, 200):
        lines = stats.tables(rows, columns, ascii_only=False)
        assert max(map(cells.line_width, lines)) <= columns
        shown = " ".join(
            " ".join(cells.render(line, styled=False) for line in lines).replace("█", "").split()
        )
        assert "18 others 18 1.8 TB 180B $18k" in shown and "\x1b" not in shown


def test_a_home_without_sessions():
    assert xcsh("stats").stdout.startswith("No sessions found.\nTrash: empty\nCache: ")


def test_sizes_have_at_most_three_digits():
    sizes = [byte_size(size) for size in (0, 999, 1000, 9960, 999_600, 34_000_000)]
    assert sizes == ["0 B", "999 B", "1.0 kB", "10 kB", "1.0 MB", "34 MB"]
