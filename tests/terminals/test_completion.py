"""A real Tab key in each shell."""

import os

import pytest

from tests.conftest import OUTER_ENVIRONMENT, need, xcsh
from tests.sessions import Builder
from xcsh.catalog.query import FILTERS
from xcsh.cli import grammar

HOSTILE = "$(touch owned) `touch owned` 'a\" b:c\\d \x1b[2J"
ZSH = "PS1='$ '; unsetopt beep; autoload -Uz compinit"
BASH = "PS1='$ '; eval \"$(xcsh completions bash)\""
BASH_OPTIONS = "--noprofile --rcfile ~/.bashrc"
STARTS = {
    "bash": (f"bash {BASH_OPTIONS}", ".bashrc", BASH),
    "bash-like-3.2": (f"bash {BASH_OPTIONS}", ".bashrc", f"BASH_COMPAT=32; enable -n compopt; {BASH}"),
    "zsh": ("zsh -d", ".zshrc", f"{ZSH}; compinit -u; source <(xcsh completions zsh)"),
    "zsh-fpath": ("zsh -d", ".zshrc", f"{ZSH}; fpath=(~/functions $fpath); compinit -u"),
    "fish": (
        "fish",
        ".config/fish/config.fish",
        "function fish_prompt; echo '$ '; end; set fish_greeting; set fish_autosuggestion_enabled 0\n"
        "xcsh completions fish | source",
    ),
}
if other_bash := OUTER_ENVIRONMENT.get("XCSH_TEST_BASH"):  # such as macOS's 3.2
    STARTS["bash-other"] = (f"{other_bash} {BASH_OPTIONS}", ".bashrc", BASH)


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
    pane.is_bash = request.param.startswith("bash")
    pane.keeps_order = request.param not in ("bash-like-3.2", "bash-other")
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
    shell.type("xcsh -r ").press(*["Tab"] * (2 if shell.is_bash else 1))
    shell.matches("z-newer .*Plain name").matches("a-older .*touch")
    if shell.keeps_order:
        shell.matches("(?s)z-newer.*a-older")
    shell.shows("Plain name", "$(touch owned) `touch owned` 'a\" b:c\\d")
    assert not os.listdir(project)


@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_a_completed_name_reaches_the_program_as_text(shell, project, quote):
    names = ["My $(touch owned) `touch owned` it's \"a:b=c\" \\ !! *;<é> 'end'", 'Two words "end"']
    for name in names:
        Builder(title=name).chat("a", f"Reply to {name[:2]}.").save()
    for typed in (names[0][:2], "Two w" if quote else "Two\\ w"):
        shell.type(f"xcsh show {quote}{typed}").press("Tab").shows("end").send("")
        shell.shows(f"Reply to {typed[:2]}.").at_prompt().press("C-l").until(lambda: shell.lines() == ["$"])
    assert not os.listdir(project)


@pytest.mark.parametrize("shell", [name for name in STARTS if name != "fish"], indirect=True)
def test_redirections_are_left_to_the_shell(shell, project):
    Builder(id="abc12345-1").chat("a", "b").save()
    (project / "about.txt").touch()
    for before in ("show > ", "show x >", "list 2>> "):
        completes(shell, f"xcsh {before}ab", f"xcsh {before}about.txt")
    completes(shell, "xcsh show 2> errors ab", "xcsh show 2> errors abc12345-1")


def test_a_filter_completes_in_two_steps_and_its_sign_is_quoted(shell):
    shell.type("xcsh search word age").press("Tab").shows("agent:")
    completes(shell, "cl", "xcsh search word agent:claude")
    completes(shell, "xcsh search msgs:\\<", "xcsh search msgs:\\<3")


@pytest.mark.parametrize("shell", ["bash"], indirect=True)
def test_menu_complete_inserts_an_id_without_its_name(shell):
    for session_id in ("abc1", "abc2"):
        Builder(id=session_id, title="Named").chat("a", "b").save()
    shell.send("bind TAB:menu-complete; clear").until(lambda: shell.lines() == ["$"])
    completes(shell, "xcsh show ab", "xcsh show abc2")


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"], indirect=True)
def test_every_command_flag_and_filter_is_offered(shell):
    def offers(typed, words):
        """One word is inserted. Several are listed, in bash once their common start is in."""
        shell.type(typed).press(*["Tab"] * (3 if shell.is_bash and len(words) > 1 else 1))
        shell.until(lambda: set(words) <= set(shell.screen().split()))
        shell.press("C-u", "C-l").until(lambda: shell.lines() == ["$"])

    shell.resize(250, 120)
    offers("xcsh ", [command for command in grammar.COMMANDS if command])
    for command in grammar.COMMANDS:
        offers(f"xcsh {command} --", grammar.flags_of(command))
    offers("xcsh search ", [f"{key}:" for key in FILTERS])
    for key, known in FILTERS.items():
        if known.choices:
            # bash lists only what follows the colon.
            start = "" if shell.is_bash and len(known.choices) > 1 else f"{key}:"
            offers(f"xcsh search {key}:", [start + choice for choice in known.choices])


def test_man_shows_the_page_in_a_dumb_terminal_without_overstrikes(tmux, home):
    need("man", "col")
    tmux.pane().record(home / "sent").send("TERM=dumb xcsh man").ends_with(0)
    sent = (home / "sent").read_text()
    assert "XCSH" in sent and "\b" not in sent and ".TH" not in sent
