"""Sparing start-up the modules that a library imports but does not use."""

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
def put_off(*names: str) -> Iterator[None]:
    """Code that imports one of these modules within this block loads it only by using it."""
    stand_ins = [_StandIn(name) for name in names]
    for stand_in in stand_ins:
        sys.modules.setdefault(stand_in.__name__, stand_in)
    try:
        yield
    finally:
        for stand_in in stand_ins:
            stand_in.withdraw()
