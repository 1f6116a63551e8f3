from contextlib import suppress
from typing import Any

from django.db import IntegrityError, transaction

from hotel_platform.core.errors import RefusedError
from hotel_platform.core.throttling import RateLimit
from hotel_platform.jobs.models import UNFINISHED, Job
from hotel_platform.jobs.services.lifecycle import enqueue
from hotel_platform.matches.models import Game
from hotel_platform.matches.selectors import PrunedError, load_replay
from hotel_platform.reviews import cache, conf
from hotel_platform.reviews.models import Review
from hotel_viewer.review import choose_model, review_game


class ReviewAbandonedError(RefusedError):
    status = 410

    def __init__(self) -> None:
        super().__init__("The arena gave up computing this game's chances. Its operator can see why.")


def get_or_request_chances(game: Game, *, requester: str) -> dict[str, Any] | None:
    """Return None if the caller should ask again, because the review is pending or the arena is busy."""
    review = Review.objects.select_related("job").filter(game=game).first()
    if review is not None and review.chances is not None:
        return dict(review.chances)
    if game.is_pruned:
        raise PrunedError
    match = game.match
    if model := choose_model(match.ruleset.rules, match.seats, match.luck_model):
        inputs = match.ruleset_id, match.secret_seeds[game.deal], game.pk, game.luck, model.id
        return cache.get_or_compute(inputs, lambda: review_game(load_replay(game), model), requester)
    if review is None:
        _request_review(game, requester)
    elif review.job.is_finished:
        raise ReviewAbandonedError
    return None


def _queue_has_room() -> bool:
    return Job.objects.filter(kind="review", state__in=UNFINISHED).count() < conf.MAX_PENDING


def _request_review(game: Game, requester: str) -> None:
    if not _queue_has_room():
        return
    load_replay(game)  # Raises if the replay is unreadable, so that no worker is given the job.
    RateLimit("games to review", conf.MAX_PER_HOUR, 3600).hit(requester)
    # If two requests race, the second violates the unique constraint and its job is rolled back.
    with suppress(IntegrityError), transaction.atomic():
        if _queue_has_room():
            Review.objects.create(game=game, job=enqueue("review", []))
