"""Imports the SDK ahead of time, and then runs a bot: python -P -m hotel_bot.preload GATE ARGUMENTS...

The referee starts this in a sandbox while the previous sitting is still being played. None of the bot's code
may run until the referee writes to the pipe GATE. That is why -P keeps the bot's folder off the import path.
The other arguments are those of `hotel_bot.launch`.
"""

import os
import sys

from hotel_bot import _gc_paused, launch


def _main(gate: str, entry: str, package: str, hidden: str) -> None:
    with _gc_paused():
        import hotel_bot.client  # noqa: F401
    with open(gate, "rb") as pipe:  # noqa: PTH123
        if not pipe.read(1):
            sys.exit("The referee has gone.")

    # From here on, the bot must see what it would see without this module.
    folder = os.path.dirname(os.path.realpath(entry))  # noqa: PTH120
    if any(name.partition(".")[0] in sys.modules for name in os.listdir(folder)):  # noqa: PTH208
        # One of the bot's files has the name of a module that is already imported, so start again.
        os.execv(sys.executable, [sys.executable, launch.__file__, entry, package, hidden])
    launch.launch(entry, package, hidden)


if __name__ == "__main__":
    _main(*sys.argv[1:])
