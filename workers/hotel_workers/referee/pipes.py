"""Reads a pipe without blocking the referee. It uses a thread, because Windows cannot poll a pipe."""

import threading
from queue import Empty, Queue
from typing import IO, Final

_END_SECONDS: Final = 0.2


class PipeReader:
    def __init__(self, pipe: IO[bytes]) -> None:
        """`pipe` is unbuffered. It is closed at its end."""
        self._chunks: Queue[bytes] = Queue(maxsize=32)
        self._thread = threading.Thread(target=self._read_all, args=[pipe], daemon=True)
        self._thread.start()

    def _read_all(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(65536):
                self._chunks.put(chunk)

    def read(self) -> bytes:
        """Return the next chunk, which is empty if there is none yet."""
        try:
            return self._chunks.get_nowait()
        except Empty:
            return b""

    def wait_for_end(self) -> None:
        """Wait a moment for the rest, once the writers have been killed."""
        self._thread.join(_END_SECONDS)

    def discard(self) -> None:
        while self.read():
            pass  # The thread may be blocked on a full queue.
