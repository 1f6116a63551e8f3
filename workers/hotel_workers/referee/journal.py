"""What a bot printed, noted and spent, filed by decision, within one sitting's budget."""

import codecs
from typing import Final

from hotel_contracts.jobs import DecisionLog, SeatLog
from hotel_proto import MAX_NOTE_LETTERS

_LAST_WORDS_BYTES: Final = 2000
_MOST_THOUGHTS: Final = 20_000
"""In a sitting. An ordinary one has a few hundred."""
_FULL: Final = "\n[The log is full: the rest of this sitting's output is dropped.]\n"


class Journal:
    def __init__(self, budget: int) -> None:
        self._room = budget
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._unfiled: list[str] = []
        self._thoughts: list[DecisionLog] = []
        self._recorded = 0
        self._dropped = b""

    def write(self, output: bytes) -> None:
        kept, dropped = output[: self._room], output[self._room :]
        self._room -= len(kept)
        if kept:
            self._unfiled.append(self._decoder.decode(kept))
        if dropped:
            if not self._dropped:
                self._unfiled.append(_FULL)
            self._dropped = (self._dropped + dropped[-_LAST_WORDS_BYTES:])[-_LAST_WORDS_BYTES:]

    @property
    def last_words(self) -> str:
        """The end of what a full log has dropped: it may be the traceback that the author needs."""
        return _storable(self._dropped.decode(errors="replace"))

    def record(self, step: int, cpu_seconds: float, wall_seconds: float, note: str = "") -> None:
        self._recorded += 1
        if self._recorded > _MOST_THOUGHTS:
            return
        note = note[:MAX_NOTE_LETTERS].encode()[: self._room].decode(errors="ignore")
        self._room -= len(note.encode())
        times = round(cpu_seconds * 1000, 2), round(wall_seconds * 1000, 2)
        self._thoughts.append(DecisionLog(step, *times, _storable(note), self._take_output()))

    def close_game(self) -> SeatLog:
        thoughts, self._thoughts = self._thoughts, []
        return SeatLog(thoughts, self._take_output())

    def _take_output(self) -> str:
        output = "".join(self._unfiled)
        self._unfiled.clear()
        return _storable(output)


def _storable(text: str) -> str:
    """Databases refuse a NUL in text, and a report that cannot be stored would throw the match away."""
    return text.replace("\0", "\ufffd")
