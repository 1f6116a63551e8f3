"""Importing quickly, since a bot starts anew for every sitting."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType


@contextmanager
def importing(*unneeded: str) -> Iterator[None]:
    """For a block of imports. A module named `unneeded` is loaded only if something in it is used."""
    stand_ins = {name: _StandIn(name) for name in unneeded if name not in sys.modules}
    sys.modules.update(stand_ins)
    # What imports make stays for good, so looking through it for garbage would be wasted.
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()
        for stand_in in stand_ins.values():
            stand_in.step_aside()


class _StandIn(ModuleType):
    """Only the block's imports get one. Any later import, such as an author's, gets the module itself."""

    def step_aside(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]

    def __getattr__(self, name: str) -> object:
        self.step_aside()
        return getattr(import_module(self.__name__), name)
