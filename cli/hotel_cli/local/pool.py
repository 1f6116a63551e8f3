"""A pool of processes that play a comparison's deals, and return them in the order of their seeds."""

import multiprocessing
import os
import signal
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import cycle, islice
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Final

from hotel_cli.local.bots import PreparedBot, RunMode
from hotel_cli.local.faults import FailureKey, find_failures
from hotel_cli.local.luck import add_luck
from hotel_cli.local.signals import interrupt_on_termination
from hotel_contracts.limits import Limits
from hotel_contracts.runtimes import known_runtimes
from hotel_engine import HotelError, Ruleset
from hotel_evaluator import load_model
from hotel_scoring.scores import score_game
from hotel_scoring.seatings import deal_seeds, seating
from hotel_scoring.sequential import deal_difference
from hotel_workers.launching import Launcher
from hotel_workers.referee import LocalLauncher, PlayedGame, Referee

BATCH_DEALS: Final = 16
"""Each batch is one match. Bots keep state within a match, so the size must not depend on the core count."""
_FINISH_SECONDS: Final = 3
"""How long the games in progress get to end by themselves."""
_CLEAN_UP_SECONDS: Final = 10
"""How long an interrupted process gets to stop its bots and delete its files."""


@dataclass(frozen=True)
class PoolSpec:
    """Everything that determines the games."""

    bots: Sequence[PreparedBot]
    """NEW, OLD, then the field."""
    ruleset: Ruleset
    seed: str
    max_deals: int
    mode: RunMode
    limits: Limits
    luck_model: str | None

    @property
    def tables(self) -> list[list[PreparedBot]]:
        new, old, *others = self.bots
        return [[new, *others], [old, *others]] if others else [[new, old]]

    @property
    def batch_starts(self) -> range:
        return range(0, self.max_deals, BATCH_DEALS)


@dataclass
class DealResult:
    new: list[float] = field(default_factory=list)
    """NEW's points in each of its games."""
    old: list[float] = field(default_factory=list)
    new_luck: list[float] = field(default_factory=list)
    """NEW's luck in each of its games, or zeros if it is not measured."""
    old_luck: list[float] = field(default_factory=list)
    faults: Counter[str] = field(default_factory=Counter)
    """The number of faults, by bot name."""
    failed_games: list[tuple[PlayedGame, list[PreparedBot]]] = field(default_factory=list)
    """The games with a failure that is the first of its kind in the batch, each with its bots."""

    @property
    def difference(self) -> float:
        return deal_difference(self.new, self.old)

    @property
    def luck(self) -> float:
        return deal_difference(self.new_luck, self.old_luck)


@contextmanager
def play_in_pool(spec: PoolSpec, jobs: int) -> Iterator[Iterator[list[DealResult]]]:
    """Yield the batches in order. The processes play ahead, and leaving the `with` block stops them."""
    # gRPC does not survive a fork.
    context = multiprocessing.get_context("spawn")
    jobs = min(jobs, len(spec.batch_starts))
    pipes: list[Connection] = []
    processes: list[BaseProcess] = []
    try:
        with _child_environment():
            for job in range(jobs):
                parent_end, child_end = context.Pipe()
                pipes.append(parent_end)
                with child_end:
                    share = spec.batch_starts[job::jobs]
                    process = context.Process(target=_run_child, args=(spec, share, child_end), daemon=True)
                    process.start()
                processes.append(process)
        yield map(_receive, islice(cycle(pipes), len(spec.batch_starts)))
    finally:
        for pipe in pipes:
            pipe.close()
        for seconds, end in ((_FINISH_SECONDS, BaseProcess.terminate), (_CLEAN_UP_SECONDS, BaseProcess.kill)):
            deadline = time.monotonic() + seconds
            for child in processes:
                child.join(max(0, deadline - time.monotonic()))
                end(child)
        for child in processes:
            child.join()


@contextmanager
def _child_environment() -> Iterator[None]:
    """Processes started in this block get a Python bot's environment, and ignore Ctrl-C while they start."""
    before = os.environ.copy()
    os.environ.update(known_runtimes()["python"].env)
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        os.environ.clear()
        os.environ.update(before)


def _receive(pipe: Connection) -> list[DealResult]:
    try:
        message: list[DealResult] | str = pipe.recv()
    except (EOFError, OSError):
        raise HotelError(
            "A process that played the games has died. Try fewer --jobs, and without --in-process."
        ) from None
    if isinstance(message, str):
        raise HotelError(message)
    return message


def _run_child(spec: PoolSpec, batch_starts: range, pipe: Connection) -> None:
    seeds = deal_seeds(spec.seed, spec.max_deals)
    with suppress(ConnectionError, KeyboardInterrupt), interrupt_on_termination():
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            launcher = spec.mode.open_sandbox() or LocalLauncher()
            for first in batch_starts:
                pipe.send(_BatchPlayer(spec, launcher, pipe).play(seeds[first : first + BATCH_DEALS]))
        except HotelError as error:
            pipe.send(str(error))
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)


class _BatchPlayer:
    def __init__(self, spec: PoolSpec, launcher: Launcher, pipe: Connection) -> None:
        self._spec, self._pipe = spec, pipe
        self._referee = Referee(launcher, spec.limits, spec.ruleset, self._on_game)
        self._model = load_model(spec.luck_model) if spec.luck_model else None
        self._seen: set[FailureKey] = set()

    def play(self, seeds: Sequence[str]) -> list[DealResult]:
        self._deals = [DealResult() for _ in seeds]
        for table in self._spec.tables:
            self._table = table
            self._referee.play_match([bot.to_entrant(self._spec.mode) for bot in table], seeds)
        return self._deals

    def _on_game(self, game: PlayedGame) -> None:
        # The parent never writes to the pipe, so it becomes readable only when the parent has closed it.
        if self._pipe.poll():
            raise BrokenPipeError
        deal, (new, old, *_) = self._deals[game.deal], self._spec.bots
        game = add_luck(game, self._model)
        scores = score_game(game.replay.result, game.replay.faults)
        luck = game.replay.luck.seats if game.replay.luck else [0.0] * len(scores)
        for entrant, score, own in zip(seating(len(scores), game.sitting), scores, luck, strict=True):
            if self._table[entrant] is new:
                deal.new.append(score.points)
                deal.new_luck.append(own)
            elif self._table[entrant] is old:
                deal.old.append(score.points)
                deal.old_luck.append(own)
        deal.faults.update(game.replay.players[fault.seat] for fault in game.faults)
        if (failures := find_failures(game)) - self._seen:
            deal.failed_games.append((game, self._table))
            self._seen |= failures
