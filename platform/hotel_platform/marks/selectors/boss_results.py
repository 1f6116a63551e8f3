"""How each version has fared against each boss: in its test for the marks, or until then in the leagues."""

from dataclasses import dataclass
from typing import Self

from django.db.models import TextChoices

from hotel_platform.bosses.leagues import Leagues
from hotel_platform.bosses.selectors import get_boss_key
from hotel_platform.bots.models import Version
from hotel_platform.challenges.models import Comparison, ComparisonOutcome
from hotel_platform.ladders.models import Season
from hotel_platform.marks.models import BossTest


class BossState(TextChoices):
    BEATEN = "beaten", "beaten"
    NOT_BEATEN = "not_beaten", "not beaten"
    UNDECIDED = "undecided", "undecided at the cap"
    WAITING = "waiting", "waiting"
    RUNNING = "running", "being played"
    STOPPED = "stopped", "stopped"


_STATES: dict[str, BossState] = {
    ComparisonOutcome.STRONGER: BossState.BEATEN,
    ComparisonOutcome.NO_GAIN: BossState.NOT_BEATEN,
    ComparisonOutcome.UNDECIDED: BossState.UNDECIDED,
    ComparisonOutcome.RUNNING: BossState.RUNNING,
}


@dataclass(frozen=True)
class BossResult:
    boss: Version
    state: BossState
    test: BossTest | None = None
    """None until it has started."""

    @classmethod
    def of(cls, boss: Version, version: Version, test: BossTest | None) -> Self:
        if test and test.comparison:
            return cls(boss, _STATES.get(test.comparison.outcome, BossState.STOPPED), test)
        return cls(boss, BossState.STOPPED if version.benched_at or boss.benched_at else BossState.WAITING)

    @property
    def comparison(self) -> Comparison | None:
        return self.test.comparison if self.test else None

    @property
    def is_unfinished(self) -> bool:
        return self.state in (BossState.WAITING, BossState.RUNNING, BossState.STOPPED)

    @property
    def deals(self) -> int:
        return self.comparison.deals if self.comparison else 0

    @property
    def games_won(self) -> float | None:
        return self.comparison.games_won if self.comparison and self.deals else None


class FinalResults:
    def __init__(self, season: Season) -> None:
        tests = BossTest.objects.of_season(season).select_related("boss", "comparison")
        self._tests = {(test.version_id, test.boss.version_id): test for test in tests}

    def get(self, version: Version, boss: Version) -> BossResult:
        return BossResult.of(boss, version, self._tests.get((version.pk, boss.pk)))


class LeagueResults:
    def __init__(self, season: Season) -> None:
        self._leagues = Leagues(season)

    def get(self, version: Version, boss: Version) -> BossResult:
        beaten = self._leagues.bosses[: self._leagues.get_league(version) - 1]
        is_beaten = get_boss_key(boss) in map(get_boss_key, beaten)
        return BossResult(boss, BossState.BEATEN if is_beaten else BossState.NOT_BEATEN)
