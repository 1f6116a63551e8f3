"""A bot's failure, and the words that explain one to the author of a gRPC bot or of a line bot."""

import signal
from dataclasses import dataclass
from typing import Final

from hotel_engine import FaultKind


@dataclass(frozen=True)
class Failure:
    kind: FaultKind
    detail: str


@dataclass(frozen=True)
class Wording:
    """The parts of a failure's detail that depend on the bot's protocol."""

    before_hello: str
    no_hello: str
    """Holds {seconds}."""
    stream_ended: str
    cpu_hint: str
    wall_hint: str
    stale_answer_hint: str
    """For an illegal answer that the previous decision listed."""


GRPC_WORDING: Final = Wording(
    before_hello="before it said hello to the referee",
    no_hello="The bot did not say hello in {seconds:g} s.",
    stream_ended="The bot's stream ended. The bot closed it, or broke gRPC's rules.",
    cpu_hint="Time used on others' turns counts too.",
    wall_hint="Is it asleep, or waiting for input?",
    stale_answer_hint="",
)
_FLUSH: Final = (
    "Did it forget to flush? Write {} on a line of its own on standard output, with a newline "
    "after it and after any earlier output, and then flush."
)
LINES_WORDING: Final = Wording(
    before_hello="before it wrote @ready",
    no_hello="No @ready came from the bot in {seconds:g} s. " + _FLUSH.format("@ready"),
    stream_ended="The bot closed its standard output.",
    cpu_hint="Engine commands, floods of output and time used on others' turns count too.",
    wall_hint=_FLUSH.format("@play, like every command,"),
    stale_answer_hint="It was legal one decision earlier. Did the bot write @play twice for one go?",
)


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    name = next((known.name for known in signal.Signals if known == -status), -status)
    return f"was ended by signal {name}"
