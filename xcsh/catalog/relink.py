"""Following a project whose folder was renamed. It can be run again after a crash."""

import os
from collections.abc import Container
from typing import NamedTuple

from xcsh import files, paths
from xcsh.catalog.scopes import Project
from xcsh.catalog.sessions import Catalog
from xcsh.catalog.stores import Stores
from xcsh.errors import XcshError, describe
from xcsh.session import artifacts, locks, moving, processes, rewrite
from xcsh.sources.pi import layout, owners
from xcsh.sources.summary import Row
from xcsh.text import count

_NAME_LIMIT = 255


class Outcome(NamedTuple):
    """How many sessions were relinked, and for each folder that was left alone, why."""

    relinked: int
    left_alone: list[str]


class _Step(NamedTuple):
    row: Row
    cwd: str
    stored: str  # the path by which its agent finds it now, which may lead through a symlink
    folder: str  # where its agent will look for it


def move(catalog: Catalog, old: str, new: str) -> Outcome:
    """Relink the sessions of `old`, and of the folders in it, to `new`. Everything is checked first."""
    old, new = paths.absolute(old), paths.absolute(new)
    if not os.path.isdir(new):
        raise XcshError(f"{new} is not a folder; rename the project first, then run xcsh move.")
    rows = [row for row in catalog.refresh_heads().rows() if row.id]
    new_cwds, left_alone = _new_cwds({row.cwd for row in rows}, old, new)
    if not new_cwds and left_alone:
        raise XcshError(f"Nothing was relinked: {left_alone[0]}.")
    if not new_cwds:
        raise XcshError(f"No session belongs to {old}; xcsh list --all shows each session's folder.")
    rows, read_only = _writable_and_not(catalog.stores, rows, new_cwds)
    if read_only:
        agents = ", ".join(sorted({row.agent for row in read_only}))
        left_alone.insert(0, f"xcsh only reads {count(len(read_only), 'session')} of {agents}")
    if not any(row.cwd in new_cwds for row in rows):
        raise XcshError(f"Nothing was relinked: {left_alone[0]}.")
    links = layout.links_in_stores()
    steps = [_plan(catalog.stores, row, new_cwds[row.cwd], links) for row in rows if row.cwd in new_cwds]
    _check(steps)
    staying = {os.path.dirname(row.path) for row in rows if row.cwd not in new_cwds}
    for done, step in enumerate(steps):
        try:
            _relink(step, alone=os.path.dirname(step.row.path) not in staying)
        except (OSError, XcshError) as error:
            progress = f"Relinked {done} of {count(len(steps), 'session')}; run it again for the rest"
            raise XcshError(f"{progress}. {describe(error)}") from None
    return Outcome(len(steps), left_alone)


def _writable_and_not(stores: Stores, rows: list[Row], moved: Container[str]) -> tuple[list[Row], list[Row]]:
    """The rows that xcsh can write to; and of the others, those whose folder has moved."""
    others = [row for row in rows if row.cwd in moved and not stores.can_write(row)]
    return list(filter(stores.can_write, rows)), others


def _new_cwds(cwds: set[str], old: str, new: str) -> tuple[dict[str, str], list[str]]:
    """What each folder under `old` has become, and why the others stay."""
    new_cwds, left_alone = {}, []
    for cwd in sorted(cwds):
        real = paths.resolved(cwd)
        if not real.startswith("/") or not paths.within(real, old):
            continue
        if paths.within(new, old) and paths.within(real, new) and new != old:
            continue  # it is there already
        target = paths.resolved(os.path.join(new, os.path.relpath(real, old)))
        if os.path.isdir(real):
            left_alone.append(f"{real} still exists")
        elif not os.path.isdir(target):
            left_alone.append(f"{real} is gone, but there is no {target}")
        else:
            new_cwds[cwd] = target
    return new_cwds, left_alone


def _plan(stores: Stores, row: Row, cwd: str, links: dict[str, str]) -> _Step:
    stored = layout.as_stored(row.path, links)
    folder = os.path.dirname(stored)
    name = layout.folder_name_after_move(cwd, row.agent)
    if stores.own.in_project_folder(stored) and len(os.fsencode(name)) <= _NAME_LIMIT:
        folder = os.path.join(os.path.dirname(folder), name)
    return _Step(row, cwd, stored, folder)


def _check(steps: list[_Step]) -> None:
    projects = {step.cwd for step in steps} | {paths.resolved(step.row.cwd) for step in steps}
    for agent in processes.agents(layout.PROCESS_NAMES):
        if agent.cwd in projects:
            raise XcshError(f"{agent.name} is running in {agent.cwd} and would lose its file; quit it first.")
    locks.refuse_if_any_open([step.row.path for step in steps])
    targets = {
        step.folder if os.path.lexists(step.folder) else os.path.dirname(step.folder) for step in steps
    }
    for folder in targets | {os.path.dirname(step.row.path) for step in steps}:
        if not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
            raise XcshError(f"Nothing was relinked: {folder} is not a folder that you can write to.")


def _relink(step: _Step, *, alone: bool) -> None:
    """The header changes last, since a second try finds its work by the old cwd."""
    with locks.held(step.row.path):
        path = _put_in_folder(step, alone=alone)
        with locks.OmpLock(path, needed=owners.owner(step.row.agent, path).locks_each_write):
            rewrite.replace(path, rewrite.with_header(path, None, cwd=step.cwd), files.stamp(os.stat(path)))


def _put_in_folder(step: _Step, *, alone: bool) -> str:
    """Returns the file's real path. What a user keeps elsewhere stays there, and the link to it moves.

    A folder's link can do so only if the sessions that move are `alone` in it.
    """
    path = step.row.path
    folder, name = os.path.split(step.stored)
    target = os.path.join(step.folder, name)
    if os.path.islink(folder) and alone and not os.path.lexists(step.folder):
        os.rename(folder, step.folder)
    if os.path.realpath(target) == path:
        return path
    if os.path.islink(step.stored):
        files.make_dirs(step.folder)
        os.symlink(path, files.free_name(target.removesuffix(".jsonl"), ".jsonl"))
        os.unlink(step.stored)
        return path
    its_artifacts = artifacts.folder_of(path, layout.agent_dirs())
    return moving.move(path, os.path.join(os.path.realpath(step.folder), name), its_artifacts)


def stranded(catalog: Catalog, project: Project) -> tuple[list[Row], bool]:
    """The sessions of the vanished folder most likely to be this project, and whether it looks related."""
    rows = list(filter(catalog.stores.can_write, catalog.refresh_heads().sessions()))
    gone = [
        cwd for cwd in dict.fromkeys(row.cwd for row in rows) if cwd[:1] == "/" and not os.path.exists(cwd)
    ]
    parent, name = os.path.split(project.cwd)
    related = [cwd for cwd in gone if os.path.basename(cwd) == name]
    related += [cwd for cwd in gone if os.path.dirname(cwd) == parent]
    return [row for row in rows if row.cwd in (related or gone)[:1]], bool(related)
