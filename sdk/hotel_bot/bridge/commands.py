"""The commands through which a bot uses the engine and the evaluator, on positions that it numbers."""

import reprlib
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from random import Random
from typing import TYPE_CHECKING, Final

from hotel_bot.bridge import MAX_BATCH, MAX_LINE_BYTES, MAX_PLAYOUTS, MAX_POSITION
from hotel_bot.bridge.text import PositionWriter, format_choices, format_next
from hotel_engine import Action, HotelError, NotationError, Policy, Roll, State, parse_step

if TYPE_CHECKING:
    from hotel_evaluator import Model

_MAX_SEED: Final = 2**63 - 1
_MAX_CACHED_BYTES: Final = 100
_USAGES: Final = {
    b"@copy": "@copy FROM TO",
    b"@apply": "@apply POSITION STEP, STEP, ...",
    b"@seed": "@seed NUMBER",
    b"@legal": "@legal POSITION",
    b"@show": "@show POSITION",
    b"@sensible": "@sensible POSITION",
    b"@playouts": "@playouts COUNT SEED POLICY POSITION POSITION ...",
    b"@evaluate": "@evaluate POSITION POSITION ...",
}


class _UsageError(Exception):
    """A command has too many words, or too few."""


class EngineCommands:
    """Serves one game. `real` is position 0, which its owner keeps up to date."""

    def __init__(self, real: State, writer: PositionWriter, seed: int) -> None:
        self.loading_seconds = 0.0
        """The CPU time spent on loading the evaluator, for which the bot does not pay."""
        self._real = real
        self._writer = writer
        self._rng = Random(seed)
        # The keys are numbers as they are written, so that most commands need no conversion.
        self._positions = {b"0": real}
        self._handlers: dict[bytes, Callable[[bytes], str]] = {
            name: getattr(self, f"_{name[1:].decode()}") for name in _USAGES
        }

    def run(self, line: bytes) -> str:
        """Return the reply. Raises `HotelError` with the text of an error reply."""
        name, _, arguments = line.partition(b" ")
        if len(line) > MAX_LINE_BYTES:
            raise HotelError(f"A command may have {MAX_LINE_BYTES >> 10} KiB at most. Split it into several.")
        handler = self._handlers.get(name) or self._handlers.get(name := name.rstrip())
        if handler is None:
            known = ", ".join(each.decode() for each in _USAGES)
            raise HotelError(f"There is no command {_quote(name)}. There are: @play, @note, {known}.")
        try:
            return handler(arguments)
        except _UsageError:
            raise HotelError(f"Write: {_USAGES[name]}") from None

    def _get(self, word: bytes) -> State:
        state = self._positions.get(word) or self._positions.get(_parse_position(word, 0))
        if state is None:
            raise HotelError(f"Position {int(word)} is empty. Fill it first: @copy 0 {int(word)}")
        return state

    def _get_batch(self, words: Sequence[bytes]) -> list[State]:
        if not words:
            raise _UsageError
        if len(words) > MAX_BATCH:
            raise HotelError(f"A command may name {MAX_BATCH:,} positions at most, not {len(words):,}.")
        return [self._get(word) for word in words]

    def _get_only(self, arguments: bytes) -> State:
        (word,) = _split(arguments, 1)
        return self._get(word)

    def _copy(self, arguments: bytes) -> str:
        source, target = _split(arguments, 2)
        if target == b"0" or target not in self._positions:
            target = _parse_position(target, 1)
        self._positions[target] = self._get(source).copy()
        return "ok\n"

    def _apply(self, arguments: bytes) -> str:
        words = arguments.split(None, 1)
        if len(words) != 2:
            raise _UsageError
        state = self._get(words[0])
        if state is self._real:
            raise HotelError("Position 0 is the real one, and cannot be changed. Use a copy: @copy 0 1")
        for text in words[1].split(b","):
            step = (_parse_cached_step if len(text) < _MAX_CACHED_BYTES else _parse_step)(text)
            if type(step) is not str:
                state.apply(step)  # type: ignore[arg-type]
            elif step == "rolls":
                while state.is_chance:
                    state.apply(state.random_roll(self._rng))
            elif state.is_chance:
                state.apply(state.random_roll(self._rng))
            elif not state.is_over:
                is_sensible = step == "sensible"
                state.apply(
                    state.sensible_action() if is_sensible else self._rng.choice(state.legal_actions())
                )
        return _format_ok(state)

    def _seed(self, arguments: bytes) -> str:
        (word,) = _split(arguments, 1)
        self._rng.seed(_parse_number(word, "A seed", 0, _MAX_SEED))
        return "ok\n"

    def _legal(self, arguments: bytes) -> str:
        state = self._get_only(arguments)
        return format_choices(state) + _format_ok(state)

    def _show(self, arguments: bytes) -> str:
        state = self._get_only(arguments)
        return self._writer.format(state) + _format_ok(state)

    def _sensible(self, arguments: bytes) -> str:
        return f"ok {self._get_only(arguments).sensible_action()}\n"

    def _playouts(self, arguments: bytes) -> str:
        words = arguments.split()
        states = self._get_batch(words[3:])
        count = _parse_number(words[0], "The number of playouts", 1, MAX_PLAYOUTS)
        seed = _parse_number(words[1], "A seed", 0, _MAX_SEED)
        if words[2] not in (b"sensible", b"random"):
            raise HotelError(f"The policy is sensible or random, not {_quote(words[2])}.")
        if (total := count * len(states)) > MAX_PLAYOUTS:
            raise HotelError(f"A command may run {MAX_PLAYOUTS:,} playouts in all, not {total:,}.")
        policy = Policy(words[2].decode())
        return _format_shares(words[3:], [state.win_shares(count, seed, policy) for state in states])

    def _evaluate(self, arguments: bytes) -> str:
        words = arguments.split()
        states = self._get_batch(words)
        if self._model is None:
            raise HotelError(
                f"There is no model for this ruleset ({self._real.ruleset.name}). Use @playouts."
            )
        return _format_shares(words, self._model.evaluate(states).tolist())

    @cached_property
    def _model(self) -> "Model | None":
        """Most bots never evaluate, and importing NumPy would double the time of a bridge's start."""
        started_at = time.process_time()
        from hotel_evaluator import find_model

        model = find_model(self._real.ruleset, self._real.seats)
        self.loading_seconds += time.process_time() - started_at
        return model


def _split(arguments: bytes, count: int) -> list[bytes]:
    words = arguments.split()
    if len(words) != count:
        raise _UsageError
    return words


def _quote(word: bytes) -> str:
    return reprlib.repr(word.decode(errors="replace"))


def _parse_number(word: bytes, name: str, least: int, most: int) -> int:
    if not (word.isdigit() and len(word) < 20 and least <= int(word) <= most):
        raise HotelError(f"{name} is a whole number from {least} to {most}, not {_quote(word)}.")
    return int(word)


def _parse_position(word: bytes, least: int) -> bytes:
    return b"%d" % _parse_number(word, "A position to write" if least else "A position", least, MAX_POSITION)


def _parse_step(text: bytes) -> Action | Roll | str:
    """A word that leaves the choice to the bridge is returned as text."""
    notation = " ".join(text.decode(errors="replace").split())
    if notation in ("sensible", "random", "rolls"):
        return notation
    try:
        # The engine's own cache would keep a long text, which is never a step.
        return parse_step(f"0 {notation[:_MAX_CACHED_BYTES]}").what
    except NotationError:
        raise HotelError(
            f"{_quote(text.strip())} is not a step. Examples: buy royal, move 4, sensible, rolls."
        ) from None


_parse_cached_step: Final = lru_cache(maxsize=8192)(_parse_step)


def _format_ok(state: State) -> str:
    return f"ok {state.seat} " + format_next(state) + "\n"


def _format_shares(positions: Iterable[bytes], rows: Iterable[Iterable[float]]) -> str:
    lines = [
        f"shares {int(position)} {' '.join([f'{share:.12f}' for share in row])}\n"
        for position, row in zip(positions, rows, strict=True)
    ]
    return "".join(lines) + "ok\n"
