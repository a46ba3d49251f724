"""Every parser's seeds: those of `parsers`, and of each module here that is named for an agent."""

from importlib import import_module
from pathlib import Path

from tests.fuzz import parsers
from xcsh.sources.registry import AGENTS

SEEDS = dict(parsers.SEEDS)
for agent in AGENTS:
    if Path(__file__).with_name(f"{agent}.py").exists():
        SEEDS |= import_module(f"tests.fuzz.{agent}").SEEDS
