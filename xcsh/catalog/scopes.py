"""Which projects a list covers."""

from functools import cached_property
from typing import Protocol

from xcsh import paths
from xcsh.catalog.repository import Repository


class Scope(Protocol):
    def __contains__(self, cwd: object) -> bool:
        """Whether the sessions of this folder, as their header spells it, belong."""


class Project:
    """A working folder. Sessions belong to it by their header's cwd, however that is spelled."""

    def __init__(self, cwd: str) -> None:
        self.cwd = paths.resolved(cwd)
        self._known: dict[object, bool] = {self.cwd: True}

    def __contains__(self, cwd: object) -> bool:
        if cwd not in self._known:
            self._known[cwd] = paths.resolved(str(cwd)) == self.cwd
        return self._known[cwd]

    @cached_property
    def repository(self) -> Repository | None:
        return Repository.around(self.cwd)

    def has_subfolder(self, cwd: str) -> bool:
        return cwd not in self and paths.within(paths.resolved(cwd), self.cwd)

    def describe_other(self, cwd: str) -> str:
        """What to call a folder that is not this one."""
        if self.repository and cwd in self.repository:
            return "another folder of this repository"
        return "a subfolder" if self.has_subfolder(cwd) else "another project"


class _Everywhere:
    def __contains__(self, cwd: object) -> bool:
        return True


EVERYWHERE: Scope = _Everywhere()


def name_of(scope: Scope) -> str:
    if isinstance(scope, Repository):
        return "this repository"
    return "all projects" if scope is EVERYWHERE else "this project"


def other_folder(scope: Scope, project: Project, cwd: str) -> str:
    """What a row of a repository's list says of its folder: nothing, if that is the project's own."""
    return scope.short_name(cwd) if isinstance(scope, Repository) and cwd not in project else ""
