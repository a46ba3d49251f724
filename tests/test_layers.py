"""The shape of the package: who may import whom, and what each command may load."""

import ast
import graphlib
import subprocess
import sys

import pytest

from tests.conftest import ROOT
from tests.sessions import Builder
from xcsh.sources.registry import AGENTS, OTHER_AGENTS

LAYERS = [
    {"session"},
    {"sources"},
    {"catalog"},
    {"agent"},
    {"view"},
    {"runtime"},
    {"plain", "ui"},
    {"cli", "__main__"},
]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "xcsh").rglob("*.py")
}


def depth(part):
    return next((number for number, layer in enumerate(LAYERS, 1) if part in layer), 0)


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_a_layer_imports_only_from_those_below_it_and_only_the_screen_imports_urwid():
    wrong = []
    for path in (ROOT / "xcsh").rglob("*.py"):
        own = path.relative_to(ROOT).with_suffix("").parts[1]
        for top, part, *_ in (f"{name}.".split(".") for name in imports_of(path)):
            upwards = (
                top == "xcsh" and part != own and depth(part) >= max(depth(own), 1) and own != "__main__"
            )
            if upwards or (top == "urwid" and own != "ui"):
                wrong.append(f"{path.relative_to(ROOT)} imports {top}.{part}")
    assert wrong == []


def test_no_imports_form_a_circle_even_for_types():
    def module_of(name):
        return name if name in MODULES else name.rpartition(".")[0]

    graph = {name: set(map(module_of, imports_of(path))) - {name} for name, path in MODULES.items()}
    assert set(graphlib.TopologicalSorter(graph).static_order()) >= MODULES.keys()  # a circle raises


def test_no_agent_is_named_outside_the_sources():
    others = set(AGENTS) - {"xcsh"}
    named = [
        (name, node.value)
        for name, path in MODULES.items()
        if not name.startswith("xcsh.sources")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant) and node.value in others
    ]
    assert named == [("xcsh.agent.chat_completions", "qwen")]  # the models' way to ask for thinking


OTHER_SOURCES = {f"xcsh.sources.{agent}" for agent in OTHER_AGENTS}


@pytest.mark.parametrize(
    ("arguments", "spared"),
    [
        (["__complete", "zsh", "-r", ""], {"urwid", "platformdirs", "sqlite3", "http"}),
        (["list"], {"urwid", "http", "subprocess", "dataclasses"}),
        (["search", "prompt"], {"urwid", "http", "subprocess", "dataclasses"}),
        (["--plain", "-c"], {"urwid", "http", "subprocess", "dataclasses"}),
    ],
)
def test_a_command_does_not_load_what_it_does_not_need(arguments, spared):
    Builder().user("prompt").save()
    command = [sys.executable, "-X", "importtime", "-m", "xcsh", *arguments]
    done = subprocess.run(command, input="", capture_output=True, text=True, check=True)
    by_xcsh = done.stderr.partition(" xcsh\n")[2]
    loaded = {line.rpartition("|")[2].strip() for line in by_xcsh.splitlines()}
    assert loaded and not spared & loaded
    assert not [name for name in loaded if name.startswith(tuple(OTHER_SOURCES))]  # none has a store here
