"""Looking up a ladder, its seasons, its queue and the bots that it admits."""

from django.db.models import Q
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from hotel_platform.accounts.models import Visitor
from hotel_platform.bots.models import Bot, BotQuerySet
from hotel_platform.core.errors import RefusedError
from hotel_platform.jobs.models import Job, JobQuerySet, JobState
from hotel_platform.ladders.models import MAIN_SLUG, Extension, Ladder, Ruling, Season
from hotel_platform.matches.models import Contest, Entrant
from hotel_platform.teams.models import Membership


def get_ladder(request: HttpRequest, slug: str) -> Ladder:
    """A ladder that the user may not see gets the same 404 as one that does not exist."""
    ladder = Ladder.objects.select_related("ruleset").filter(slug=slug).first()
    if ladder is None or not ladder.is_visible_to(request.user):
        raise Http404("No Ladder matches the given query.")
    return ladder


def get_season(request: HttpRequest, slug: str) -> Season:
    """Return the season that the `season` query parameter names, or else the latest."""
    ladder, number = get_ladder(request, slug), get_query_number(request, "season")
    return ladder.latest_season() if number is None else get_object_or_404(ladder.seasons, number=number)


def get_query_number(request: HttpRequest, name: str) -> int | None:
    if not (text := request.GET.get(name)):
        return None
    if not (text.isdecimal() and len(text) < 10):
        raise RefusedError(f"{name} must be a {name}'s number, such as 1.")
    return int(text)


def lock_ladder(ladder_id: int) -> Season:
    """Lock the ladder until the transaction ends, and return its latest season, freshly loaded."""
    return Ladder.objects.select_for_update(no_key=True).get(pk=ladder_id).latest_season()


def have_authors_played(contests: Q) -> bool:
    """Return whether an author's bot has started a match in the contests that the filter selects."""
    started = Entrant.objects.filter(
        match__job__state__in=[JobState.RUNNING, JobState.DONE], version__bot__house=""
    )
    return started.filter(match__contest__in=Contest.objects.filter(contests)).exists()


def may_change_game(season: Season) -> bool:
    """The ruleset and the seats can change between seasons, and while only house bots have played in one."""
    return season.is_closed or not (season.is_sealed or have_authors_played(Q(pk=season.contest_id)))


def may_delete(ladder: Ladder) -> bool:
    return ladder.slug != MAIN_SLUG and not have_authors_played(Q(kind="ladder", slug=ladder.slug))


def get_queued_jobs(season: Season) -> JobQuerySet:
    return Job.objects.queued().filter(match__contest__in=season.contest_ids)


def get_admitted_bots(ladder: Ladder) -> BotQuerySet:
    """Return the authors' bots that may enter. A team's bots may if one member is invited."""
    bots = Bot.objects.filter(house="")
    if not ladder.by_invitation:
        return bots
    invited = ladder.get_invitees().values("pk")
    teams = Membership.objects.filter(user__in=invited).values("team")
    return bots.filter(Q(team=None, owner__in=invited) | Q(team__in=teams))


def get_joinable_bots(ladder: Ladder, user: Visitor) -> BotQuerySet:
    """Return the user's working bots that may enter the ladder now, and are not active on it."""
    season, bots = ladder.latest_season(), get_admitted_bots(ladder).owned_by(user).exclude(current=None)
    if season.is_frozen:
        extended = Extension.objects.filter(season__ladder=ladder, has_ended=False)
        bots = bots.filter(
            Q(team__in=extended.values("team")) | Q(team=None, owner__in=extended.values("user"))
        )
    placed = ladder.places.filter(is_active=True).values("bot")
    disqualified = Ruling.objects.in_force(season).exclude(version=None).values("version")
    return (
        bots.exclude(pk__in=placed)
        .exclude(current__in=disqualified)
        .select_related("owner", "team")
        .order_by("name")
    )
