"""The game on the home page."""

from hotel_platform.matches.models import Game, Match

_RECENT_MATCHES = 3
_IDEAL_TURNS = 150


def get_featured_game() -> Game | None:
    """Pick a game from the latest public matches, preferring no faults and a medium length."""
    recent = Match.objects.public().done().not_void().order_by("-pk").values_list("pk", flat=True)
    games = (
        Game.objects.filter(match__in=list(recent[:_RECENT_MATCHES]))
        .exclude(decisions=b"")
        .defer("decisions")
        .order_by("-pk")
    )
    return min(
        games,
        key=lambda game: (bool(game.faults), abs(game.turns - _IDEAL_TURNS)),
        default=None,
    )
