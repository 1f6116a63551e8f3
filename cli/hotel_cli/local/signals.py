"""Handling SIGTERM and SIGHUP like Ctrl-C, so that a command stops its bots and deletes its files."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_TERMINATION_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


@contextmanager
def interrupt_on_termination() -> Iterator[None]:
    received: set[int] = set()

    def interrupt(number: int, frame: FrameType | None) -> None:
        # A terminal and its shell each send SIGHUP, and the second must not interrupt the clean-up.
        if number not in received:
            received.add(number)
            # During a game this is asyncio's handler, which stops between two steps.
            on_ctrl_c = signal.getsignal(signal.SIGINT)
            (on_ctrl_c if callable(on_ctrl_c) else signal.default_int_handler)(signal.SIGINT, frame)

    # A signal that is ignored, as SIGHUP is under nohup, stays ignored.
    handled = [number for number in _TERMINATION_SIGNALS if signal.getsignal(number) == signal.SIG_DFL]
    for number in handled:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)
