"""Sparing start-up a module that a library imports but does not use."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType


class _StandIn(ModuleType):
    """Loads the module when something is asked of it. A LazyLoader would, at the `import` statement."""

    def withdraw(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]

    def __getattr__(self, attribute: str) -> object:
        self.withdraw()
        return getattr(import_module(self.__name__), attribute)


@contextmanager
def put_off(name: str) -> Iterator[None]:
    """Code that imports the module within this block loads it only by using it."""
    stand_in = _StandIn(name)
    sys.modules.setdefault(name, stand_in)
    try:
        yield
    finally:
        stand_in.withdraw()
