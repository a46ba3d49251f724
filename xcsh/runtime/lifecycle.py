"""The one path by which the live session is made and replaced: ask, prepare, tear down, apply, rebind."""

from __future__ import annotations

import os
import shlex
from typing import TYPE_CHECKING

from xcsh import paths
from xcsh.agent.jobs import Jobs
from xcsh.agent.models import Model, Registry
from xcsh.catalog import targets
from xcsh.catalog.continuing import ASKING_INSTEAD, OpenElsewhereError
from xcsh.catalog.handoff import HandOff
from xcsh.catalog.scopes import Project
from xcsh.catalog.stores import Stores
from xcsh.config import Settings
from xcsh.errors import XcshError, describe
from xcsh.fields import text_of
from xcsh.runtime.bookmarking import bookmark, once_spoken_in
from xcsh.runtime.carrying import carrying_on
from xcsh.runtime.hooks import Hooks
from xcsh.runtime.host import Host
from xcsh.runtime.listener import Listener
from xcsh.runtime.live import LiveSession
from xcsh.runtime.opening import Opener, Plan, Prepared
from xcsh.runtime.options import Options
from xcsh.runtime.picking import Picking
from xcsh.session import copy
from xcsh.sources.summary import Row
from xcsh.text import first_line

if TYPE_CHECKING:  # see begin_turn
    from xcsh.runtime.turn import Turn


class Runtime:
    live: LiveSession

    def __init__(self, options: Options, settings: Settings, host: Host) -> None:
        self.options, self.settings, self.host = options, settings, host
        self._session_dir = options.session_dir and Stores(options.session_dir).session_dir  # absolute
        self.started = self.finished = False
        self._jobs = Jobs()
        self.handoff: HandOff | None = None
        self.unsaved = False  # a session could not be written where it belongs
        self._notices: list[tuple[str, str]] | None = None  # held while the transcript is being replaced

    def _opener(self) -> Opener:
        return Opener(self.options, self.stores, self.host, self.live.cwd if self.started else paths.cwd())

    @property
    def stores(self) -> Stores:
        """Looked up afresh: the first session ever saved makes a store."""
        return Stores(self._session_dir, self.settings.agents)

    @property
    def project(self) -> Project:
        return self._opener().project

    def start(self) -> None:
        options, opener = self.options, self._opener()
        plan: Plan | None
        if options.fork is not None:
            plan = opener.fork(self._picking("--fork").by_target(options.fork).row)
        elif options.resume is not False:
            plan = self._resume_plan(None if options.resume is True else options.resume)
        else:
            plan = self._continue_plan() if options.continue_last else opener.new()
        if plan is None or not (plan := self._unless_handed_off(plan)):
            return
        self.registry = Registry()
        model = self.registry.require(options.model) if options.model else None
        self._notices = [(problem, "error") for problem in self.registry.problems]
        self.hooks = Hooks(self._say)
        prepared = plan.prepare()
        try:
            self._apply(prepared, "startup", None, model, options.thinking)
            if plan.marks_at_once and self.live.session.stamp:  # a new one waits for its first word
                self._bookmark(self.live)
        except BaseException:
            prepared.abandon()
            self._say_held()  # a mistake in models.json may be the cause
            raise
        self.started = True

    def _picking(self, purpose: str) -> Picking:
        return Picking(
            self.host, self.stores, self.project, self.settings, purpose, self.live if self.started else None
        )

    def _continue_plan(self) -> Plan | None:
        try:
            return self._opener().continued()
        except OpenElsewhereError:
            if not self.host.can_ask:
                raise
        return self._resume_plan(None, why=ASKING_INSTEAD)

    def _resume_plan(self, target: str | None, why: str = "") -> Plan | None:
        opener, picking = self._opener(), self._picking(self.settings.enter)
        try:
            choice = picking.from_list(why=why) if target is None else picking.by_target(target)
        except targets.NoSessionThereError as nothing:
            return opener.recovered(nothing)
        row = choice.row
        if choice.in_agent or (choice.hands_off and not self.stores.is_foreign(row)):
            self.hand_off(row, choice.in_agent)
            return None
        if self.started and row.path == self.live.session.path and not self.live.read_only:
            if choice.place:
                self.host.land(choice.place)
            self.host.say("This is the live session already.")
            return None
        if target is not None and row.path == paths.absolute(target):
            return opener.given_by_path(row)
        return opener.chosen(row, target or row.id).amended(place=choice.place)

    def _unless_handed_off(self, plan: Plan) -> Plan | None:
        """Another agent's session goes to that agent. Where it cannot, it opens here for reading."""
        if not (row := plan.foreign):
            return plan
        if self.options.prompt is not None:
            way = f"--fork {shlex.quote(row.id)} takes the turn in a copy"
            raise XcshError(f"This session is {row.agent}'s, and xcsh does not write to it; {way}.")
        if self.options.no_session:
            return plan
        if self.started and not self._hooks_allow("session_before_switch", reason="resume", target=row.path):
            return None
        try:
            self.hand_off(row, why=plan.why)
        except XcshError as error:
            return plan.amended(note=describe(error))._replace(hooks_agreed=True)
        return None

    def hand_off(self, row: Row, in_agent: str = "", *, why: str = "") -> None:
        is_live = self.started and row.path == self.live.session.path and self.live.writer.persist
        self.handoff = carrying_on(self.stores, row, in_agent, self.settings, is_live=is_live)
        if why:
            self.handoff.notes.insert(0, why)
        self.finished = True

    def begin_turn(self) -> Turn:
        from xcsh.runtime.turn import Turn  # with the network and the tools, it takes 40 ms to load

        self.live.check_idle()
        return Turn(self.live)

    def prompt(self, text: str, *, follow_up: bool = False) -> None:
        live = self.live
        live.check_writable()
        live.require_model()
        if live.turn:
            (live.follow_ups if follow_up else live.steering).append(text)
        else:
            live.deliver(text)
            self.begin_turn().converse()

    def resume(self, target: str | None) -> bool:
        plan = self._resume_plan(target)
        plan = plan and self._unless_handed_off(plan)
        return plan is not None and self._replace(plan)

    def new(self) -> bool:
        return self._replace(self._opener().new("New session"))

    def import_file(self, path: str) -> bool:
        return self._replace(self._opener().imported(targets.to_import(self.stores, self.project, path)))

    def fork(self, entry_id: str | None, position: str) -> bool:
        """`before` a user message, whose text goes to the editor; or `at` any entry."""

        def prepare() -> Prepared:
            source, opener = self.live.session, self._opener()
            entry = source.entries.get(entry_id or "")
            if entry is None or (position == "before" and entry.role != "user"):
                raise XcshError("Invalid entry ID for forking")
            branch = source.branch(entry.parent if position == "before" else entry.id)
            prepared = opener.store_copy(copy.fork(source, opener.cwd, branch), source, "Forked session")
            prepared.draft = text_of(entry.message) if position == "before" else ""
            return prepared

        return self._replace(Plan("fork", None, prepare), entry_id=entry_id, position=position)

    def _replace(self, plan: Plan, **fork: object) -> bool:
        old = self.live
        previous = old.session.path if old.session.stamp else None
        if fork:
            allowed = self._hooks_allow("session_before_fork", **fork)
        else:
            reason = "new" if plan.reason == "new" else "resume"
            allowed = plan.hooks_agreed or self._hooks_allow(
                "session_before_switch", reason=reason, target=plan.target
            )
        if not allowed:
            return False
        prepared = plan.prepare()
        fallback = Prepared(old.writer, old.cwd, read_only=old.read_only)
        self._notices = []
        try:
            self._tear_down(plan.reason, prepared.writer.session.path)
            self._apply(prepared, plan.reason, previous)
        except BaseException:
            # The old file is still loaded and locked, so the same second half brings it back.
            self.live.dispose()
            prepared.abandon()
            self._apply(fallback, "resume", previous, old.model)
            raise
        fallback.writer.close()
        return True

    def _hooks_allow(self, event: str, **fields: object) -> bool:
        if not (allowed := self._emit(event, **fields)):
            self.host.say("Cancelled by a hook; nothing has changed.")
        return allowed

    def _emit(self, event: str, **fields: object) -> bool:
        return self.hooks.emit(event, session=self.live.session.path, **fields)

    def _tear_down(self, reason: str, target: str | None) -> None:
        live = self.live
        live.listener = Listener()
        live.writer.report = lambda notice: self._say(notice, "error")
        typed = live.abort()
        live.append_waiting()
        if typed:
            self.host.return_text(typed)
        self._flush(live)
        live.on_saved()
        self._emit("session_shutdown", reason=reason, target=target)
        self.host.before_invalidate()
        live.dispose()

    def _flush(self, live: LiveSession) -> None:
        try:
            live.writer.flush()
        except (OSError, XcshError) as error:
            from xcsh.runtime.rescue import rescue  # it brings tempfile

            self.unsaved = True
            self._say(rescue(live.writer, self.stores.own.folder_for(live.cwd), error), "error")

    def _build(self, prepared: Prepared) -> LiveSession:
        """The one factory."""
        live = LiveSession(
            prepared.writer,
            prepared.cwd,
            self.registry,
            self.host.inbox,
            self._jobs,
            read_only=prepared.read_only,
        )
        live.approve_all = self.options.yes
        live.told.update(prepared.notes)
        if not self.options.no_session:
            live.on_saved = once_spoken_in(live)
        return live

    def _bookmark(self, live: LiveSession) -> None:
        if not self.options.no_session:
            bookmark(live)

    def _apply(
        self,
        prepared: Prepared,
        reason: str,
        previous: str | None,
        model: Model | None = None,
        level: str = "",
    ) -> None:
        if paths.can_enter(prepared.cwd):
            os.chdir(prepared.cwd)
        live = self.live = self._build(prepared)
        if reason != "startup":
            self._bookmark(live)
            self._emit("session_switch", reason=reason, previous=previous)
        notice = self.restore_settings(model, level)
        if self.options.prompt is not None:
            live.require_model()  # while failing still leaves no copy and no bookmark behind
        live.listener = self.host
        self._emit("session_start", reason=reason, previous=previous)
        if prepared.place:
            self.host.land(prepared.place)
        self.host.rebind(live)
        self._say_held()
        for note in filter(None, (notice, *prepared.notes)):
            self.host.say(note)
        if prepared.draft:
            self.host.return_text(prepared.draft)

    def restore_settings(self, model: Model | None = None, level: str = "") -> str:
        """`model` and `level` overrule the branch. Returns a notice if its model cannot be used."""
        live, registry = self.live, self.registry
        named = self.options.model or self.settings.model
        default = registry.find(named) if named else None
        if named and not default:
            self._say(f"The model in config.toml, {named}, is not set up.", "error")
        fallback = model or default
        wanted = live.context.model or named
        # With nobody there to read the notice, a local model's session would go to a hosted one unasked.
        unattended = self.options.prompt is not None or not self.host.can_ask
        if wanted and unattended:
            live.missing_model = wanted
        else:
            fallback = fallback or registry.default()
        notice = live.restore_settings(fallback, self.options.thinking or self.settings.thinking)
        if model and model is not live.model:
            live.set_model(model)
        if level and level != live.thinking:
            live.set_thinking(level)
        return notice

    def _say(self, text: str, style: str) -> None:
        if self._notices is None:
            self.host.say(text, style)
        else:
            self._notices.append((text, style))

    def _say_held(self) -> None:
        held, self._notices = self._notices or [], None
        for text, style in held:
            self.host.say(text, style)

    def close(self) -> list[str]:
        """Every way out ends here. Returns what the user should read once the screen is gone."""
        if not self.started:
            return []
        self.started, self._notices = False, []
        writer, unsent = self.live.writer, self.live.take_queued()
        try:
            self._tear_down("quit", None)
        except XcshError as error:
            self._notices.append((describe(error), "error"))
        finally:
            writer.close()
            stopped = self._jobs.end()
        notices = [text for text, _ in self._notices]
        notices += [f"Stopped the background job of: {first_line(line, 60)}" for line in stopped]
        if unsent:
            notices.append(f"Not sent: {unsent}")
        return notices
