"""The game on the home page."""

from hotel_platform.matches.models import Game, Match

_RECENT_MATCHES = 3
_IDEAL_TURNS = 150


def get_featured_game() -> Game | None:
    """Pick a game from the latest public matches, preferring no faults and a medium length."""
    recent = Match.objects.public().done().order_by("-pk").values_list("pk", flat=True)[:_RECENT_MATCHES]
    counting = Match.objects.filter(pk__in=list(recent)).not_void()
    games = Game.objects.filter(match__in=counting).exclude(decisions=b"").defer("decisions").order_by("-pk")
    return min(
        games,
        key=lambda game: (bool(game.faults), abs(game.turns - _IDEAL_TURNS)),
        default=None,
    )
