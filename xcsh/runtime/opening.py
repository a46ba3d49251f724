"""Deciding which session to open, where to work in it, and getting it ready. The live one is not touched."""

from __future__ import annotations

import os

from xcsh import files, paths
from xcsh.catalog import bookmarks, scan
from xcsh.catalog.stores import Project, Stores
from xcsh.errors import LockedError, NotASessionError, XcshError
from xcsh.runtime.choosing import NothingChosenError
from xcsh.runtime.damage import damage_at_opening
from xcsh.session import copy, recovery
from xcsh.session.load import load
from xcsh.session.records import read_header
from xcsh.session.tree import Session
from xcsh.session.writer import Writer
from xcsh.text import age, count, first_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from xcsh.runtime.host import Host
    from xcsh.runtime.options import Options


class Prepared:
    """A session, loaded and locked. A file that was `created` for it goes again if the switch fails."""

    def __init__(
        self, writer: Writer, cwd: str, *notes: str, created: bool = False, read_only: bool = False
    ) -> None:
        self.writer, self.cwd, self.notes, self.created = writer, cwd, list(notes), created
        self.read_only = read_only
        self.draft = ""

    def abandon(self) -> None:
        self.writer.close()
        if self.created:
            copy.remove(self.writer.session.path)


class Plan:
    """A choice of session: why, which file, and how to prepare it once the hooks agree."""

    def __init__(self, reason: str, target: str | None, prepare: Callable[[], Prepared]) -> None:
        self.reason, self.target, self.prepare = reason, target, prepare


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
        return Writer(session, self.stores.folder_for(cwd), persist=not self.options.no_session)

    def new(self, *notes: str) -> Plan:
        def prepare() -> Prepared:
            session = Session.new(self.cwd)
            session.path = copy.path_in(self.stores.folder_for(self.cwd), session)
            return Prepared(self._writer(session, self.cwd), self.cwd, *notes)

        return Plan("new", None, prepare)

    def store_copy(self, session: Session, source: Session, note: str) -> Prepared:
        """A copy without a message waits for its first prompt, as any new session does."""
        folder = self.stores.folder_for(session.cwd)
        created = not self.options.no_session and any(e.kind == "message" for e in session.entries.values())
        if created:
            copy.save(session, folder, source.path)
        else:
            session.path = copy.path_in(folder, session)
        try:
            writer = self._writer(session, session.cwd)
        except BaseException:
            if created:
                copy.remove(session.path)
            raise
        return Prepared(writer, session.cwd, source.damage, note, created=created)

    def fork(self, path: str) -> Plan:
        return Plan("fork", path, lambda: self._forked(load(path), self.cwd))

    def _forked(self, source: Session, cwd: str) -> Prepared:
        return self.store_copy(copy.whole(source, cwd), source, "Forked session")

    def imported(self, path: str) -> Plan:
        from xcsh.catalog.listing import Catalog

        def prepare() -> Prepared:
            source = load(path)
            session = copy.whole(source, self.cwd)
            if not any(entry.kind == "message" for entry in session.entries.values()):
                raise XcshError(f"{path} has no messages; there is nothing to import.")
            known = {row.id.lower() for row in Catalog(self.stores).refresh(()).rows.values()}
            if source.id.lower() not in known:
                copy.take_identity(session, source)
            return self.store_copy(session, source, "Imported session")

        return Plan("resume", path, prepare)

    def resume(self, path: str, cwd: str, *notes: str) -> Plan:
        def prepare() -> Prepared:
            session = load(path)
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

        return Plan("resume", path, prepare)

    def _in_use(self, session: Session, cwd: str) -> Prepared:
        refusal = f'Session "{session.id}" is open in another xcsh'
        answers = ["Fork it, and go on in the copy", "Read only"]
        if self._ask(f"{refusal}.", answers, refusal, f"use --fork {session.id}") == 0:
            return self._forked(session, cwd)
        writer = Writer(session, "", persist=False)
        damage = damage_at_opening(session)
        return Prepared(writer, cwd, damage, "Opened for reading only", read_only=True)

    def path(self, path: str) -> Plan:
        """A path opens directly, in its own folder if that exists."""
        if not self.options.no_session and self._needs_recovery(path):
            # The file changes only once the hooks have agreed.
            return Plan("resume", path, lambda: self.resume(path, self.cwd, self._recover(path)).prepare())
        row = scan.head(path, "")
        if row.cwd in self.project or not row.id:
            return self.resume(path, self.cwd)
        return self._in_own_folder(path, row.cwd)

    def _in_own_folder(self, path: str, cwd: str) -> Plan:
        if paths.can_enter(cwd):
            return self.resume(path, cwd, f"Working in the session's folder, {paths.tilde(cwd)}")
        return self.resume(path, self.cwd, f"The session's folder ({cwd}) is gone; working here.")

    def _needs_recovery(self, path: str) -> bool:
        try:
            with open(path, "rb", opener=files.open_regular) as file:
                if file.peek(1):
                    read_header(file, path)
                    return False
                return True
        except FileNotFoundError:
            problem, offer = f"{path} does not exist", "Start a new session at that path"
        except NotASessionError as error:
            if not recovery.can_recover(path):
                raise
            problem, offer = (
                str(error).rstrip("."),
                "Recover what can be read, and keep the old file beside it",
            )
        if not self.options.recover:
            self._ask(f"{problem}.", [offer], problem, "--recover makes a session there")
        return True

    def _recover(self, path: str) -> str:
        backup, lost_lines = recovery.recover(path, self.cwd)
        if not backup:
            return f"Started a new session at {path}"
        lost = f", but for {count(lost_lines, 'unreadable line')}" if lost_lines else ""
        return f"Recovered{lost}; the old bytes are in {backup}"

    def chosen(self, path: str, cwd: str, name: str) -> Plan:
        """A session found by id, by name or in the picker, which may belong to another project."""
        if cwd in self.project:
            return self.resume(path, self.cwd)
        refusal = f'Session "{name}" is in another project ({cwd})'
        there = paths.can_enter(cwd)
        answers = [
            f"Work there, in {paths.tilde(cwd)}" if there else "Work here",
            "Fork it into this project",
        ]
        question = f"{refusal}." if there else f"{refusal}, and that folder is gone."
        flags = f"use --cd to work {'there' if there else 'here, as it is gone'}, or --fork {name}"
        if not self.options.cd and self._ask(question, answers, refusal, flags) == 1:
            return self.fork(path)
        return self._in_own_folder(path, cwd)

    def continued(self) -> Plan:
        from xcsh.catalog.recent import recent

        bookmark = bookmarks.read(self.project)
        if bookmark and self.stores.session_dir in ("", os.path.dirname(bookmark.path)):
            if bookmark.fresh and not os.path.exists(bookmark.path):
                return self.new(
                    "New session: this terminal last began a new one, and nothing was said in it."
                )
            if scan.head(bookmark.path, "").id:
                return self.resume(bookmark.path, self.cwd, "Continuing this terminal's last session.")
        if row := next(recent(self.stores, self.project, 0), None):
            why = (
                f"Continuing the project's newest session ({age(row.modified)}): this terminal has none here."
            )
            return self.resume(row.path, self.cwd, why)
        return self._nothing_to_continue()

    def _nothing_to_continue(self) -> Plan:
        import shlex

        from xcsh.catalog import relink
        from xcsh.catalog.listing import Catalog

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
                return self.fork(rows[0].path)
        return self.new(note, f"{found} If it was renamed to this, run: xcsh move {shlex.quote(old)} .")
