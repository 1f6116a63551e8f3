"""The leagues of a leaderboard's authors, which a higher app works out."""

from collections.abc import Sequence

from hotel_platform import hooks
from hotel_platform.ladders.models import Standing


def get_board_leagues(standings: Sequence[Standing]) -> dict[int, int]:
    """Return the league by version id. The standings must be of one season."""
    versions = [standing.version for standing in standings]
    found = hooks.leagues.call(standings[0].season, versions) if standings else []
    return {version: league for leagues in found for version, league in leagues.items()}
