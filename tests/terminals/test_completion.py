"""A real Tab key in each shell."""

import os

import pytest

from tests.conftest import need, xcsh
from tests.sessions import Builder

HOSTILE = "$(touch owned) `touch owned` 'a\" b:c\\d \x1b[2J"
ZSH = "PS1='$ '; unsetopt beep; autoload -Uz compinit"
STARTS = {
    "bash": ("bash --noprofile --rcfile ~/.bashrc", ".bashrc", "PS1='$ '; eval \"$(xcsh completions bash)\""),
    "zsh": ("zsh -d", ".zshrc", f"{ZSH}; compinit -u; source <(xcsh completions zsh)"),
    "zsh-fpath": ("zsh -d", ".zshrc", f"{ZSH}; fpath=(~/functions $fpath); compinit -u"),
    "fish": (
        "fish",
        ".config/fish/config.fish",
        "function fish_prompt; echo '$ '; end; set fish_greeting; set fish_autosuggestion_enabled 0\n"
        "xcsh completions fish | source",
    ),
}


@pytest.fixture(params=STARTS)
def shell(request, tmux, home):
    command, rc_file, lines = STARTS[request.param]
    need(command.split()[0])
    # Without its folder of generated completions, fish starts reading every man page.
    for folder in ("functions", ".config/fish", ".local/share/fish/generated_completions"):
        (home / folder).mkdir(parents=True)
    (home / "functions/_xcsh").write_text(xcsh("completions", "zsh").stdout)
    (home / rc_file).write_text(lines + "\n")
    pane = tmux.pane(shell=command, size=(160, 30))
    pane.has_names = request.param != "bash"
    return pane


def completes(pane, typed, expected):
    pane.type(typed).press("Tab").until(lambda: pane.lines()[0].rstrip() == f"$ {expected}")
    pane.press("C-u", "C-l").until(lambda: pane.lines() == ["$"])


def test_tab_completes_ids_commands_options_models_and_paths(shell, mock, home, project):
    first, second = Builder(id="abc12345-1").chat("a", "b"), Builder(id="fed98765-2").chat("a", "b")
    first.save()
    second.save(home / "flat/second.jsonl")
    (project / "notes.jsonl").touch()
    for before in ("--resume ", "-r ", "--resume=", "show "):
        completes(shell, f"xcsh {before}ab", f"xcsh {before}{first.id}")
    for folder in (home / "flat", "~/flat"):
        completes(shell, f"xcsh --session-dir {folder} -r f", f"xcsh --session-dir {folder} -r {second.id}")
    completes(shell, "xcsh expo", "xcsh export")
    completes(shell, "xcsh list --js", "xcsh list --json")
    completes(shell, "xcsh --model claude/t", "xcsh --model claude/two")
    completes(shell, "xcsh import no", "xcsh import notes.jsonl")
    completes(shell, "xcsh --session-dir ~/fl", "xcsh --session-dir ~/flat/")
    completes(shell, "xcsh --resume=./no", "xcsh --resume=./notes.jsonl")


def test_ids_are_listed_newest_first_and_a_hostile_name_stays_text(shell, project):
    Builder(id="a-older", title=HOSTILE).chat("a", "b").save()
    Builder(id="b-$(touch owned)").chat("a", "b").save()
    Builder(id="z-newer", title="Plain name").chat("a", "b").save()
    shell.type("xcsh -r ").press(*["Tab"] * (1 if shell.has_names else 2)).matches("(?s)z-newer.*a-older")
    if shell.has_names:
        shell.shows("Plain name", "$(touch owned) `touch owned` 'a\" b:c\\d")
    assert not os.listdir(project)


def test_man_shows_the_page_in_a_dumb_terminal_without_overstrikes(tmux, home):
    need("man", "col")
    tmux.pane().record(home / "sent").send("TERM=dumb xcsh man").ends_with(0)
    sent = (home / "sent").read_text()
    assert "XCSH" in sent and "\b" not in sent and ".TH" not in sent
