"""Reads a pipe without blocking the referee."""

import os
import sys
import threading
from queue import Empty, Queue
from typing import IO, Final, Protocol

_CHUNK_BYTES: Final = 64 * 1024
_END_SECONDS: Final = 0.2


class PipeReader(Protocol):
    def read(self) -> bytes:
        """Return the next chunk, which is empty if there is none yet."""

    def wait_for_end(self) -> None:
        """Make the rest readable, once the writers have been killed."""

    def close(self) -> None: ...


def open_reader(pipe: IO[bytes]) -> PipeReader:
    """`pipe` is unbuffered, and now belongs to the reader."""
    return _ThreadReader(pipe) if sys.platform == "win32" else _DirectReader(pipe)


class _DirectReader:
    """It sees all that was written before an answer, so output is logged under the right decision."""

    def __init__(self, pipe: IO[bytes]) -> None:
        os.set_blocking(pipe.fileno(), False)
        self._pipe = pipe

    def read(self) -> bytes:
        return b"" if self._pipe.closed else self._pipe.read(_CHUNK_BYTES) or b""

    def wait_for_end(self) -> None:
        """The rest is in the pipe already."""

    def close(self) -> None:
        self._pipe.close()


class _ThreadReader:
    """For Windows, which cannot poll a pipe."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._chunks: Queue[bytes] = Queue(maxsize=32)
        self._thread = threading.Thread(target=self._read_all, args=[pipe], daemon=True)
        self._thread.start()

    def _read_all(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(_CHUNK_BYTES):
                self._chunks.put(chunk)

    def read(self) -> bytes:
        try:
            return self._chunks.get_nowait()
        except Empty:
            return b""

    def wait_for_end(self) -> None:
        self._thread.join(_END_SECONDS)

    def close(self) -> None:
        while self.read():
            pass  # The thread may be blocked on a full queue.
