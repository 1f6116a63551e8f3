"""A comparison's deals, played by several processes and handed back in the order of their seeds."""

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

from hotel_cli.bots import Contender, Housing
from hotel_cli.faults import Mishap, mishaps_in
from hotel_cli.interrupts import ending_in_order
from hotel_contracts.limits import Limits
from hotel_engine import HotelError, Ruleset
from hotel_scoring.scores import score_game
from hotel_scoring.seatings import deal_seeds, seating
from hotel_scoring.sequential import deal_difference
from hotel_workers.launching import Launcher
from hotel_workers.referee import LocalLauncher, PlayedGame, Referee
from hotel_workers.runtimes import known_runtimes

BATCH_DEALS: Final = 16
"""Each batch is a match of its own. Bots keep state within one, so its size must not depend on the cores."""
_FINISH_SECONDS: Final = 3
"""For the games under way to end by themselves."""
_CLEAR_UP_SECONDS: Final = 10
"""For an interrupted game's bots to be stopped, and its files removed."""


@dataclass(frozen=True)
class Trial:
    """NEW, OLD and the field, and all else that decides the games."""

    contenders: Sequence[Contender]
    ruleset: Ruleset
    seed: str
    max_deals: int
    housing: Housing
    limits: Limits

    @property
    def tables(self) -> list[list[Contender]]:
        new, old, *others = self.contenders
        return [[new, *others], [old, *others]] if others else [[new, old]]

    @property
    def batches(self) -> range:
        """The first deal of each."""
        return range(0, self.max_deals, BATCH_DEALS)


@dataclass
class Deal:
    new: list[float] = field(default_factory=list)
    """NEW's points in each of its games."""
    old: list[float] = field(default_factory=list)
    faults: Counter[str] = field(default_factory=Counter)
    """By the bot's name."""
    examples: list[tuple[PlayedGame, list[Contender]]] = field(default_factory=list)
    """Games with a mishap that is the first of its kind in the batch, each with its table."""

    @property
    def difference(self) -> float:
        return deal_difference(self.new, self.old)


@contextmanager
def played_deals(trial: Trial, jobs: int) -> Iterator[Iterator[list[Deal]]]:
    """The batches in order. Leaving the `with` stops the processes, which have been playing ahead."""
    # Spawned, since gRPC does not survive a fork.
    context = multiprocessing.get_context("spawn")
    jobs = min(jobs, len(trial.batches))
    pipes: list[Connection] = []
    processes: list[BaseProcess] = []
    try:
        with _inheritance():
            for job in range(jobs):
                ours, theirs = context.Pipe()
                pipes.append(ours)
                with theirs:
                    share = trial.batches[job::jobs]
                    process = context.Process(target=_work, args=(trial, share, theirs), daemon=True)
                    process.start()
                processes.append(process)
        yield map(_receive, islice(cycle(pipes), len(trial.batches)))
    finally:
        for pipe in pipes:
            pipe.close()
        for seconds, end in ((_FINISH_SECONDS, BaseProcess.terminate), (_CLEAR_UP_SECONDS, BaseProcess.kill)):
            deadline = time.monotonic() + seconds
            for started in processes:
                started.join(max(0, deadline - time.monotonic()))
                end(started)
        for started in processes:
            started.join()


@contextmanager
def _inheritance() -> Iterator[None]:
    """What a process gets at its start: a Python bot's variables, and deafness to an early Ctrl-C."""
    before = os.environ.copy()
    os.environ.update(known_runtimes()["python"].env)
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        os.environ.clear()
        os.environ.update(before)


def _receive(pipe: Connection) -> list[Deal]:
    try:
        message: list[Deal] | str = pipe.recv()
    except (EOFError, OSError):
        raise HotelError(
            "A process that played the games has died. Try fewer --jobs, and without --in-process."
        ) from None
    if isinstance(message, str):
        raise HotelError(message)
    return message


def _work(trial: Trial, batches: range, pipe: Connection) -> None:
    seeds = deal_seeds(trial.seed, trial.max_deals)
    with suppress(ConnectionError, KeyboardInterrupt), ending_in_order():
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            launcher = trial.housing.open_sandbox() or LocalLauncher()
            for first in batches:
                pipe.send(_Batch(trial, launcher, pipe).play(seeds[first : first + BATCH_DEALS]))
        except HotelError as error:
            pipe.send(str(error))
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)


class _Batch:
    def __init__(self, trial: Trial, launcher: Launcher, pipe: Connection) -> None:
        self._trial, self._pipe = trial, pipe
        self._referee = Referee(launcher, trial.limits, trial.ruleset, self._see)
        self._seen: set[Mishap] = set()

    def play(self, seeds: Sequence[str]) -> list[Deal]:
        self._deals = [Deal() for _ in seeds]
        for table in self._trial.tables:
            self._table = table
            self._referee.play_match([each.entrant(self._trial.housing) for each in table], seeds)
        return self._deals

    def _see(self, game: PlayedGame) -> None:
        # Nothing is ever sent this way, so there is something to read only once the other end has closed.
        if self._pipe.poll():
            raise BrokenPipeError
        deal, (new, old, *_) = self._deals[game.deal], self._trial.contenders
        scores = score_game(game.replay.result, game.replay.faults)
        for entrant, score in zip(seating(len(self._table), game.sitting), scores, strict=True):
            if self._table[entrant] is new:
                deal.new.append(score.points)
            elif self._table[entrant] is old:
                deal.old.append(score.points)
        deal.faults.update(game.replay.players[fault.seat] for fault in game.faults)
        if (kinds := mishaps_in(game)) - self._seen:
            deal.examples.append((game, self._table))
            self._seen |= kinds
