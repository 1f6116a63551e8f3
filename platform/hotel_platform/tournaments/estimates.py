"""Before the start: how many matches, how long they will take, and how much luck they leave."""

from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from typing import Final

import msgspec

from hotel_platform.jobs.models import JobState
from hotel_platform.matches.models import Match
from hotel_platform.tournaments.changes import refusing
from hotel_platform.tournaments.models import Tournament
from hotel_platform.tournaments.running import live_slots
from hotel_scoring.tournaments import Forecast, Plan, forecast

_RECENT_MATCHES: Final = 50
_LOOKED_AT: Final = 500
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
        """With the workers to itself. A round waits for the last one's end, so a final uses one slot."""
        if not self.slots or self.seconds_per_game is None:
            return None
        games_in_a_row = sum(
            stage.rounds * ceil(stage.matches / stage.rounds / self.slots) * stage.games / stage.matches
            for stage in self.forecast.stages
        )
        return ceil(games_in_a_row * self.seconds_per_game + self.forecast.rounds * _SECONDS_BETWEEN_ROUNDS)

    @property
    def duration(self) -> str:
        minutes = ceil((self.seconds or 0) / 60)
        return f"{minutes} min" if minutes < 100 else f"{minutes / 60:,.1f} h"


def estimate(tournament: Tournament, entrants: int | None = None) -> Estimate:
    """For the present field, unless another size is given."""
    entrants = entrants or len(tournament.field) or max(2, tournament.entries.count())
    with refusing():
        counts = _forecast(msgspec.json.encode(tournament.plan), entrants)
    return Estimate(entrants, counts, live_slots(), _seconds_per_game())


@lru_cache(maxsize=64)
def _forecast(plan: bytes, entrants: int) -> Forecast:
    return forecast(msgspec.json.decode(plan, type=Plan), entrants)


def _seconds_per_game() -> float | None:
    newest = Match.objects.public().order_by("-pk")[:_LOOKED_AT]
    rows = newest.values_list("job__state", "job__started_at", "job__finished_at", "seats", "secret_seeds")
    played = [
        ((finished - started).total_seconds(), seats * len(seeds))
        for state, started, finished, seats, seeds in rows
        if state == JobState.DONE and started and finished
    ][:_RECENT_MATCHES]
    return sum(seconds for seconds, _ in played) / sum(games for _, games in played) if played else None
