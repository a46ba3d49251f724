"""What a preview leaves out, and how it says so."""

import pytest

from xcsh.catalog.hits import Hit
from xcsh.sources.summary import Row, Said
from xcsh.view import cells, listing
from xcsh.view.preview import preview_lines

CODE = "Like this:\n\n```python\nfirst()\nsecond()\nthird()\n```"
TABLE = "All pass:\n\n| Worker | Lost |\n|---|---|\n| before | 1600 |\n| after | 0 |"


def hit_in(said, *words):
    return Hit(Row("/s.jsonl"), said=tuple(said), words=words)


def preview(texts, rows, *words, columns=80):
    turns = [Said(str(number), "assistant", text) for number, text in enumerate(texts)]
    hit = hit_in([said for said in turns if any(word in said.text for word in words)], *words)
    lines = preview_lines(hit, turns, columns, rows + 1)[1:]
    assert len(lines) <= rows
    assert all(cells.line_width(line) <= columns for line in lines)
    return [cells.render(line, styled=False).removeprefix("agent").strip() for line in lines]


def test_a_message_that_fits_is_as_in_the_reader():
    assert preview([CODE], 7) == CODE.split("\n")


def test_blank_lines_and_fences_give_way_before_code():
    assert preview([CODE], 4) == ["Like this:", "first()", "second()", "third()"]


def test_each_message_that_is_cut_says_so():
    assert preview([CODE, "Done."], 4) == ["Like this:", "first() …", "Done."]


def test_a_heading_comes_only_with_a_row_of_its_table():
    assert preview([TABLE], 2) == ["All pass: …"]
    assert preview([TABLE], 3) == ["All pass:", "Worker │ Lost", "before │ 1600 …"]


@pytest.mark.parametrize("columns", [20, 80])
@pytest.mark.parametrize("rows", range(2, 9))
def test_the_hit_stays_in_view_between_two_marks(rows, columns):
    long = "\n".join("walrus" if number == 50 else f"line {number}" for number in range(100))
    shown = "\n".join(preview(["before", long, "after"], rows, "walrus", columns=columns))
    assert "walrus" in shown
    assert shown.count("…") == 2


def test_a_snippet_has_no_fence_unless_that_is_what_matched():
    def snippet(word):
        hit = hit_in([Said("1", "assistant", CODE)], word)
        return cells.render(listing.snippet_line(hit, 80), styled=False)

    assert snippet("second") == "Like this: first() second() third()"
    assert "```python" in snippet("python")


def test_the_most_used_agents_differ_in_colour():
    agents = ("xcsh", "pi", "omp", "claude", "codex", "opencode")
    colours = {cells.STYLES[listing.agent_style(agent)][0] for agent in agents}
    assert len(colours) == len(agents)
