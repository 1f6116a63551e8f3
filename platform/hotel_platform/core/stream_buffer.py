import io
from typing import Any


class StreamBuffer(io.RawIOBase):
    """An unseekable file, so that `zipfile` writes sequentially and the archive can be streamed."""

    def __init__(self) -> None:
        self._buffer = io.BytesIO()

    def write(self, data: Any) -> int:
        return self._buffer.write(data)

    def drain(self) -> bytes:
        data, self._buffer = self._buffer.getvalue(), io.BytesIO()
        return data
