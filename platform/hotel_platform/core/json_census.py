"""The shape of a JSON text, found without decoding it: decoded, it can take forty times the memory."""

from itertools import accumulate

_DEPTH_CHANGE = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}
_NOT_BRACKETS = bytes(set(range(256)) - set(_DEPTH_CHANGE))


class JsonCensus:
    """Feed it the text in pieces of any size."""

    def __init__(self) -> None:
        self.containers = 0
        """Arrays and objects."""
        self.deepest = 0
        self._depth = 0
        self._quotes = 0
        self._open_escape = b""

    @property
    def strings(self) -> int:
        return self._quotes // 2

    def feed(self, piece: bytes) -> None:
        text = (self._open_escape + piece).replace(b"\\\\", b"")
        self._open_escape = b"\\" if text.endswith(b"\\") else b""
        parts = text.replace(b'\\"', b"").split(b'"')
        brackets = b"".join(parts[self._quotes % 2 :: 2]).translate(None, _NOT_BRACKETS)
        self._quotes += len(parts) - 1
        depths = list(accumulate(map(_DEPTH_CHANGE.__getitem__, brackets), initial=self._depth))
        self._depth, self.deepest = depths[-1], max(self.deepest, *depths)
        self.containers += brackets.count(b"[") + brackets.count(b"{")
