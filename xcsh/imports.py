"""Sparing start-up the modules that a library imports but does not use."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType


def load(name: str) -> ModuleType:
    __import__(name)  # importlib is itself an import to be spared
    return sys.modules[name]


class _StandIn(ModuleType):
    """Loads the module when something is asked of it. A LazyLoader would, at the `import` statement."""

    def __init__(self, name: str, functions: tuple[str, ...]) -> None:
        super().__init__(name)
        for function in functions:
            setattr(self, function, self._loading_when_called(function))
        if functions:
            self.__path__ = []  # `from … import` asks for it

    def _loading_when_called(self, function: str) -> Callable[..., object]:
        return lambda *arguments, **named: getattr(self._real(), function)(*arguments, **named)

    def withdraw(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]

    def _real(self) -> ModuleType:
        self.withdraw()
        return load(self.__name__)

    def __getattr__(self, attribute: str) -> object:
        return getattr(self._real(), attribute)


@contextmanager
def put_off(modules: dict[str, tuple[str, ...]]) -> Iterator[None]:
    """Code that imports one of these modules within this block loads it only by using it.

    Each comes with the functions that the code imports from it by name.
    """
    stand_ins = [_StandIn(name, functions) for name, functions in modules.items()]
    for stand_in in stand_ins:
        sys.modules.setdefault(stand_in.__name__, stand_in)
    try:
        yield
    finally:
        for stand_in in stand_ins:
            stand_in.withdraw()
