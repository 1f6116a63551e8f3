"""The test by which a version beats a boss, for a league or for a mark."""

from typing import Final

from hotel_platform.bots.models import Version
from hotel_platform.challenges.models import DEALS_PER_MATCH, Comparison
from hotel_platform.challenges.services import create_comparison
from hotel_platform.jobs.models import Category, JobState
from hotel_platform.ladders.models import Season
from hotel_platform.matches.models import Contest, Entrant

MARGIN: Final = 0.1
"""Head to head, this is winning 55% of the games."""
MAX_DEALS: Final = 400
_MATCH_SECONDS: Final = 4
"""A running match holds its slot, so it has only as many deals as fit in about this time."""
_HOUSE_GAME_SECONDS: Final = {"search": 0.6, "master": 0.06}


def compare_with_boss(
    version: Version, boss: Version, season: Season, *, contest: Contest, category: Category
) -> Comparison:
    """Create the test, on new deals and under the season's rules. `contest` must be its alone, and private.

    The scheduler plays it to its end, unless the category is `BOSS`: a duel queues its own matches.
    """
    game_seconds = _estimate_game_seconds(version) + _estimate_game_seconds(boss)
    fitting = int(_MATCH_SECONDS / (2 * game_seconds)) if game_seconds else DEALS_PER_MATCH
    return create_comparison(
        version,
        boss,
        ruleset=season.game.ruleset,
        limits=season.game.limits,
        contest=contest,
        category=category,
        margin=MARGIN,
        max_deals=MAX_DEALS,
        deals_per_match=min(max(fitting, 1), DEALS_PER_MATCH),
    )


def _estimate_game_seconds(version: Version) -> float:
    """Prefer its latest ladder match, because a trial's or a short duel's time is mostly start-up."""
    if version.bot.house:
        return _HOUSE_GAME_SECONDS.get(version.bot.house, 0.0)
    played = Entrant.objects.filter(
        version=version, match__job__state=JobState.DONE, match__job__category=Category.LADDER
    )
    latest = played.select_related("match__job").order_by("match").last()
    if latest and latest.games and latest.position < len(seconds := latest.match.job.seconds):
        return float(seconds[latest.position] / latest.games)
    return version.trial_seconds
