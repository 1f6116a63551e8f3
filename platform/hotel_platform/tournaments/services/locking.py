"""Every change to a tournament goes through `lock_for_update`."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from hotel_platform.core.errors import ConflictError
from hotel_platform.matches.models import Contest
from hotel_platform.tournaments.models import State, Tournament
from hotel_platform.tournaments.selectors.history import refuse_rule_errors


class ConcurrentChangeError(ConflictError):
    def __init__(self) -> None:
        super().__init__("Someone else has just changed or deleted this tournament. Reload it and try again.")


@contextmanager
def lock_for_update(tournament: Tournament, *, if_unchanged: bool = False) -> Iterator[None]:
    """Lock and reload the tournament, and save it at the end with a new `stamp`.

    With `if_unchanged`, raises `ConcurrentChangeError` if it has changed since it was read. This lets a
    caller do slow work first, outside any transaction.
    """
    row = Tournament.objects.filter(pk=tournament.pk)
    with transaction.atomic():
        if not (row.filter(stamp=tournament.stamp) if if_unchanged else row).update(stamp=uuid.uuid4()):
            raise ConcurrentChangeError
        tournament.refresh_from_db()
        with refuse_rule_errors():
            yield
        tournament.save()


def sync_contest(tournament: Tournament) -> None:
    """The match list names every public contest, so an unannounced tournament's must be private."""
    is_hidden = tournament.is_private or tournament.state == State.DRAFT or tournament.opens_at is None
    Contest.objects.filter(pk=tournament.contest_id).update(title=tournament.name, is_private=is_hidden)
