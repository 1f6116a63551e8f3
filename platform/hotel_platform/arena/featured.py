"""The game on the home page."""

from hotel_platform.matches.models import Game, Match

_RECENT_MATCHES = 3
_GOOD_LENGTH = 150


def featured_game() -> Game | None:
    """Of the last public matches, a game with no fault that is neither a rout nor a slog."""
    recent = Match.objects.public().done().order_by("-pk").values_list("pk", flat=True)[:_RECENT_MATCHES]
    games = (
        Game.objects.filter(match__in=list(recent)).exclude(decisions=b"").defer("decisions").order_by("-pk")
    )
    return min(
        games,
        key=lambda game: (bool(game.faults), abs(game.turns - _GOOD_LENGTH)),
        default=None,
    )
