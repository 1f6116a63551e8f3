import secrets
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Final

from django.db import transaction
from django.utils import timezone

from hotel_engine import HotelError, load_ruleset
from hotel_platform.core.errors import ConflictError, RefusedError
from hotel_platform.core.tokens import hash_token
from hotel_platform.matches.services import store_ruleset
from hotel_platform.practice import conf
from hotel_platform.practice.models import PracticeGame
from hotel_platform.practice.selectors import load_live_game
from hotel_viewer.frames import Json

RETENTION: Final = timedelta(days=14)
SHORT_GAME_TURNS: Final = 20  # for each player


class StaleMoveError(ConflictError):
    def __init__(self) -> None:
        super().__init__("That move was not made, because the game had moved on, perhaps in another tab.")


@transaction.atomic
def start_game(token: str, ruleset_name: str, opponents: Sequence[str], *, short: bool) -> PracticeGame:
    """Create a game. At the site's limit, the least recently played game is deleted."""
    ruleset = load_ruleset(ruleset_name)
    if short:
        turns = SHORT_GAME_TURNS * (1 + len(opponents))
        ruleset = replace(ruleset, name=f"{ruleset.name}-short", max_turns=turns)
    oldest = PracticeGame.objects.order_by("-played_at")[conf.MAX_GAMES - 1 :]
    PracticeGame.objects.filter(pk__in=oldest.values("pk")).delete()
    return PracticeGame.objects.create(
        visitor=hash_token(token),
        ruleset=store_ruleset(ruleset),
        opponents=list(opponents),
        secret_seed=secrets.token_hex(16),
        played_at=timezone.now(),
    )


def make_move(game: PracticeGame, step: int, notation: str) -> Json:
    """`step` is the number of steps that the visitor has seen, so that no move is made twice."""
    live = load_live_game(game)
    if game.is_over or step != len(live.steps):
        raise StaleMoveError
    try:
        live.move(notation)
    except HotelError as error:
        raise RefusedError(str(error)) from None
    unchanged = PracticeGame.objects.filter(pk=game.pk, steps=game.steps)
    steps = "\n".join(map(str, live.steps))
    if not unchanged.update(steps=steps, is_over=live.state.is_over, played_at=timezone.now()):
        raise StaleMoveError
    return live.build_update()


def delete_old_games() -> None:
    PracticeGame.objects.filter(played_at__lt=timezone.now() - RETENTION).delete()
