"""Forecasts a tournament's number of matches, its duration, and how much depends on luck."""

from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from typing import Final

import msgspec
from django.db.models import Sum

from hotel_platform.jobs.models import JobState, Worker
from hotel_platform.matches.models import Match
from hotel_platform.tournaments.models import Tournament
from hotel_platform.tournaments.selectors.history import refuse_rule_errors
from hotel_scoring.tournaments import Forecast, Plan, forecast

_RECENT_MATCHES: Final = 50
_MAX_MATCHES_SCANNED: Final = 500
_SECONDS_BETWEEN_ROUNDS: Final = 2


@dataclass(frozen=True)
class Estimate:
    entrants: int
    forecast: Forecast
    slots: int
    seconds_per_game: float | None
    """None until the arena has played a match."""

    @property
    def seconds(self) -> int | None:
        """Assumes that the workers do nothing else. Rounds run in sequence, so a final uses only one slot."""
        if not self.slots or self.seconds_per_game is None:
            return None
        sequential_games = sum(
            stage.rounds * ceil(stage.matches / stage.rounds / self.slots) * stage.games / stage.matches
            for stage in self.forecast.stages
        )
        return ceil(sequential_games * self.seconds_per_game + self.forecast.rounds * _SECONDS_BETWEEN_ROUNDS)

    @property
    def duration(self) -> str:
        minutes = ceil((self.seconds or 0) / 60)
        return f"{minutes} min" if minutes < 100 else f"{minutes / 60:,.1f} h"


def build_estimate(tournament: Tournament, entrants: int | None = None) -> Estimate:
    """For the current number of entrants, unless `entrants` is given."""
    entrants = entrants or len(tournament.field) or max(2, tournament.entries.count())
    with refuse_rule_errors():
        counts = _cached_forecast(msgspec.json.encode(tournament.plan), entrants)
    return Estimate(entrants, counts, count_worker_slots(), _measure_seconds_per_game())


def count_worker_slots() -> int:
    return Worker.objects.live().aggregate(slots=Sum("slots"))["slots"] or 0


@lru_cache(maxsize=64)
def _cached_forecast(plan: bytes, entrants: int) -> Forecast:
    return forecast(msgspec.json.decode(plan, type=Plan), entrants)


def _measure_seconds_per_game() -> float | None:
    newest = Match.objects.public().order_by("-pk")[:_MAX_MATCHES_SCANNED]
    rows = newest.values_list("job__state", "job__started_at", "job__finished_at", "seats", "secret_seeds")
    played = [
        ((finished - started).total_seconds(), seats * len(seeds))
        for state, started, finished, seats, seeds in rows
        if state == JobState.DONE and started and finished
    ][:_RECENT_MATCHES]
    return sum(seconds for seconds, _ in played) / sum(games for _, games in played) if played else None
