"""Asking for a game's winning chances."""

from contextlib import suppress
from typing import Any

from django.db import IntegrityError, transaction

from hotel_platform.core.errors import RefusedError
from hotel_platform.core.throttling import Rate
from hotel_platform.jobs.models import UNFINISHED, Job
from hotel_platform.jobs.services import enqueue
from hotel_platform.matches.models import Game
from hotel_platform.matches.replays import replay_of
from hotel_platform.reviews import conf
from hotel_platform.reviews.models import Review


class AbandonedError(RefusedError):
    status = 410

    def __init__(self) -> None:
        super().__init__("The arena gave up working them out for this game. Its operator can see why.")


def chances_of(game: Game, *, asker: str) -> dict[str, Any] | None:
    """None means: ask again. The review is under way, or will be once there is room for it."""
    review = Review.objects.select_related("job").filter(game=game).first()
    if review is None:
        _order_if_room(game, asker)
        return None
    if review.chances is None and review.job.is_finished:
        raise AbandonedError
    chances: dict[str, Any] | None = review.chances
    return chances


def forget_pruned() -> None:
    """Chances are of no use without their replay."""
    Review.objects.filter(game__decisions=b"").only("pk").delete()


def _has_room() -> bool:
    return Job.objects.filter(kind="review", state__in=UNFINISHED).count() < conf.MOST_WAITING


def _order_if_room(game: Game, asker: str) -> None:
    if not _has_room():
        return
    replay_of(game)  # A game that cannot be read is refused here, and wakes no worker.
    Rate("games to review", conf.PER_HOUR, 3600).spend(asker)
    # Of two readers who ask at once, the second loses its job with its transaction.
    with suppress(IntegrityError), transaction.atomic():
        if _has_room():
            Review.objects.create(game=game, job=enqueue("review", []))
