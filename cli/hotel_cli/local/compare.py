"""`hotel compare`: feeding deals to the sequential test, and printing its verdict."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from hotel_cli.local.bots import DEBUG_PREFIX, RunMode, prepare_bots, show_entries
from hotel_cli.local.faults import FaultReporter
from hotel_cli.local.luck import show_no_model_note
from hotel_cli.local.pool import DealResult, PoolSpec, play_in_pool
from hotel_cli.local.signals import interrupt_on_termination
from hotel_cli.terminal import echo, echo_json, progress_bar
from hotel_contracts.limits import Limits
from hotel_engine import HotelError, Ruleset
from hotel_scoring.sequential import Comparison, SequentialTest, Verdict


@dataclass
class ComparisonRun:
    """One comparison. Its totals count the deals up to the verdict, and not those played ahead."""

    bots: Sequence[str]
    """NEW, OLD, then the field."""
    ruleset: Ruleset
    seed: str
    mode: RunMode
    test: SequentialTest
    luck_model: str | None
    deals: int = 0
    games_each: int = 0
    new_points: float = 0.0
    old_points: float = 0.0
    new_luck: float = 0.0
    old_luck: float = 0.0
    faults: Counter[str] = field(default_factory=Counter)

    def play(self, jobs: int | None, *, as_json: bool) -> None:
        """Play until the test has a verdict, in `jobs` processes or else in one for each core."""
        if any(bot.startswith(DEBUG_PREFIX) for bot in self.bots):
            raise HotelError(
                f"A comparison starts its bots many times. Use hotel play for a {DEBUG_PREFIX} seat."
            )
        reporter = FaultReporter(self.seed, None, sandboxed=self.mode is RunMode.SANDBOX)
        limits = Limits.from_environment()
        with interrupt_on_termination(), TemporaryDirectory(prefix="hotel-") as scratch:
            bots = prepare_bots(self.bots, Path(scratch), limits, self.mode.open_sandbox())
            if not as_json:
                show_entries(bots)
            spec = PoolSpec(
                bots, self.ruleset, self.seed, self.test.max_deals, self.mode, limits, self.luck_model
            )
            with (
                play_in_pool(spec, jobs or _count_cores()) as batches,
                progress_bar("Deals", None) as advance,
            ):
                for batch in batches:
                    decided = any(self._add(deal, reporter) for deal in batch)
                    advance(len(batch), lambda: _format_interval(self.test.summary()))
                    if decided:
                        break

    def _add(self, deal: DealResult, reporter: FaultReporter) -> Verdict | None:
        for game, table in deal.failed_games:
            reporter.report(replace(game, deal=self.deals), table)
        self.deals += 1
        self.games_each += len(deal.new)
        self.new_points += sum(deal.new)
        self.old_points += sum(deal.old)
        self.new_luck += sum(deal.new_luck)
        self.old_luck += sum(deal.old_luck)
        self.faults += deal.faults
        return self.test.add(deal.difference, deal.luck)


def _count_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def show_verdict(run: ComparisonRun, *, plain_points: bool, as_json: bool) -> None:
    new, old, *others = run.bots
    test, result = run.test, run.test.summary()
    new_share, old_share = run.new_points / run.games_each, run.old_points / run.games_each
    new_skill = new_share - run.new_luck / run.games_each if run.luck_model else None
    old_skill = old_share - run.old_luck / run.games_each if run.luck_model else None
    games = run.games_each * (2 if others else 1)
    if as_json:
        table = {"new": new, "old": old, "field": others, "ruleset": run.ruleset.name}
        settings = {"seed": run.seed, "margin": test.margin, "error": test.error}
        counts = {"games": games, "new_wins": new_share, "old_wins": old_share, "faults": run.faults}
        skill = {"new_skill": new_skill, "old_skill": old_skill, "luck_model": run.luck_model}
        echo_json({**asdict(result), **counts, **skill, **table, **settings})
        return
    if result.verdict is Verdict.STRONGER:
        echo(f"{new} is stronger than {old}.", "bold green")
    elif result.verdict is Verdict.UNDECIDED:
        echo(f"Undecided after {result.deals:,} deals. Raise --max-deals or --margin.", "bold yellow")
    else:
        # The test stops as soon as a gain is ruled out, which is before it can prove a loss.
        hint = " It looks weaker: swap the two to test that." if result.difference < -test.margin else ""
        echo(f"No gain: {new} does not beat {old} by {test.margin:g} or more.{hint}", "bold yellow")
    echo(
        f"Difference in {'skill score' if run.luck_model else 'points'} per game: {_format_interval(result)}"
    )
    where = f"against {', '.join(others)}" if others else "head to head"
    echo(f"Wins {where}: {new_share:.1%} to {old_share:.1%}")
    if run.luck_model:
        echo(f"With the luck of the dice taken out: {new_skill:.1%} to {old_skill:.1%}")
    elif not plain_points:
        show_no_model_note(run.ruleset)
    for name, count in run.faults.items():
        echo(f"Games that {name} lost by a fault: {count:,}", "red")
    echo(f"{result.deals:,} deals, {games:,} games. For the same dice again: --seed {run.seed}", "dim")


def _format_interval(result: Comparison) -> str:
    interval = f"{result.confidence:.0%} interval {result.low:+.3f} to {result.high:+.3f}"
    return f"{result.difference:+.3f} ({interval})"
