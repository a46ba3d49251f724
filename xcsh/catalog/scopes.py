"""Which projects a list covers."""

from typing import Protocol

from xcsh import paths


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


class _Everywhere:
    def __contains__(self, cwd: object) -> bool:
        return True


EVERYWHERE: Scope = _Everywhere()
