"""Who can sit at a table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from hotel_bot import Bot
from hotel_workers.launching import Command


@dataclass(frozen=True)
class InProcess:
    """A trusted Python bot, such as a house bot. It has no clock, and its exceptions are the caller's."""

    name: str
    make: Callable[[], Bot]


@dataclass(frozen=True)
class Program:
    """A bot that the referee's launcher starts."""

    name: str
    install: Callable[[Path], Command]
    """Puts a copy of the bot into an empty folder, and says how to run it there."""


@dataclass(frozen=True)
class ByHand:
    """A bot that its author starts, perhaps under a debugger. Its clock is off."""

    name: str
    invite: Callable[[Mapping[str, str]], None]
    """Tells the author the environment variables with which to start it."""


Entrant = InProcess | Program | ByHand
