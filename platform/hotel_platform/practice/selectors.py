from typing import Final

from django.db.models import QuerySet

from hotel_engine import Replay, parse_step
from hotel_platform.core.errors import ConflictError
from hotel_platform.core.tokens import hash_token
from hotel_platform.practice.live_game import LiveGame
from hotel_platform.practice.models import PracticeGame
from hotel_viewer.frames import Json, table_data

_RECENT_FRAMES: Final = 40


def get_visitor_games(token: str) -> QuerySet[PracticeGame]:
    return PracticeGame.objects.filter(visitor=hash_token(token)).order_by("-played_at")


def load_live_game(game: PracticeGame, recent_frames: int = 0) -> LiveGame:
    steps = [parse_step(line) for line in game.steps.splitlines()]
    return LiveGame(game.ruleset.rules, game.secret_seed, game.opponents, steps, recent_frames=recent_frames)


def get_position(game: PracticeGame) -> Json:
    """Return everything that a page needs to resume the game."""
    live = load_live_game(game, _RECENT_FRAMES)
    return live.build_update() | {"table": table_data(live.state.ruleset, live.players)}


def get_replay(game: PracticeGame) -> Replay:
    if not game.is_over:
        raise ConflictError("Finish the game first. A replay contains the seed, which would reveal the dice.")
    return load_live_game(game).to_replay()
