from collections.abc import Callable

from django.db.models import Sum
from django.db.models.functions import Length

from hotel_platform.matches.models import Match, SeatRecord
from hotel_platform.operations.models import Prunable


def track_prunable_match(match: Match, games: object) -> Callable[[], object]:
    def store() -> None:
        if match.contest is None or match.contest.kind != "tournament":
            logs = SeatRecord.objects.filter(game__match=match)
            Prunable.objects.create(match=match, **logs.aggregate(log_bytes=Sum(Length("data"), default=0)))

    return store
