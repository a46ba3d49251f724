"""Other agents' sessions in the picker."""

import sys

import pytest

from tests.sessions import stored
from tests.sources import claude_store


@pytest.fixture
def shell(tmux, home, billing):
    """Opens a pane whose only agents are stand-ins with the given names."""
    claude_store.write("count the carts", "wc -l", "12", "There are twelve.")
    (home / "bin").mkdir()

    def run(arguments, *installed):
        for name in installed:
            (home / "bin" / name).write_text(f'#!/bin/sh\necho "{name} got" "$@"\n')
            (home / "bin" / name).chmod(0o700)
        return tmux.pane(f"PATH={home}/bin {sys.executable} -m xcsh {arguments}").shows("2 of 2")

    return run


def test_the_hint_names_the_program_that_enter_runs(shell):
    pane = shell("-r", "claude", "pi").type("billing").shows("Enter resume", "^O open in pi")
    pane.press("C-u").type("carts").shows("Enter open in claude", without=["^O"]).press("Enter")
    pane.shows(f"claude got --resume {claude_store.ID}")


@pytest.mark.parametrize("arguments", ["-r", "open"])
def test_without_the_owner_enter_reads(shell, arguments):
    pane = shell(arguments).type("carts").shows("Enter read").press("Enter")
    pane.shows("There are twelve.", "no claude is on PATH", "read only")


def test_a_key_carries_a_copy_on_in_another_agent(shell):
    pane = shell("-r", "omp").type("carts").shows("1 of 2").press("M-o").shows("pi (not installed)")
    pane.press("Escape").shows("1 of 2").press("M-o").matches("^▸ omp$").press("Enter").shows(
        "omp got --resume"
    )
    assert len(stored("omp")) == 1


def test_line_mode_carries_on_too(shell):
    pane = shell("--plain -r", "omp").send("carts").shows("1 of 2").send(":carry 1").shows("1  omp")
    pane.send("1").shows("omp got --resume")
