"""Imports the SDK ahead of time, and then runs a bot: python -P -m hotel_bot.preload GATE SCRIPT

The referee starts this in a sandbox while the previous sitting is still being played. None of the bot's code
may run until the referee writes to the pipe GATE. That is why -P keeps the bot's folder off the import path.
"""

import builtins
import os
import sys
from types import ModuleType

from hotel_bot import _gc_paused


def _main(gate: str, script: str) -> None:
    with _gc_paused():
        import hotel_bot.client  # noqa: F401
    with open(gate, "rb") as pipe:  # noqa: PTH123
        if not pipe.read(1):
            sys.exit("The referee has gone.")

    # From here on, the bot must see what it would see under `python SCRIPT`.
    path = os.path.realpath(script)
    folder = os.path.dirname(path)  # noqa: PTH120
    if any(name.partition(".")[0] in sys.modules for name in os.listdir(folder)):  # noqa: PTH208
        # One of the bot's files has the name of a module that is already imported, so start again.
        os.execv(sys.executable, [sys.executable, script])
    sys.argv[:] = [script]
    sys.path.insert(0, folder)
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main).update(__file__=path, __builtins__=builtins)
    try:
        with open(path, "rb") as source:  # noqa: PTH123
            code = compile(source.read(), path, "exec")
        exec(code, vars(main))
    except Exception as error:
        frames = error.__traceback__ and error.__traceback__.tb_next  # Leaves out this function.
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        sys.exit(1)


if __name__ == "__main__":
    _main(*sys.argv[1:])
