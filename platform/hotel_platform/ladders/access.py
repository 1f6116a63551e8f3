"""Finding a ladder's season, and the right to change it."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from hotel_platform.accounts.models import Visitor
from hotel_platform.core.errors import ForbiddenError, RefusedError
from hotel_platform.ladders.models import Ladder, Season


def find_ladder(slug: str) -> Ladder:
    return get_object_or_404(Ladder.objects.select_related("ruleset"), slug=slug)


def find_season(request: HttpRequest, slug: str) -> Season:
    """The one that the query's `season` numbers, or else the latest."""
    ladder, number = find_ladder(slug), request.GET.get("season")
    if not number:
        return ladder.latest_season()
    if not (number.isdecimal() and len(number) < 10):
        raise RefusedError("season must be a season's number, such as 1.")
    return get_object_or_404(ladder.seasons, number=int(number))


def require_organiser(ladder: Ladder, user: Visitor) -> None:
    if not ladder.is_run_by(user):
        raise ForbiddenError(f"Only the organisers of {ladder} may do this.")


def lock_ladder(ladder_id: int) -> Season:
    """Its latest season afresh. Every other change to the ladder waits until the transaction ends."""
    return Ladder.objects.select_for_update(no_key=True).get(pk=ladder_id).latest_season()
