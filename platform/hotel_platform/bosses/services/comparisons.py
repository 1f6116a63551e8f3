"""The test by which a version beats a boss, for a league or for a mark."""

from typing import Final

from hotel_platform.bots.models import Version
from hotel_platform.challenges.models import Comparison
from hotel_platform.challenges.services import create_comparison
from hotel_platform.jobs.models import Category
from hotel_platform.ladders.models import Season
from hotel_platform.matches.models import Contest

MARGIN: Final = 0.1
"""Head to head, this is winning 55% of the games."""
MAX_DEALS: Final = 400
# A running match holds its slot, so one against a boss that thinks is kept to a few seconds.
_DEALS_AGAINST_QUICK_BOSS: Final = 16
_DEALS_AGAINST_SLOW_BOSS: Final = 4


def compare_with_boss(
    version: Version, boss: Version, season: Season, *, contest: Contest, category: Category
) -> Comparison:
    """Create the test, on new deals and under the season's rules. `contest` must be its alone, and private.

    The scheduler plays it to its end, unless the category is `BOSS`: a duel queues its own matches.
    """
    is_quick = bool(boss.bot.house) and boss.bot.on_ladder
    return create_comparison(
        version,
        boss,
        ruleset=season.game.ruleset,
        limits=season.game.limits,
        contest=contest,
        category=category,
        margin=MARGIN,
        max_deals=MAX_DEALS,
        deals_per_match=_DEALS_AGAINST_QUICK_BOSS if is_quick else _DEALS_AGAINST_SLOW_BOSS,
    )
