"""Appending to a session file that other programs may be writing too."""

import os
from collections.abc import Callable, Iterable

from xcsh import files
from xcsh.errors import NotASessionError
from xcsh.session import locks, records, rewrite, strays
from xcsh.session.load import load
from xcsh.session.tree import Entry, Session
from xcsh.session.versions import VERSION
from xcsh.text import count

_SETTINGS = {"model_change", "thinking_level_change", "mode_change"}
_ASIDES = {"session_info", "title_change", "label", "custom"}  # a branch that skips these loses nothing
_LEAF_MARK = "xcsh_leaf"


class Writer:
    """Owns a session and its lock. Entries join the tree at once, and reach the disk at `flush`.

    Without `persist` they stay in memory. `spare_folder` takes a copy when the file cannot be continued.
    """

    def __init__(self, session: Session, spare_folder: str, *, persist: bool = True) -> None:
        self.session = session
        self.persist = persist
        self.report: Callable[[str], None] = lambda notice: None
        self._spare_folder = spare_folder
        self._unsaved: list[Entry] = []
        self._wrote = False
        self._lock: int | None = None
        if persist and session.stamp:
            if strays.gather(session.path):
                self.session = load(session.path, session.owner_of)
            self._lock = locks.acquire(session.path)

    def __enter__(self) -> "Writer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None

    def append(self, kind: str, **fields: object) -> Entry:
        self._unsaved.append(self.session.append(kind, **fields))
        return self._unsaved[-1]

    def move_leaf(self, leaf: str | None) -> None:
        """The last line of a file is its leaf, so moving takes an entry."""
        self.flush(settings_too=True)
        self.session.leaf = leaf
        self.append("custom", customType=_LEAF_MARK)
        self.flush()

    @property
    def behind(self) -> bool:
        """Whether a write is due. Settings alone are not worth one, nor is a new file without a prompt."""
        if not (self.persist and any(entry.kind not in _SETTINGS for entry in self._unsaved)):
            return False
        return bool(self.session.stamp) or any(
            entry.role == "user" for entry in self.session.entries.values()
        )

    def flush(self, *, settings_too: bool = False) -> None:
        """On failure the entries stay in memory, and the next flush tries again.

        With nothing to write, it still checks that what it wrote before has not been lost or hidden.
        """
        if self.session.stamp is None:
            if self.behind:
                self._create()
            return
        due = self.behind or (settings_too and self.persist and bool(self._unsaved))
        if due or self._wrote:
            self.catch_up()
        while self._unsaved and (due or self.behind):
            if self.session.version < VERSION:
                self._migrate()
            else:
                self._append()
            self.catch_up()

    def _migrate(self) -> None:
        session, unsaved = self.session, {entry.id for entry in self._unsaved}
        saved = Session(session.header, session.slot)
        saved.entries = {key: entry for key, entry in session.entries.items() if key not in unsaved}
        rewrite.keep_original(session.path, f"v{session.version}")
        self.rewrite(_whole_file(saved))
        session.header["version"] = VERSION
        session.rescued.clear()

    def rewrite(self, chunks: Iterable[bytes]) -> None:
        path = os.path.realpath(self.session.path)
        with locks.OmpLock(path, needed=self.session.owner.locks_each_write):
            stamp = rewrite.replace(path, chunks, self.session.stamp)
        self._relock()
        self.session.stamp = stamp

    def save_elsewhere(self, folder: str) -> None:
        """Continue in a new file that holds everything in memory."""
        from xcsh.session import copy  # rarely needed, and it takes a millisecond to load

        spare = copy.whole(self.session, self.session.cwd)
        copy.save(spare, folder, self.session)
        self.session, self._unsaved = spare, []
        self._relock()

    def _create(self) -> None:
        session = self.session
        size = files.publish(session.path, _whole_file(session))
        session.stamp, session.header["version"] = (
            files.stamp_at(session.path, size),
            max(session.version, VERSION),
        )
        self._unsaved, self._wrote = [], True
        self._relock()

    def _relock(self) -> None:
        self.close()
        self._lock = locks.acquire(self.session.path)

    def _append(self) -> None:
        session = self.session
        assert session.stamp
        before = session.stamp
        if self._lock is None:
            self._relock()
        # Other agents would find no parent for an entry that follows one they cannot read.
        entries, parent = list(self._unsaved), self._unsaved[0].parent
        while parent in session.rescued:
            entries.insert(0, session.entries[parent])
            parent = entries[0].parent
        data = b"".join(entry.line for entry in entries)
        with locks.OmpLock(session.path, needed=session.owner.locks_each_write):
            fd = files.open_regular(session.path, os.O_RDWR | os.O_APPEND)
            try:
                if os.pread(fd, 1, max(os.fstat(fd).st_size - 1, 0)) != b"\n":
                    data = b"\n" + data
                files.write_all(fd, data)
                os.fsync(fd)
                status = os.fstat(fd)
                self._unsaved, self._wrote = [], True
                session.rescued.difference_update(entry.id for entry in entries)
                if (status.st_ino, status.st_size) == (before.inode, before.size + len(data)):
                    session.stamp = files.stamp(status)
                else:
                    self._uncover(fd)
            except OSError as error:
                raise OSError(error.errno, error.strerror, session.path) from error
            finally:
                os.close(fd)

    def _uncover(self, fd: int) -> None:
        """Someone wrote between our check and our write, which hides theirs: end the file on their branch."""
        for _ in range(10):  # they may write again while we look
            disk = load(self.session.path)
            foreign = [entry for entry in disk.entries.values() if entry.id not in self.session.entries]
            theirs = [entry for entry in foreign if entry.kind not in _ASIDES]
            if not theirs or theirs[-1] in disk.branch(disk.leaf):
                return
            disk.leaf = theirs[-1].id
            files.write_all(fd, disk.append("custom", customType=_LEAF_MARK).line)

    def catch_up(self) -> None:
        """Take in what others did to the file, so that neither their turns nor ours are lost or hidden."""
        if not self.persist or self.session.stamp is None:
            return
        try:
            if files.stamp(os.stat(self.session.path)) != self.session.stamp:
                self._merge(load(self.session.path, self.session.owner_of))
        except NotASessionError:
            self._part_ways("was overwritten by another program")
        except FileNotFoundError:
            if moved := self._find_moved():
                self.session.path = moved
                self.report(f"The session file was moved; continuing in {moved}")
                self.catch_up()
            else:
                self._create()
                self.report("The session file was gone; it has been written again, whole.")

    def _find_moved(self) -> str:
        """The other agents rename a store's folders merely by listing it."""
        folder, name = os.path.split(self.session.path)
        store = os.path.dirname(folder)
        for path in (os.path.join(store, other, name) for other in files.names_in(store)):
            if self._lock and os.path.exists(path) and os.path.samestat(os.stat(path), os.fstat(self._lock)):
                return path
        return ""

    def _merge(self, disk: Session) -> None:
        mine = self.session
        unsaved = [entry for entry in self._unsaved if entry.id not in disk.entries]
        saved = mine.entries.keys() - {entry.id for entry in unsaved}
        if disk.id != mine.id or not saved <= disk.entries.keys():
            self._part_ways("was replaced by another program")
            return
        base = unsaved[0].parent if unsaved else mine.leaf
        foreign = [entry for entry in disk.entries.values() if entry.id not in saved]
        messages = sum(entry.kind == "message" for entry in foreign)
        on_disk, in_memory = (
            [entry.id for entry in branch if entry.id in saved and entry.kind not in _ASIDES]
            for branch in (disk.branch(disk.leaf), mine.branch(base))
        )
        follows = on_disk == in_memory
        if messages and not follows:
            self._part_ways("was taken another way by another program")
            return
        tip = disk.leaf if follows else base
        if unsaved:
            unsaved[0] = unsaved[0].changed(parentId=tip)
        for entry in unsaved:
            disk.add(entry)
        disk.leaf = tip if mine.leaf == base else mine.leaf
        replaced = self._lock is None or not os.path.samestat(os.fstat(self._lock), os.stat(disk.path))
        if replaced:
            self._relock()
        disk.alarm.ring = mine.alarm.ring
        self.session, self._unsaved = disk, unsaved
        if self._wrote and not follows and not self.behind:  # a mere exit record would hide our turns
            self.append("custom", customType=_LEAF_MARK)
        if messages:
            self.report(f"Another program added {count(messages, 'message')}; continuing after them.")
        elif foreign or replaced:
            self.report("Another program changed the session file; no turn was affected.")

    def _part_ways(self, what_happened: str) -> None:
        self.save_elsewhere(self._spare_folder)
        self.report(
            f"The session file {what_happened}. It is left as it is; yours goes on in {self.session.path}"
        )


def _whole_file(session: Session) -> Iterable[bytes]:
    if session.slot:
        yield records.slot_line(session.slot)
    yield from session.lines()
