"""`kill` and a closed terminal, made to end a command as Ctrl-C does: with no bot or file left behind."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_ENDINGS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]


@contextmanager
def ending_in_order() -> Iterator[None]:
    heard: set[int] = set()

    def interrupt(number: int, frame: FrameType | None) -> None:
        # A terminal and its shell each send a hang-up, and the second must not cut the clearing up short.
        if number not in heard:
            heard.add(number)
            # In a game the handler is asyncio's, which stops between two steps.
            on_ctrl_c = signal.getsignal(signal.SIGINT)
            (on_ctrl_c if callable(on_ctrl_c) else signal.default_int_handler)(signal.SIGINT, frame)

    # Under nohup, the terminal is meant to close.
    taken = [number for number in _ENDINGS if signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
