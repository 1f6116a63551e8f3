"""Waiting at a terminal for a line that may never be typed, without showing it."""

import getpass
import select
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

if sys.platform == "win32":

    @contextmanager
    def hidden_input() -> Iterator[Callable[[float], str]]:
        import msvcrt

        def read_line(seconds: float) -> str:
            time.sleep(seconds)
            return getpass.getpass("") if msvcrt.kbhit() else ""

        yield read_line

else:

    @contextmanager
    def hidden_input() -> Iterator[Callable[[float], str]]:
        """Give a function that waits for up to some seconds, and returns the line or an empty string."""
        import termios

        def read_line(seconds: float) -> str:
            if not select.select([sys.stdin], [], [], seconds)[0]:
                return ""
            if not (line := sys.stdin.buffer.readline()):
                raise KeyboardInterrupt  # Ctrl+D, or the terminal has gone.
            return line.decode(errors="replace").strip()

        before, hidden = termios.tcgetattr(sys.stdin), termios.tcgetattr(sys.stdin)
        hidden[3] &= ~termios.ECHO
        termios.tcsetattr(sys.stdin, termios.TCSANOW, hidden)
        try:
            yield read_line
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSANOW, before)
