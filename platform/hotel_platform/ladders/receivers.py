from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import astuple
from datetime import datetime

from django.db.models import Exists, Q

from hotel_engine import Replay
from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version
from hotel_platform.core import audit
from hotel_platform.hooks import BuildOutcome
from hotel_platform.ladders.models import (
    Absence,
    Entry,
    Ladder,
    MatchPayments,
    Place,
    Ruling,
    SealedEntry,
    Standing,
    Wakeup,
)
from hotel_platform.ladders.models.ladders import LadderQuerySet, find_private_ladders
from hotel_platform.ladders.selectors.participation import get_participations
from hotel_platform.ladders.services.extensions import end_own_extensions
from hotel_platform.ladders.services.moderation import bench_faulty_versions
from hotel_platform.ladders.services.places import enforce_place_limit, place_new_bots
from hotel_platform.matches.models import Contest, Match
from hotel_scoring.collusion import summarise_payments


def wake_matchmaking(*_: object) -> None:
    Wakeup.objects.create()


def place_built_bot(version: Version, outcome: BuildOutcome) -> None:
    """Give the bot its places immediately, so that whoever waits for the build learns whether it plays."""
    if outcome is not BuildOutcome.READY:
        return
    ladders = Ladder.objects.filter(enters_authors=True, is_archived=False).exclude(
        places__bot=version.bot_id
    )
    for ladder in ladders.order_by("pk"):
        place_new_bots(ladder)


def update_places_of(people: Collection[int]) -> None:
    """Do not wait for the scheduler, so that the next page says which of their bots play."""
    theirs = Q(places__bot__owner__in=people) | Q(places__bot__team__members__in=people)
    for ladder in Ladder.objects.filter(theirs, is_archived=False).distinct().order_by("pk"):
        enforce_place_limit(ladder)


def get_pending_deadlines(bot_id: int) -> list[datetime]:
    return list(SealedEntry.objects.filter(bot=bot_id, is_pending=True).values_list("deadline", flat=True))


def record_ladder_match(match: Match, games: Sequence[tuple[int, Replay]]) -> Callable[[], object]:
    if match.contest is None or match.contest.kind != "ladder":
        return lambda: None
    # With two seats there is no third player to cheat.
    payments = [astuple(each) for each in summarise_payments(games)] if match.seats > 2 else []

    def store() -> None:
        if payments:
            MatchPayments.objects.create(match=match, rows=payments)
        bench_faulty_versions(match)

    return store


def leave_ladders(user: User) -> None:
    """Withdraw the user's own bots and keep their results. A team's bots continue to play."""
    end_own_extensions(user)
    Place.objects.filter(bot__owner=user, bot__team=None).update(is_active=False, absence=Absence.WITHDRAWN)
    user.ladders.clear()
    user.ladders_invited_to.clear()


def update_server_organisers(user: User, by: User | None) -> None:
    """Whoever has a shell on the server can read every source anyway, so its commands give `main` too.

    A dismissal takes it away, or a later appointment on the site would give it back unasked.
    """
    for ladder in Ladder.objects.filter(takes_server_organisers=True):
        is_named = ladder.organisers.contains(user)
        if user.is_organiser and by is None and not is_named:
            ladder.organisers.add(user)
            audit.record(by, "ladder.organiser", "Added this user as an organiser.", event=ladder, user=user)
        elif is_named and not user.is_organiser:
            ladder.organisers.remove(user)
            audit.record(
                by, "ladder.organiser", "Removed this user as an organiser.", event=ladder, user=user
            )


def visible_matches_filter(user: User) -> Q:
    if not (ladders := find_private_ladders(user)):
        return Q(pk__in=[])
    slugs = Ladder.objects.filter(pk__in=ladders).values("slug")
    return Q(contest__in=Contest.objects.filter(kind="ladder", slug__in=slugs))


def managed_versions_filter(organiser: User) -> Q:
    """Match versions that play or have played on the organiser's ladders, or will once they are built."""
    return _filter_versions_on(Ladder.objects.run_by(organiser))


def get_managing_events(organiser: User, version: Version) -> list[Ladder]:
    ladders, row = Ladder.objects.run_by(organiser), Version.objects.filter(pk=version.pk)
    return [each for each in ladders if row.filter(_filter_versions_on(ladders.filter(pk=each.pk))).exists()]


def _filter_versions_on(ladders: LadderQuerySet) -> Q:
    places = Place.objects.filter(ladder__in=ladders)
    active = places.filter(is_active=True)
    is_first_upload = Q(bot__current=None, bot__on_ladder=True) & ~Q(
        bot__owner__in=places.values("bot__owner")
    )
    entering = ladders.filter(enters_authors=True, is_archived=False)
    is_admitted = Q(Exists(entering.filter(by_invitation=False))) | Q(bot__owner__in=entering.get_invitees())
    # House bots play everywhere, so managing them would give access to other organisers' matches.
    return (Q(bot__house="") | Q(Exists(entering))) & (
        Q(bot__in=active.filter(version=None).values("bot"))
        | Q(pk__in=active.exclude(version=None).values("version"))
        | Q(pk__in=Entry.objects.filter(season__ladder__in=ladders).values("version"))
        | Q(pk__in=Standing.objects.filter(season__ladder__in=ladders).values("version"))
        | Q(
            pk__in=SealedEntry.objects.filter(season__ladder__in=ladders)
            .exclude(version=None)
            .values("version")
        )
        | (is_first_upload & is_admitted)
    )


def explain_inactive_version(version: Version, viewer: User) -> str:
    ladders_by_reason = defaultdict(list)
    for participation in [] if version.bot.house else get_participations(version, viewer):
        if participation.inactive_reason:
            ladders_by_reason[participation.inactive_reason].append(participation.ladder.name)
    return "\n".join(
        f"{version} is not active on {', '.join(ladders)}: {inactive_reason}"
        for inactive_reason, ladders in ladders_by_reason.items()
    )


def void_matches_filter() -> Q:
    return Ruling.objects.void_matches_filter()
