"""Records a bot's output, notes and think times by decision, up to the limit for one sitting."""

import codecs
from typing import Final

from hotel_contracts.jobs import DecisionLog, SeatLog
from hotel_proto import MAX_NOTE_LENGTH

_TAIL_BYTES: Final = 2000
_MAX_DECISIONS: Final = 20_000
"""For one sitting. An ordinary sitting has a few hundred."""
_FULL_NOTICE: Final = "\n[The log is full: the rest of this sitting's output is dropped.]\n"


class LogRecorder:
    def __init__(self, max_bytes: int) -> None:
        self._bytes_left = max_bytes
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._pending_output: list[str] = []
        self._decisions: list[DecisionLog] = []
        self._decision_count = 0
        self._dropped = b""

    def write(self, output: bytes) -> None:
        accepted, dropped = output[: self._bytes_left], output[self._bytes_left :]
        self._bytes_left -= len(accepted)
        if accepted:
            self._pending_output.append(self._decoder.decode(accepted))
        if dropped:
            if not self._dropped:
                self._pending_output.append(_FULL_NOTICE)
            self._dropped = (self._dropped + dropped[-_TAIL_BYTES:])[-_TAIL_BYTES:]

    @property
    def dropped_tail(self) -> str:
        """The end of the output that did not fit. It may be the traceback that the author needs."""
        return _replace_nuls(self._dropped.decode(errors="replace"))

    def record(self, step: int, cpu_seconds: float, wall_seconds: float, note: str = "") -> None:
        """Record a decision, with the output written since the previous one."""
        self._decision_count += 1
        if self._decision_count > _MAX_DECISIONS:
            return
        note = note[:MAX_NOTE_LENGTH].encode()[: self._bytes_left].decode(errors="ignore")
        self._bytes_left -= len(note.encode())
        times = round(cpu_seconds * 1000, 2), round(wall_seconds * 1000, 2)
        self._decisions.append(DecisionLog(step, *times, _replace_nuls(note), self._take_output()))

    def close_game(self) -> SeatLog:
        decisions, self._decisions = self._decisions, []
        return SeatLog(decisions, self._take_output())

    def _take_output(self) -> str:
        output = "".join(self._pending_output)
        self._pending_output.clear()
        return _replace_nuls(output)


def _replace_nuls(text: str) -> str:
    """Databases refuse a NUL in text, and a report that cannot be stored would lose the whole match."""
    return text.replace("\0", "\ufffd")
