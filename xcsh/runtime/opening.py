"""Deciding which session to open, where to work in it, and getting it ready. The live one is not touched."""

import os
import shlex
from collections.abc import Callable
from typing import NamedTuple

from xcsh import paths
from xcsh.catalog import continuing
from xcsh.catalog.recent import newest_own_and_other
from xcsh.catalog.scopes import EVERYWHERE, Project
from xcsh.catalog.stores import Stores
from xcsh.catalog.targets import NoSessionThereError
from xcsh.errors import LockedError, NotASessionError, XcshError
from xcsh.runtime.damage import damage_at_opening
from xcsh.runtime.host import Host, Place
from xcsh.runtime.options import Options
from xcsh.runtime.picking import NothingChosenError
from xcsh.session import copy, recovery
from xcsh.session.tree import Session
from xcsh.session.writer import Writer
from xcsh.sources.summary import Row
from xcsh.text import age, count, first_line


class Prepared:
    """A session, loaded and locked. A file that was `created` for it goes again if the switch fails."""

    def __init__(
        self, writer: Writer, cwd: str, *notes: str, created: bool = False, read_only: bool = False
    ) -> None:
        self.writer, self.cwd, self.notes, self.created = writer, cwd, list(notes), created
        self.read_only = read_only
        self.draft = ""
        self.place: Place | None = None

    def abandon(self) -> None:
        self.writer.close()
        if self.created:
            copy.remove(self.writer.session.path)


class Plan(NamedTuple):
    """A choice of session: why, which file, and how to prepare it once the hooks agree."""

    reason: str
    target: str | None
    prepare: Callable[[], Prepared]
    foreign: Row | None = None  # another agent's, which is prepared only if that agent cannot take it
    why: str = ""  # for the user, if it is handed off
    marks_at_once: bool = True  # else it is bookmarked once something is said in it
    hooks_agreed: bool = False  # they were asked before a hand-off was tried

    def amended(self, *, note: str = "", place: Place | None = None) -> "Plan":
        def prepare() -> Prepared:
            prepared = self.prepare()
            prepared.notes.insert(0, note)
            prepared.place = place or prepared.place
            return prepared

        return self._replace(prepare=prepare)


class Opener:
    def __init__(self, options: Options, stores: Stores, host: Host, cwd: str) -> None:
        self.options, self.stores, self.host = options, stores, host
        self.project = Project(cwd)
        self.cwd = self.project.cwd

    def _ask(self, question: str, answers: list[str], refusal: str, flags: str) -> int:
        if not self.host.can_ask:
            raise XcshError(f"{refusal}; {flags}")
        answer = self.host.choose(question, [*answers, "Cancel"])
        if answer is None or answer == len(answers):
            raise XcshError(refusal)
        return answer

    def _writer(self, session: Session, cwd: str) -> Writer:
        return Writer(session, self.stores.own.folder_for(cwd), persist=not self.options.no_session)

    def new(self, *notes: str) -> Plan:
        def prepare() -> Prepared:
            session = Session.new(self.cwd)
            session.path = copy.path_in(self.stores.own.folder_for(self.cwd), session)
            return Prepared(self._writer(session, self.cwd), self.cwd, *notes)

        return Plan("new", None, prepare)

    def store_copy(self, session: Session, source: Session, note: str) -> Prepared:
        """A copy without a message waits for its first prompt, as any new session does."""
        folder = self.stores.own.folder_for(session.cwd)
        created = not self.options.no_session and any(e.kind == "message" for e in session.entries.values())
        if created:
            copy.save(session, folder, source)
        else:
            session.path = copy.path_in(folder, session)
        try:
            writer = self._writer(session, session.cwd)
        except BaseException:
            if created:
                copy.remove(session.path)
            raise
        return Prepared(writer, session.cwd, source.damage, note, created=created)

    def fork(self, row: Row) -> Plan:
        return Plan("fork", row.path, lambda: self._forked(self.stores.load(row), self.cwd))

    def _forked(self, source: Session, cwd: str) -> Prepared:
        return self.store_copy(copy.whole(source, cwd), source, "Forked session")

    def imported(self, row: Row) -> Plan:
        from xcsh.catalog.sessions import Catalog, id_is  # most ways of opening need no cache

        def prepare() -> Prepared:
            source = self.stores.load(row)
            session = copy.whole(source, self.cwd)
            if not any(entry.kind == "message" for entry in session.entries.values()):
                raise XcshError(f"{row.path} has no messages; there is nothing to import.")
            # Two sessions with one id could not be told apart, and another agent's keeps its own.
            everything = Catalog(Stores(self.stores.session_dir))
            if not (
                self.stores.is_foreign(row) or everything.refresh_heads().rows(EVERYWHERE, id_is(row.id))
            ):
                copy.take_identity(session, source)
            return self.store_copy(session, source, "Imported session")

        return Plan("resume", row.path, prepare)

    def resume(self, row: Row, cwd: str, *notes: str) -> Plan:
        if self.stores.is_foreign(row):
            return Plan(
                "resume", row.path, lambda: self._for_reading(self.stores.load(row), cwd, *notes), row
            )

        def prepare() -> Prepared:
            session = self.stores.load(row)
            if not self.stores.can_write(row):
                return self._in_a_copy(session, cwd, *notes)
            try:
                writer = self._writer(session, cwd)
            except LockedError:
                return self._in_use(session, cwd)
            elsewhere = session.turns_elsewhere()
            branches = (
                elsewhere and f"{count(elsewhere, 'turn')} on another branch; /tree shows every branch."
            )
            damage = damage_at_opening(session)
            return Prepared(writer, cwd, *notes, damage, branches or "", "Resumed session")

        return Plan("resume", row.path, prepare)

    def _in_a_copy(self, source: Session, cwd: str, *notes: str) -> Prepared:
        """The copy reaches the disk only once something is said in it."""
        session = copy.whole(source, cwd)
        session.path = copy.path_in(self.stores.own.folder_for(cwd), session)
        note = "This session is archived; it goes on in a copy."
        return Prepared(self._writer(session, cwd), cwd, *notes, source.damage, note)

    def _in_use(self, session: Session, cwd: str) -> Prepared:
        refusal = f'Session "{session.id}" is open in another xcsh'
        answers = ["Fork it, and go on in the copy", "Read only"]
        if self._ask(f"{refusal}.", answers, refusal, f"use --fork {session.id}") == 0:
            return self._forked(session, cwd)
        return self._for_reading(session, cwd)

    def _for_reading(self, session: Session, cwd: str, *notes: str) -> Prepared:
        writer, damage = Writer(session, "", persist=False), damage_at_opening(session)
        return Prepared(writer, cwd, *notes, damage, "Opened for reading only", read_only=True)

    def given_by_path(self, row: Row) -> Plan:
        """It opens without a question, in its own folder if that exists."""
        if row.cwd in self.project or not row.cwd:
            return self.resume(row, self.cwd)
        if paths.can_enter(row.cwd):
            return self.resume(row, row.cwd, f"Working in the session's folder, {paths.tilde(row.cwd)}")
        return self.resume(row, self.cwd, f"The session's folder ({row.cwd}) is gone; working here.")

    def recovered(self, nothing: NoSessionThereError) -> Plan:
        """A path that is missing, empty or without a header. The file changes only once the hooks agree."""
        path, is_there = nothing.path, isinstance(nothing.cause, NotASessionError)
        is_empty = is_there and not os.path.getsize(path)
        is_missing = isinstance(nothing.cause, FileNotFoundError)
        if self.options.no_session or not (
            is_missing or is_empty or (is_there and recovery.can_recover(path))
        ):
            raise nothing
        if not (is_empty or self.options.recover):
            problem, offer = f"{path} does not exist", "Start a new session at that path"
            if is_there:
                problem, offer = (
                    str(nothing).rstrip("."),
                    "Recover what can be read, and keep the old file beside it",
                )
            self._ask(f"{problem}.", [offer], problem, "--recover makes a session there")

        def prepare() -> Prepared:
            note = self._recover(path)
            return self.resume(self.stores.row_at(path), self.cwd, note).prepare()

        return Plan("resume", path, prepare)

    def _recover(self, path: str) -> str:
        backup, lost_lines = recovery.recover(path, self.cwd)
        if not backup:
            return f"Started a new session at {path}"
        lost = f", but for {count(lost_lines, 'unreadable line')}" if lost_lines else ""
        return f"Recovered{lost}; the old bytes are in {backup}"

    def chosen(self, row: Row, name: str) -> Plan:
        """A session found by id, by name or in the picker, which may belong to another folder."""
        cwd = row.cwd
        if cwd in self.project or self.stores.is_foreign(row):
            return self.given_by_path(row)
        refusal = f'Session "{name}" is in {self.project.describe_other(cwd)} ({cwd})'
        there = paths.can_enter(cwd)
        answers = [
            f"Work there, in {paths.tilde(cwd)}" if there else "Work here",
            "Fork it into this project",
        ]
        question = f"{refusal}." if there else f"{refusal}, and that folder is gone."
        flags = f"use --cd to work {'there' if there else 'here, as it is gone'}, or --fork {name}"
        if not self.options.cd and self._ask(question, answers, refusal, flags) == 1:
            return self.fork(row)
        return self.given_by_path(row)

    def continued(self) -> Plan:
        """Raises OpenElsewhereError rather than guess at a session that is in use."""
        if followed := continuing.follow_bookmark(self.stores, self.project):
            if not followed.row:
                return self.new(f"New session: {continuing.NOTHING_SAID}")
            plan = self.resume(followed.row, self.cwd, followed.why)
            return plan._replace(why=followed.why, marks_at_once=bool(followed.inherited_at))
        own, newer = newest_own_and_other(self.stores, self.project)
        mention = ""
        if newer:
            mention = (
                f"{newer.agent} has a newer one ({age(newer.modified)}): xcsh -r {shlex.quote(newer.id)}"
            )
        if own:
            if continuing.is_open_elsewhere(own):
                raise continuing.OpenElsewhereError(own)
            plan = self.resume(own, self.cwd, continuing.why_guessed(own), mention)
            return plan._replace(marks_at_once=False)
        if newer:
            return self.new("New session: this project has none that xcsh itself continues.", mention)
        return self._nothing_to_continue()

    def _nothing_to_continue(self) -> Plan:
        from xcsh.catalog import relink
        from xcsh.catalog.sessions import Catalog

        catalog = Catalog(self.stores)
        rows, related = relink.stranded(catalog, self.project)
        note = "New session: this project has none to continue."
        if not rows:
            return self.new(note)
        old = rows[0].cwd
        found = f"{old} is gone, and has {count(len(rows), 'session')}."
        if related and self.host.can_ask and not self.options.no_session:
            newest = first_line(rows[0].name, 40)
            answers = ["Start a new session", "Relink them to this project, and continue", f"Fork: {newest}"]
            answer = self.host.choose(f"{found} Was it renamed to this?", answers)
            if answer is None:
                raise NothingChosenError
            if answer == 1:
                relink.move(catalog, old, self.cwd)
                return self.continued()
            if answer == 2:
                return self.fork(rows[0])
        return self.new(note, f"{found} If it was renamed to this, run: xcsh move {shlex.quote(old)} .")
