"""The bridge's ends of the bot's standard input and output. Nothing here polls, because Windows cannot."""

import os
import re
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Final

from hotel_bot.bridge import MAX_LINE_BYTES, MAX_UNREAD_BYTES

_CHUNK_BYTES: Final = 64 * 1024
# Windows programs may start their output with a byte order mark.
_BOM: Final = b"\xef\xbb\xbf"
# A kit writes a newline before @ready, to end any half line. If there is none, it is left out of the log.
_COMMAND: Final = re.compile(rb"^(?:%b)?(?:\r?\n(?=@ready))?(@.*)\n" % _BOM, re.MULTILINE)


class UnreadError(Exception):
    """The bot has left more than `MAX_UNREAD_BYTES` unread."""


def write_log(data: bytes) -> None:
    while data:
        data = data[os.write(2, data) :]


class BotOutput:
    """Separates a bot's commands from its other output, which goes to the log as soon as it is read."""

    def __init__(self, fd: int) -> None:
        self._fd = fd
        self._unfinished = b""
        """The start of a line that may be a command."""
        self._is_in_log_line = False

    def read_commands(self) -> list[bytes]:
        """Wait for more output, and return the commands that it completes. Raises `EOFError` at its end.

        A command that is too long loses its middle, but stays longer than `MAX_LINE_BYTES`.
        """
        data = os.read(self._fd, _CHUNK_BYTES)
        if not data:
            write_log(self._unfinished)
            raise EOFError
        if self._is_in_log_line:
            rest, newline, data = data.partition(b"\n")
            write_log(rest + newline)
            self._is_in_log_line = not newline
        elif self._unfinished:
            data, self._unfinished = self._unfinished + data, b""
        elif data[0] == 64 and data.find(b"\n") == len(data) - 1:
            return [data[:-1]]  # One whole command is the usual case, and its delay limits a search.
        parts = _COMMAND.split(data)
        lines, newline, last = parts[-1].rpartition(b"\n")
        if _BOM.startswith(last) or last.removeprefix(_BOM).startswith(b"@"):
            parts[-1], self._unfinished = lines + newline, last[: MAX_LINE_BYTES + len(_BOM) + 1]
        else:
            self._is_in_log_line = True
        write_log(b"".join(parts[::2]))
        return parts[1::2]

    def discard_commands(self) -> None:
        """Copy the rest of the output to the log."""
        with suppress(EOFError):
            while True:
                self.read_commands()


class BotInput:
    """Writing never waits for the bot, which may itself be waiting for the bridge to read.

    What does not fit in the pipe is left to a thread. Where a write cannot be tried, all of it is.
    """

    def __init__(self, fd: int, *, always_use_thread: bool = sys.platform == "win32") -> None:
        self._fd = fd
        self._can_try = not always_use_thread
        self._backlog: deque[bytes] = deque()
        self._backlog_bytes = 0
        self._changed = threading.Condition()
        self._set_blocking(False)
        threading.Thread(target=self._write_backlog, daemon=True).start()

    def write(self, text: str) -> None:
        """Raises `UnreadError`."""
        data = text.encode()
        if self._can_try and not self._backlog_bytes:
            try:
                data = data[os.write(self._fd, data) :]
            except BlockingIOError:
                pass
            except OSError:
                return  # The bot has closed its input, or gone. The referee finds out which.
        if data:
            with self._changed:
                if self._backlog_bytes + len(data) > MAX_UNREAD_BYTES:
                    raise UnreadError
                # Small pieces are joined, because each would take several times its own size in memory.
                self._backlog_bytes += len(data)
                if self._backlog and len(self._backlog[-1]) < 1024:
                    data = self._backlog.pop() + data
                self._backlog.append(data)
                self._changed.notify_all()

    def wait_until_written(self, seconds: float | None = None) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self._backlog_bytes, seconds)

    def _write_backlog(self) -> None:
        for piece in self._take_pieces():
            self._set_blocking(True)
            unwritten = memoryview(piece)
            with suppress(OSError):
                while unwritten:
                    unwritten = unwritten[os.write(self._fd, unwritten) :]
            self._set_blocking(False)

    def _take_pieces(self) -> Iterator[bytes]:
        """A piece counts as backlog until it has been written, so that `write` cannot overtake it."""
        written = 0
        while True:
            with self._changed:
                self._backlog_bytes -= written
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._backlog)
                piece = self._backlog.popleft()
            written = len(piece)
            yield piece

    def _set_blocking(self, blocking: bool) -> None:
        if self._can_try:
            os.set_blocking(self._fd, blocking)
