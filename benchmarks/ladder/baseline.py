"""OpenSkill's settings, and the terms of the comparison.

The baseline is OpenSkill as people use it: the Plackett-Luce model with the library's defaults, given
every finishing place, and ranked by its mean. The other three settings check that this choice is fair.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from openskill.models import PlackettLuce

from benchmarks.ladder.strategies import PLAYERS
from hotel_scoring.scores import GameScore

TARGET = 0.9
"""A method needs the number of games at which Kendall's tau, averaged over the seeds, first reaches this."""
CHECK_EVERY = 64


@dataclass(frozen=True)
class Settings:
    name: str
    uses_places: bool
    tau: float
    """How much skill is taken to drift with each game. Versions never change, so 0 is correct."""


BASELINE = Settings("OpenSkill, defaults", uses_places=True, tau=25 / 300)
SETTINGS = (
    BASELINE,
    Settings("OpenSkill, no drift", uses_places=True, tau=0.0),
    Settings("OpenSkill, winner only", uses_places=False, tau=25 / 300),
    Settings("OpenSkill, winner only, no drift", uses_places=False, tau=0.0),
)


class OpenSkill:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._model = PlackettLuce(mu=25.0, sigma=25 / 3, beta=25 / 6, kappa=0.0001, tau=settings.tau)
        self._ratings = [self._model.rating() for _ in PLAYERS]

    def learn(self, table: Sequence[int], scores: Sequence[GameScore]) -> None:
        ranks = [
            float(score.place if self._settings.uses_places else min(score.place, 2)) for score in scores
        ]
        rated = self._model.rate([[self._ratings[player]] for player in table], ranks=ranks)
        for player, (rating,) in zip(table, rated, strict=True):
            self._ratings[player] = rating

    def strengths(self) -> list[float]:
        return [rating.mu for rating in self._ratings]
