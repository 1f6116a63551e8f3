from typing import Final

from django.db.models import QuerySet
from django.utils.crypto import constant_time_compare

from hotel_engine import Replay, parse_step
from hotel_platform.core.errors import ConflictError
from hotel_platform.core.tokens import hash_token
from hotel_platform.practice.live_game import LiveGame
from hotel_platform.practice.models import PracticeGame
from hotel_platform.reviews.cache import get_or_compute
from hotel_viewer.chances import DEFAULT_EFFORT, analyse
from hotel_viewer.frames import Json, table_data
from hotel_viewer.review import review_game
from hotel_viewer.split import split_by_playouts

_RECENT_FRAMES: Final = 40
# A short game has no model, but its playouts are so brief that a tenth of a worker's effort is enough.
_CHANCES_EFFORT: Final = DEFAULT_EFFORT * 7 // 100
_SPLIT_EFFORT: Final = DEFAULT_EFFORT * 3 // 100


def get_visitor_games(token: str) -> QuerySet[PracticeGame]:
    return PracticeGame.objects.filter(visitor=hash_token(token))


def find_game(pk: int, token: str, share_key: str = "") -> PracticeGame | None:
    """Return the game if it is this visitor's own, or if it is over and `share_key` is its key."""
    game = PracticeGame.objects.select_related("ruleset").filter(pk=pk).first()
    if game is None or is_own(game, token):
        return game
    return game if game.is_over and constant_time_compare(share_key, game.share_key) else None


def is_own(game: PracticeGame, token: str) -> bool:
    return game.visitor == hash_token(token)


def load_live_game(game: PracticeGame, recent_frames: int = 0) -> LiveGame:
    steps = [parse_step(line) for line in game.steps.splitlines()]
    return LiveGame(game.ruleset.rules, game.secret_seed, game.opponents, steps, recent_frames=recent_frames)


def get_position(game: PracticeGame) -> Json:
    """Return everything that a page needs to resume the game."""
    live = load_live_game(game, _RECENT_FRAMES)
    return live.build_update() | {"table": table_data(live.state.ruleset, live.players)}


def get_replay(game: PracticeGame) -> Replay:
    _check_is_over(game)
    return load_live_game(game).to_replay()


def get_chances(game: PracticeGame, requester: str) -> Json | None:
    """Return the review of a finished game, or None if the caller should ask again."""
    _check_is_over(game)
    inputs = game.ruleset_id, game.secret_seed, game.steps
    return get_or_compute(inputs, lambda: review(get_replay(game)), requester)


def _check_is_over(game: PracticeGame) -> None:
    if not game.is_over:
        raise ConflictError("Finish the game first. A replay contains the seed, which would reveal the dice.")


def review(replay: Replay) -> Json:
    if by_model := review_game(replay):
        return by_model
    return analyse(replay, effort=_CHANCES_EFFORT) | {"split": split_by_playouts(replay, _SPLIT_EFFORT)}
