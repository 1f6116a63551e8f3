"""Which league each author is in, and how far off their next boss is."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from hotel_platform.accounts.models import Visitor
from hotel_platform.bosses.models import Duel
from hotel_platform.bosses.selectors import get_boss_key, get_bosses
from hotel_platform.bots.models import Version
from hotel_platform.challenges.models import ComparisonOutcome
from hotel_platform.ladders.models import Entry, Ladder, Ruling, Season, SeasonPhase


class Leagues:
    """A season's leagues, read with a constant number of queries.

    They are worked out from the duels that were won, and never stored, so they follow each change of the
    bosses and each ruling.
    """

    def __init__(self, season: Season) -> None:
        self.bosses = get_bosses(season.ladder, season)
        rulings = Ruling.objects.in_force(season) | Ruling.objects.affecting(season)
        won = season.duels.filter(comparison__outcome=ComparisonOutcome.STRONGER).exclude(
            version__in=rulings.exclude(version=None).values("version")
        )
        self._beaten = defaultdict[tuple[int | None, int | None], set[str | int]](set)
        columns = "version__bot__team", "version__bot__owner", "boss__bot__house", "boss"
        for team, owner, house, boss in won.values_list(*columns):
            self._beaten[team, None if team else owner].add(house or boss)

    def get_league(self, version: Version) -> int:
        """Return the league of the version's author: 1, plus the bosses beaten in a row from the weakest."""
        bot = version.bot
        beaten = self._beaten[bot.team_id, None if bot.team_id else bot.owner_id]
        unbeaten = (number for number, boss in enumerate(self.bosses, 1) if get_boss_key(boss) not in beaten)
        return next(unbeaten, len(self.bosses) + 1)

    def get_next_boss(self, version: Version) -> Version | None:
        return next(iter(self.bosses[self.get_league(version) - 1 :]), None)


def get_leagues(season: Season, versions: Sequence[Version]) -> dict[int, int]:
    """Return the league by version id. House bots have none, and nor has anyone without bosses."""
    leagues = Leagues(season)
    return {each.pk: leagues.get_league(each) for each in versions if leagues.bosses and not each.bot.house}


def has_duels(season: Season) -> bool:
    """Whether the season plays duels at the moment."""
    is_running = season.phase in (SeasonPhase.OPEN, SeasonPhase.FROZEN)
    return is_running and not season.is_paused and not season.ladder.is_archived


@dataclass(frozen=True)
class Progress:
    """Where an active version stands on its way through a ladder's bosses."""

    season: Season
    version: Version
    league: int
    top_league: int
    next_boss: Version | None
    duel: Duel | None

    @property
    def message(self) -> str:
        if self.next_boss is None:
            return "You have beaten every boss."
        if self.next_boss == self.version:
            return "This version is that boss, so the two do not meet."
        if self.duel and self.duel.comparison.outcome != ComparisonOutcome.RUNNING:
            return self.duel.verdict
        if not has_duels(self.season):
            is_over = self.season.is_closed or not self.season.is_paused
            return f"No duels are played {'any more in this season' if is_over else 'during a pause'}."
        if self.duel:
            return "The duel is under way, and has no verdict yet."
        return "The duel starts once this version has a rank and a worker has time for it."


def get_progress(user: Visitor, seasons: Sequence[Season] | None = None) -> list[Progress]:
    """Return a row for each of the user's active versions in these seasons, or else in all running ones."""
    entries = Entry.objects.filter(
        season__in=Season.objects.running() if seasons is None else seasons,
        season__ladder__in=Ladder.objects.visible_to(user),
        version__in=Version.objects.owned_by(user),
    ).select_related("season__ladder", "version__bot__owner", "version__bot__team")
    rows = []
    for entry in entries.order_by("season__ladder", "version"):
        season, version, leagues = entry.season, entry.version, Leagues(entry.season)
        if leagues.bosses:
            boss = leagues.get_next_boss(version)
            duel = season.duels.for_display().filter(version=version, boss=boss).first() if boss else None
            league, top = leagues.get_league(version), len(leagues.bosses) + 1
            rows.append(Progress(season, version, league, top, boss, duel))
    return rows
