"""Starting, playing and forgetting practice games."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Final

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from hotel_engine import HotelError, Replay, load_ruleset, parse_step
from hotel_platform.core.errors import ConflictError, RefusedError
from hotel_platform.core.tokens import token_digest
from hotel_platform.matches.services import store_ruleset
from hotel_platform.practice import conf
from hotel_platform.practice.lessons import lesson_for
from hotel_platform.practice.models import PracticeGame
from hotel_platform.practice.playing import LiveGame
from hotel_viewer import table_data
from hotel_viewer.frames import Json
from hotel_viewer.story import tell_end

GAMES_EACH: Final = 5
KEPT_FOR: Final = timedelta(days=14)
SHORT_TURNS_EACH: Final = 20
_RECALLED_STEPS: Final = 40


class MovedOnError(ConflictError):
    def __init__(self) -> None:
        super().__init__("The game has moved on, perhaps in another tab.")


def games_of(token: str) -> QuerySet[PracticeGame]:
    return PracticeGame.objects.filter(visitor=token_digest(token)).order_by("-played_at")


@transaction.atomic
def start_game(token: str, ruleset_name: str, opponents: Sequence[str], *, short: bool) -> PracticeGame:
    """The games left longest make room for it, among the visitor's and among all."""
    ruleset = load_ruleset(ruleset_name)
    if short:
        turns = SHORT_TURNS_EACH * (1 + len(opponents))
        ruleset = replace(ruleset, name=f"{ruleset.name}-short", max_turns=turns)
    _keep(games_of(token), GAMES_EACH - 1)
    _keep(PracticeGame.objects.order_by("-played_at"), conf.MOST_GAMES - 1)
    return PracticeGame.objects.create(
        visitor=token_digest(token),
        ruleset=store_ruleset(ruleset),
        opponents=list(opponents),
        secret_seed=secrets.token_hex(16),
        played_at=timezone.now(),
    )


def position_of(game: PracticeGame) -> Json:
    """All that a page needs to take the game up."""
    live = _resume(game, told=_RECALLED_STEPS)
    return _news(live) | {"table": table_data(live.state.ruleset, live.players)}


def make_move(game: PracticeGame, step: int, notation: str) -> Json:
    """`step` is the number of steps that the visitor has seen, so that no move is made twice."""
    live = _resume(game)
    if game.is_over or step != len(live.steps):
        raise MovedOnError
    try:
        live.move(notation)
    except HotelError as error:
        raise RefusedError(str(error)) from None
    unchanged = PracticeGame.objects.filter(pk=game.pk, steps=game.steps)
    steps = "\n".join(map(str, live.steps))
    if not unchanged.update(steps=steps, is_over=live.state.is_over, played_at=timezone.now()):
        raise MovedOnError
    return _news(live)


def replay_of(game: PracticeGame) -> Replay:
    if not game.is_over:
        raise ConflictError("A replay holds the seed, and so the coming dice. Finish the game first.")
    return _resume(game).replay()


def forget_old_games() -> None:
    PracticeGame.objects.filter(played_at__lt=timezone.now() - KEPT_FOR).delete()


def _keep(games: QuerySet[PracticeGame], count: int) -> None:
    PracticeGame.objects.filter(pk__in=games[count:].values("pk")).delete()


def _resume(game: PracticeGame, told: int = 0) -> LiveGame:
    steps = [parse_step(line) for line in game.steps.splitlines()]
    return LiveGame(game.ruleset.rules, game.secret_seed, game.opponents, steps, told=told)


def _news(live: LiveGame) -> Json:
    """The frames to show, and after them either a lesson or the result."""
    news: Json = {"step": len(live.steps), "frames": live.frames}
    result = live.state.result
    if result is None:
        return news | {"lesson": lesson_for(live.state)}
    winners = [seat for seat, place in enumerate(result.places) if place == 1]
    live.frames[-1]["story"].append(tell_end(result, winners, ()).as_json())
    return news | {"result": {"places": list(result.places), "winners": winners}}
