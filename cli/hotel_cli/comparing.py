"""`hotel compare`: the sequential test fed with games, and its verdict in words."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from hotel_cli.bots import BY_HAND, Housing, contenders_of
from hotel_cli.faults import FaultTeller
from hotel_cli.interrupts import ending_in_order
from hotel_cli.shifts import Deal, Trial, played_deals
from hotel_cli.terminal import progress_bar, say, say_json
from hotel_contracts.limits import Limits
from hotel_engine import HotelError, Ruleset
from hotel_scoring.sequential import Comparison, SequentialTest, Verdict


@dataclass(frozen=True)
class Question:
    bots: Sequence[str]
    """NEW, OLD, then the field."""
    ruleset: Ruleset
    seed: str
    housing: Housing


@dataclass
class Evidence:
    """The deals up to the verdict. Those that were played ahead count for nothing."""

    test: SequentialTest
    teller: FaultTeller
    deals: int = 0
    games_each: int = 0
    new_points: float = 0.0
    old_points: float = 0.0
    faults: Counter[str] = field(default_factory=Counter)

    def add(self, deal: Deal) -> Verdict | None:
        for game, table in deal.examples:
            self.teller.tell(replace(game, deal=self.deals), table)
        self.deals += 1
        self.games_each += len(deal.new)
        self.new_points += sum(deal.new)
        self.old_points += sum(deal.old)
        self.faults += deal.faults
        return self.test.add(deal.difference)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def gather_evidence(question: Question, test: SequentialTest, jobs: int) -> Evidence:
    if any(bot.startswith(BY_HAND) for bot in question.bots):
        raise HotelError(f"A comparison starts its bots many times. Use hotel play for a {BY_HAND} seat.")
    teller = FaultTeller(question.seed, None, sandboxed=question.housing is Housing.SANDBOX)
    limits, evidence = Limits.from_environment(), Evidence(test, teller)
    with ending_in_order(), TemporaryDirectory(prefix="hotel-") as scratch:
        contenders = contenders_of(question.bots, Path(scratch), limits, question.housing.open_sandbox())
        trial = Trial(contenders, question.ruleset, question.seed, test.max_deals, question.housing, limits)
        with played_deals(trial, jobs) as batches, progress_bar("Deals", None) as advance:
            for batch in batches:
                settled = any(evidence.add(deal) for deal in batch)
                advance(len(batch), lambda: _interval(test.summary()))
                if settled:
                    break
    return evidence


def show_verdict(question: Question, evidence: Evidence, *, as_json: bool) -> None:
    new, old, *others = question.bots
    test, found = evidence.test, evidence.test.summary()
    new_share, old_share = (won / evidence.games_each for won in (evidence.new_points, evidence.old_points))
    games = evidence.games_each * (2 if others else 1)
    if as_json:
        about = {"new": new, "old": old, "field": others, "ruleset": question.ruleset.name}
        settings = {"seed": question.seed, "margin": test.margin, "error": test.error}
        counts = {"games": games, "new_wins": new_share, "old_wins": old_share, "faults": evidence.faults}
        say_json({**asdict(found), **counts, **about, **settings})
        return
    if found.verdict is Verdict.STRONGER:
        say(f"{new} is stronger than {old}.", "bold green")
    elif found.verdict is Verdict.UNDECIDED:
        say(f"Undecided after {found.deals:,} deals. Raise --max-deals or --margin.", "bold yellow")
    else:
        # The test stops as soon as a gain is ruled out, which is before it can prove a loss.
        hint = " It looks weaker: swap the two to test that." if found.difference < -test.margin else ""
        say(f"No gain: {new} does not beat {old} by {test.margin:g} or more.{hint}", "bold yellow")
    say(f"Difference in points per game: {_interval(found)}")
    where = f"against {', '.join(others)}" if others else "head to head"
    say(f"Wins {where}: {new_share:.1%} to {old_share:.1%}")
    for name, count in evidence.faults.items():
        say(f"Games that {name} lost by a fault: {count:,}", "red")
    say(f"{found.deals:,} deals, {games:,} games. For the same dice again: --seed {question.seed}", "dim")


def _interval(found: Comparison) -> str:
    return f"{found.difference:+.3f} ({found.confidence:.0%} interval {found.low:+.3f} to {found.high:+.3f})"
