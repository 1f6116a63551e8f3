"""Looking up a ladder, its seasons, its queue and the bots that it admits."""

from django.db.models import Q
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from hotel_platform.accounts.models import Visitor
from hotel_platform.bots.models import Bot, BotQuerySet
from hotel_platform.core.errors import RefusedError
from hotel_platform.jobs.models import Job, JobQuerySet, JobState
from hotel_platform.ladders.models import Ladder, Season
from hotel_platform.matches.models import Match
from hotel_platform.teams.models import Membership


def get_ladder(slug: str) -> Ladder:
    return get_object_or_404(Ladder.objects.select_related("ruleset"), slug=slug)


def get_season(request: HttpRequest, slug: str) -> Season:
    """Return the season that the `season` query parameter names, or else the latest."""
    ladder, number = get_ladder(slug), request.GET.get("season")
    if not number:
        return ladder.latest_season()
    if not (number.isdecimal() and len(number) < 10):
        raise RefusedError("season must be a season's number, such as 1.")
    return get_object_or_404(ladder.seasons, number=int(number))


def lock_ladder(ladder_id: int) -> Season:
    """Lock the ladder until the transaction ends, and return its latest season, freshly loaded."""
    return Ladder.objects.select_for_update(no_key=True).get(pk=ladder_id).latest_season()


def has_been_played(ladder: Ladder) -> bool:
    started = Match.objects.filter(job__state__in=[JobState.RUNNING, JobState.DONE])
    return started.filter(contest__kind="ladder", contest__slug=ladder.slug).exists()


def get_queued_jobs(season: Season) -> JobQuerySet:
    return Job.objects.queued().filter(match__contest__in=season.contest_ids)


def get_admitted_bots(ladder: Ladder) -> BotQuerySet:
    """Return the authors' bots that may enter. A team's bots may if one member is invited."""
    bots = Bot.objects.filter(house="")
    if not ladder.by_invitation:
        return bots
    invited = ladder.invited.values("pk")
    teams = Membership.objects.filter(user__in=invited).values("team")
    return bots.filter(Q(team=None, owner__in=invited) | Q(team__in=teams))


def get_joinable_bots(ladder: Ladder, user: Visitor) -> BotQuerySet:
    """Return the user's working bots that may enter the ladder and are not active on it."""
    placed = ladder.places.filter(is_active=True).values("bot")
    return (
        get_admitted_bots(ladder).owned_by(user).exclude(current=None).exclude(pk__in=placed).order_by("name")
    )
