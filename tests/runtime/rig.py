"""The runtime in this process, behind a host that records what it is told and answers from a script."""

import os
import select
import time
from pathlib import Path

import pytest

from tests.sessions import said
from xcsh import config
from xcsh.agent import client
from xcsh.cli import grammar
from xcsh.runtime import commands
from xcsh.runtime.host import Host
from xcsh.runtime.lifecycle import Runtime
from xcsh.sources.registry import AGENTS


class Rig(Host):
    """`answers` holds, for each question to come, words of the option to take, or None for Esc."""

    def __init__(self, can_ask, answers):
        super().__init__(can_ask=can_ask)
        self.answers, self.questions = list(answers), []
        self.notices, self.errors, self.shown, self.editor = [], [], [], []

    def say(self, text, style="note"):
        (self.errors if style == "error" else self.notices).append(text)

    def message_added(self, message):
        self.shown.append(message)

    def history_changed(self):
        self.shown = list(self.live.context.messages())

    def return_text(self, text):
        self.editor.append(text)

    def choose(self, title, options, selected=0):
        self.questions.append((title, list(options)))
        words = self.answers.pop(0)
        return words and next(index for index, option in enumerate(options) if words in option)

    def pick(self, rows):
        finder = rows.finder
        while finder.busy:
            finder.work(0.01)
        self.questions.append(("picker", [hit.row.id for hit in finder.page(0, finder.count)]))
        return self.answers.pop(0) or ""

    def wait(self, done):
        deadline = time.monotonic() + 45
        while not done():
            assert time.monotonic() < deadline, (self.notices, self.errors)
            select.select([self.inbox], [], [], 0.005)
            self.inbox.drain()

    def type(self, text, **options):
        return commands.submit(self.runtime, text, **options)

    def settle(self):
        """Until the turn ends, or asks for approval."""
        self.wait(lambda: not self.live.turn or self.live.turn.awaiting)

    def send(self, *lines):
        for line in lines:
            assert self.type(line), self.errors
            self.settle()

    def refused(self, line):
        """The error that leaves the line in the editor."""
        assert not self.type(line)
        return self.errors[-1]

    def stream(self, prompt, text):
        """Send a prompt, and return once `text` of a held reply has come."""
        assert self.type(prompt), self.errors
        self.wait(lambda: said([{"content": self.live.turn.reply.blocks}]) == [text])

    @property
    def path(self):
        return Path(self.live.session.path)

    @property
    def said(self):
        return said(self.live.context.messages())

    @property
    def results(self):
        """Each tool result's text, and whether it failed."""
        results = [message for message in self.live.context.messages() if message["role"] == "toolResult"]
        return [(text, result["isError"]) for text, result in zip(said(results), results, strict=True)]


@pytest.fixture
def start(monkeypatch):
    """Starts xcsh with a command line, and closes it after the test."""
    monkeypatch.setattr(client, "_FIRST_WAIT", 0.001)
    monkeypatch.setenv("TERM_SESSION_ID", "first")
    runtimes = []

    def start(*arguments, can_ask=True, answers=()):
        rig = Rig(can_ask, answers)
        rig.runtime = Runtime(grammar.parse([str(word) for word in arguments]), config.load(AGENTS), rig)
        runtimes.append(rig.runtime)
        rig.runtime.start()
        return rig

    yield start
    for runtime in runtimes:
        runtime.close()


def session_files():
    """The bytes of every file in a store or a project. Caches and bookmarks do not count."""
    found = [path for path in Path.home().rglob("*") if path.is_file()]
    ignored = {".cache", ".config", "terminal-sessions"}
    return {path: path.read_bytes() for path in found if not ignored & set(path.parts)}


def write_hook(name, source):
    folder = Path(os.environ["XDG_CONFIG_HOME"], "xcsh/hooks")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(source)
