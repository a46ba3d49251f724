"""The man page, `--help` and completion, held to the tables that the program runs on."""

import json
import re
import shlex
import subprocess
import textwrap

import pytest

from tests.conftest import ROOT, need, xcsh
from tests.sessions import Builder
from xcsh import __version__, config, keys
from xcsh.catalog.query import FILTERS, Query
from xcsh.catalog.stores import Stores
from xcsh.cli import grammar
from xcsh.cli.complete import complete
from xcsh.runtime.commands import COMMANDS
from xcsh.sources.registry import AGENTS

PAGE = ROOT / "man/xcsh.1"
SOURCE = PAGE.read_text()
NAMED_COMMANDS = [name for name in grammar.COMMANDS if name]


def section(title):
    return SOURCE.partition(f"\n.Sh {title}\n")[2].partition("\n.Sh ")[0]


def test_the_page_is_clean_and_of_this_version():
    need("mandoc")
    lint = subprocess.run(["mandoc", "-T", "lint", PAGE], capture_output=True, text=True)
    assert (lint.returncode, lint.stdout) == (0, "")
    assert f"This page is for {__version__}." in SOURCE


def test_the_changelog_has_this_version():
    assert f"\n## {__version__} - " in (ROOT / "CHANGELOG.md").read_text()


def test_commands_agree():
    assert re.findall(r"^\.It Cm (\w+)", section("COMMANDS"), re.M) == NAMED_COMMANDS
    assert complete("bash", [""]) == NAMED_COMMANDS
    assert re.findall(r"^  ([a-z]+) ", xcsh("--help").stdout, re.M) == NAMED_COMMANDS


def test_options_agree():
    items = re.findall(r"^\.It Fl (.*?)(?: (?:Ar|Op) .*)?$", section("OPTIONS").replace("\\", ""), re.M)
    documented = {frozenset(f"-{word}" for word in item.split(" , ")) for item in items}
    assert documented == {frozenset([flag, *others]) for flag, (others, *_) in grammar.FLAGS.items()}


@pytest.mark.parametrize("command", grammar.COMMANDS)
def test_each_commands_options_are_in_its_help_and_completion(command):
    flags = list(grammar.flags_of(command))
    assert complete("bash", [*command.split(), "-"]) == flags
    assert all(flag in grammar.help_text(command) for flag in flags)


def test_keys_agree():
    documented = re.findall(r"^\.It Cm (\w+)\n(.*): (.*)\.$", section("KEYS"), re.M)
    assert documented == [
        (action, ", ".join(names), does) for action, (_, names, does) in keys.ACTIONS.items()
    ]


def test_slash_commands_agree():
    assert re.findall(r"^\.It Ic (/\w+)", section("IN A SESSION"), re.M) == list(COMMANDS)


def test_filters_agree():
    assert set(re.findall(r"^\.It Li (\w+) ?:", section("SEARCH"), re.M)) == set(FILTERS)


@pytest.mark.parametrize("command", [["list"], ["search", "prompt"], ["stats"]])
def test_each_json_field_is_documented(command):
    Builder().user("prompt").save()
    printed = xcsh(*command, "--json").stdout
    fields = set(re.findall(r'"(\w+)":', printed))
    assert fields and fields <= set(re.findall(r"\w+", section("OUTPUT FOR SCRIPTS")))


def test_the_readmes_commands_parse():
    examples = re.findall(r"\| `(xcsh .*)` \|$", (ROOT / "README.md").read_text(), re.M)
    assert examples
    for command in (command for example in examples for command in example.split(r" \| ")):
        options = grammar.parse(shlex.split(command)[1:])
        if options.command == "search":
            assert not Query.from_arguments(options.words).is_empty


def test_the_example_settings_load_and_show_every_setting(config_dir):
    example = re.search(r"\.Bd .*?\n(.*?)\.Ed", section("SETTINGS"), re.S)[1]
    (config_dir / "config.toml").write_text(textwrap.dedent(example))
    assert config.load(AGENTS).keys == {"rename": ["f2", "ctrl r"]}
    assert all(re.search(rf"^\[?{name}\b", example, re.M) for name in vars(config.Settings()))


def test_the_example_settings_show_each_agents_default_command():
    shown = {agent: json.loads(words) for agent, words in re.findall(r"^(\w+) = (\[.*\])$", SOURCE, re.M)}
    assert all(Stores().source_for(agent).commands(agent, {})[0] == shown[agent] for agent in AGENTS)


def test_the_program_prints_the_files_that_it_ships():
    assert xcsh("man").stdout == SOURCE
    assert xcsh("completions", "zsh").stdout == (ROOT / "completions/_xcsh").read_text()
