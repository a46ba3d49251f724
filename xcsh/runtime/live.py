"""The live session: its file, its settings, its queues, and the turn that may be running."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from xcsh import paths
from xcsh.config import LEVELS
from xcsh.errors import XcshError, describe
from xcsh.fields import Record, text_block
from xcsh.runtime.activity import Activity
from xcsh.runtime.damage import watch_damage
from xcsh.runtime.inbox import Inbox
from xcsh.runtime.listener import Listener
from xcsh.session.context import Context
from xcsh.session.tree import Session
from xcsh.session.writer import Writer

if TYPE_CHECKING:  # the picker alone needs none of the agent
    from xcsh.agent.client import Client
    from xcsh.agent.jobs import Jobs
    from xcsh.agent.models import Model, Registry


class StaleSessionError(XcshError):
    pass


class NoModelError(XcshError):
    pass


class LiveSession:
    def __init__(
        self, writer: Writer, cwd: str, registry: Registry, inbox: Inbox, jobs: Jobs, *, read_only: bool
    ) -> None:
        self._writer: Writer | None = writer
        self.cwd, self.registry, self.inbox, self.read_only = cwd, registry, inbox, read_only
        self.jobs = jobs
        self.listener = Listener()
        self.told: set[str] = set()  # notices that need not be given again
        self.on_saved: Callable[[], None] = lambda: None
        self.context = Context(writer.session)
        self.title = writer.session.title
        self.model: Model | None = None
        self.missing_model = ""  # the one that was wanted, when no other may stand in for it
        self.thinking = "off"
        self.approve_all = False
        self.steering: list[str] = []
        self.follow_ups: list[str] = []
        self.next_turn: list[Record] = []  # the records of `!` commands
        self.turn: Activity | None = None
        self.failure = ""  # why the last turn ended badly
        self.overflowed = False
        self.client: Client | None = None
        writer.report = self._changed_outside
        watch_damage(writer.session, inbox, self.say_once)

    @property
    def writer(self) -> Writer:
        if self._writer is None:
            raise StaleSessionError("This session has been replaced.")
        return self._writer

    @property
    def session(self) -> Session:
        return self.writer.session

    @property
    def planning(self) -> bool:
        return self.context.mode == "plan"

    def dispose(self) -> None:
        if self._writer:
            self._writer.report = lambda notice: None
        self._writer, self.on_saved = None, lambda: None

    def restore_settings(self, fallback: Model | None, default_level: str) -> str:
        """Take model and thinking level from the branch. Returns a notice if the model is another."""
        stored, level = self.context.model, self.context.thinking
        self.model = next(filter(None, map(self.registry.find, self.context.models)), fallback)
        self.thinking = self._clamped(level if level in LEVELS else default_level)
        if not stored and self.model:
            self._note_model(self.model)
        if level is None:
            self.writer.append("thinking_level_change", thinkingLevel=self.thinking)
        if stored and self.model and self.model.name != stored:
            return f"Model {stored} is not set up here; using {self.model.name} instead."
        return ""

    def _clamped(self, level: str) -> str:
        return self.model.clamp(level, upwards=self.session.owner.rounds_thinking_up) if self.model else level

    def _note_model(self, model: Model) -> None:
        self.writer.append("model_change", model=model.name, provider=model.provider, modelId=model.id)

    def set_model(self, model: Model) -> None:
        self.model = model
        self._note_model(model)
        wanted = self.context.thinking
        self.thinking = self._clamped(wanted if wanted in LEVELS else self.thinking)

    def set_thinking(self, level: str) -> None:
        self.thinking = self._clamped(level)
        self.writer.append("thinking_level_change", thinkingLevel=self.thinking)

    def set_planning(self, on: bool) -> None:
        data = {"data": {"planFilePath": "local://PLAN.md"}} if on else {}
        self.writer.append("mode_change", mode="plan" if on else "none", **data)
        self.history_rewritten(redraw=False)

    def record(self, message: Record) -> None:
        """Add a message and save it. If saving fails the user is told, and the next write tries again."""
        message = self.registry.secrets.removed(message)
        message.setdefault("timestamp", round(time.time() * 1000))
        self.writer.append("message", message=message)
        # A fresh failure gets a notice of its own, which says what to do about it.
        self.listener.message_added(
            {**message, "stopReason": ""} if message.get("stopReason") == "error" else message
        )
        self.save()

    def save(self, *, settings_too: bool = False) -> None:
        try:
            self.writer.flush(settings_too=settings_too)
            self.on_saved()
        except (OSError, XcshError) as error:
            self.listener.say(
                f"Not saved yet: {describe(error)}. The turn is kept, and tried again.", "error"
            )
        self.context = Context(self.session)
        watch_damage(self.session, self.inbox, self.say_once)  # the writer may have loaded the file anew

    def history_rewritten(self, *, redraw: bool = True) -> None:
        self.context, self.title = Context(self.session), self.session.title
        if self.client:
            self.client.forget_thinking()
        if redraw:
            self.listener.history_changed()

    def _changed_outside(self, notice: str) -> None:
        self.history_rewritten()
        self.listener.say(notice, "error")

    def say_once(self, notice: str) -> None:
        if notice and notice not in self.told:
            self.told.add(notice)
            self.listener.say(notice)

    def append_waiting(self) -> None:
        while self.next_turn:
            self.writer.append("message", message=self.next_turn.pop(0))

    def deliver(self, text: str) -> None:
        self.append_waiting()
        self.record({"role": "user", "content": [text_block(text)]})

    def check_writable(self) -> None:
        if self.writer and self.read_only:  # a stale handle raises at `writer`
            raise XcshError("This session is open for reading only; /clone gives you a copy to go on in.")

    def check_idle(self) -> None:
        self.check_writable()
        if self.turn:
            raise XcshError("The agent is at work; wait for it, or stop it first.")

    def require_model(self) -> Model:
        if self.model is None and self.missing_model:
            raise NoModelError(
                f"Model {self.missing_model} is not set up here, so nothing was sent; "
                "name another with --model PROVIDER/ID."
            )
        if self.model is None:
            ways = f"export ANTHROPIC_API_KEY or OPENAI_API_KEY, or write {paths.tilde(self.registry.file)}"
            raise NoModelError(f"No model is set up: {ways} (see xcsh man).")
        return self.model

    def take_queued(self) -> str:
        typed = "\n\n".join(self.steering + self.follow_ups)
        self.steering, self.follow_ups = [], []
        return typed

    def abort(self) -> str:
        """Stop the turn, saving what it had. Returns the text that was still queued."""
        typed = self.take_queued()
        if self.turn:
            self.turn.abort()
        return typed
