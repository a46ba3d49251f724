"""An export says which of its turns the model does not see."""

import re

import pytest

from tests.conftest import xcsh
from tests.sessions import Builder

both_formats = pytest.mark.parametrize("format", ["md", "html"])


def headings(page):
    return [found.lower() for found in re.findall(r"^(?:## |<h2.*?>)([^<\n]*)", page, re.MULTILINE)]


def cleared_twice():
    builder = Builder("omp").chat("one", "two").add("reset_boundary").user("three").add("reset_boundary")
    return builder.chat("four", "five").save()


def assert_marks_both_clears(page):
    expected = ["you (cleared)", "agent (cleared)", "note", "you (cleared)", "note", "you", "agent"]
    assert headings(page) == expected
    assert re.search("two.*cleared here.*three.*cleared here.*four", page, re.DOTALL)


@both_formats
def test_cleared_turns_are_marked(format):
    assert_marks_both_clears(xcsh("export", cleared_twice(), "--format", format).stdout)


@both_formats
def test_cleared_turns_are_still_marked_in_a_copy(format):
    copied = xcsh("import", cleared_twice()).stdout.strip()
    assert_marks_both_clears(xcsh("export", copied, "--format", format).stdout)


def test_a_clear_on_another_branch_marks_nothing():
    path = Builder("omp").chat("one", "two").add("reset_boundary").at(1).user("three").save()
    assert headings(xcsh("export", path).stdout) == ["you", "agent", "you"]


@both_formats
def test_only_output_that_was_kept_from_the_model_is_marked(format):
    builder = Builder().message("bashExecution", command="a", output="shared", exitCode=0)
    builder.message("bashExecution", command="b", output="private", exitCode=0, excludeFromContext=True)
    page = xcsh("export", builder.save(), "--format", format).stdout
    assert page.count("Not seen by the model") == 1
    assert "Not seen by the model" in page.partition("private")[2]
