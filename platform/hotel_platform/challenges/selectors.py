from collections import Counter
from dataclasses import dataclass

from django.db.models import Q, Sum
from django.db.models.functions import Lower

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot, Version, VersionQuerySet
from hotel_platform.challenges.models import Comparison
from hotel_platform.jobs.models import UNFINISHED, Job, JobState
from hotel_platform.ladders.models import Entry, Ladder
from hotel_platform.matches.models import Entrant, Game


def get_own_versions(user: User) -> VersionQuerySet:
    return Version.objects.owned_by(user).filter(is_ready=True, benched_at=None).for_display()


def get_possible_opponents(user: User) -> VersionQuerySet:
    """Return house bots, the user's own versions, and other authors' that are active on a ladder."""
    active = Entry.objects.filter(season__closed_at=None, season__ladder__in=Ladder.objects.visible_to(user))
    house = Q(current_of__isnull=False) & ~Q(bot__house="")
    available = Q(pk__in=active.values("version")) | house | Q(bot__in=Bot.objects.owned_by(user))
    return Version.objects.filter(available, is_ready=True, benched_at=None).for_display()


def search_rivals(user: User, text: str) -> VersionQuerySet:
    """Return other authors' possible opponents, and house bots, whose name or author contains the text."""
    rivals = get_possible_opponents(user).exclude(bot__in=Bot.objects.owned_by(user))
    by_author = Q(bot__team__name__icontains=text) | Q(bot__team=None, bot__owner__username__icontains=text)
    return rivals.filter(Q(bot__name__icontains=text) | by_author).order_by(Lower("bot__name"), "-pk")


@dataclass(frozen=True)
class ScoredDeal:
    match_id: int
    number: int
    """Within its match, from 0."""
    new_points: float
    """Summed over the deal's two games."""
    old_points: float
    luck: float
    """The new version's luck per game minus the old one's, or 0 if it was not measured."""


def get_scored_deals(comparison: Comparison) -> list[ScoredDeal]:
    """Return the deals up to the first match that is not scored.

    They stay in the order in which they were drawn. Finishing order would bias the test, because a game's
    length depends on who wins it.
    """
    entrants = Entrant.objects.filter(match__in=comparison.matches)
    new_first = "version_id" if comparison.new_id < comparison.old_id else "-version_id"
    columns = "match_id", "match__job__state", "match__is_awaiting_luck", "deal_points", "deal_luck"
    rows = list(entrants.order_by("match_id", new_first).values_list(*columns))
    deals = []
    for new, (*_, old_points, old_luck) in zip(rows[::2], rows[1::2], strict=True):
        match_id, state, is_awaiting_luck, new_points, new_luck = new
        if state != JobState.DONE or is_awaiting_luck:
            break
        for number, (own, other) in enumerate(zip(new_points, old_points, strict=True)):
            luck = (new_luck[number] - old_luck[number]) / 2 if new_luck else 0.0
            deals.append(ScoredDeal(match_id, number, own, other, luck))
    return deals


def count_faults(comparison: Comparison, *, last: ScoredDeal) -> tuple[int, int]:
    """Count the games with a fault of the new version, and of the old one, up to and including this deal."""
    earlier = Entrant.objects.filter(match__contest=comparison.contest_id, match__lt=last.match_id)
    faults = Counter(dict(earlier.order_by().values_list("version").annotate(Sum("faults"))))
    for game in (
        Game.objects.filter(match=last.match_id, deal__lte=last.number).defer("decisions").with_match()
    ):
        faults.update(entrant.version_id for entrant, _ in game.faulted)
    return faults[comparison.new_id], faults[comparison.old_id]


def get_waiting_job(comparison: Comparison) -> Job | None:
    """Return the job of the comparison's next match, unless one of its matches is being played."""
    jobs = list(Job.objects.filter(match__contest=comparison.contest_id, state__in=UNFINISHED).order_by("pk"))
    return jobs[0] if jobs and all(job.state == JobState.QUEUED for job in jobs) else None
